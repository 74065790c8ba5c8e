"""The rows of the Code pane that are pictures or scenes: what the bots saw of a graphical game, and what not."""

from collections.abc import Callable
from typing import NamedTuple

from playtroupe.model.game import Game
from playtroupe.model.observation import Observation
from playtroupe.model.results.explored import Explored, Trail, View
from playtroupe.model.results.findings import Result
from playtroupe.model.text import counted
from playtroupe.reports.trails import trail_picture
from playtroupe.tui.words import Line, fit


class MissedScene(NamedTuple):
    name: str


Sight = View | Trail | MissedScene


def sights(explored: Explored | None) -> list[Sight]:
    return (
        [*explored.trails, *explored.views, *map(MissedScene, explored.scenes_unreached)] if explored else []
    )


def sight_row(sight: Sight, width: int) -> Line:
    if isinstance(sight, View):
        return [(" ▣ place    ", "info"), (fit(sight.label, width - 12), "")]
    if isinstance(sight, Trail):
        return [(" ▦ map      ", "info"), (fit(sight.scene.rpartition("/")[2] or "the game", width - 12), "")]
    return [(" ✗ scene    ", "bad"), (fit(sight.name.removeprefix("res://"), width - 12), "")]


def caption(sight: Sight) -> str:
    if isinstance(sight, View):
        return f"{counted(len(sight.replay.actions), 'action')} from the start: {sight.label}"
    return (
        "Where the player went: lighter is more often, red is a death"
        if isinstance(sight, Trail)
        else sight.name
    )


def picture(
    sight: View | Trail, game: Game, result: Result, should_stop: Callable[[], bool]
) -> Observation | None:
    """Slow: it may replay the game."""
    from playtroupe.proving.pictures import Pictures

    if isinstance(sight, Trail):
        return Observation("", cursor_visible=False, screenshot=trail_picture(sight.visits, sight.deaths))
    with Pictures(game, result, should_stop) as pictures:
        png = pictures.of(sight)
    return Observation("", cursor_visible=False, screenshot=png) if png else None
