"""Finds the player on a map of characters."""

from collections import Counter, defaultdict

from playtroupe.perception import grid
from playtroupe.perception.grid import Point
from playtroupe.perception.view import View
from playtroupe.search import tuning
from playtroupe.search.world import World

_AVATAR, _MOST_LOOKS = "avatar", 1000


class Maps:
    def __init__(self, world: World) -> None:
        self._notes = world.notes
        self._looks = self._cursor_on_player = 0
        self._shifts = defaultdict[str, dict[str, Counter[Point]]](lambda: defaultdict(Counter))

    def learn_the_avatar(self, before: View, label: str, view: View) -> None:
        """It is the lone glyph that several inputs each move in a way of their own."""
        if self._looks >= _MOST_LOOKS or self._notes[_AVATAR]:
            return
        self._looks += 1
        for glyph, shift in grid.moved_glyphs(before.board, view.board).items():
            self._shifts[glyph][label][shift] += 1
            steady = [shifts for shifts in self._shifts[glyph].values() if len(shifts) == 1]
            if len({next(iter(each)) for each in steady if each.total() >= tuning.TRIES}) >= tuning.TRIES:
                self._notes.put(_AVATAR, glyph)

    def player_in(self, view: View) -> Point | None:
        spots = grid.find(view.board, self._notes[_AVATAR] or grid.USUAL_AVATAR)
        if not spots or view.paging:
            return None
        if view.transcript or view.seen.reads_lines:
            return spots[0] if len(spots) == 1 else None
        if view.seen.cursor_visible:
            (x, y), (first_x, first_y) = view.seen.cursor, spots[0]
            if (
                y < len(view.lines)
                and view.lines[y].picture[x : x + 1] == view.lines[first_y].picture[first_x]
            ):
                self._cursor_on_player += 1
                return x, y
            if self._cursor_on_player > tuning.PATIENCE:
                return None  # It usually rests on the player, so the game is asking something else.
        return spots[0] if len(spots) == 1 and not view.prompt else None
