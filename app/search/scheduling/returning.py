"""Choosing a frontier and getting back to it, by a shorter way if one will do."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial

from playtroupe.model.actions import Action
from playtroupe.search import tuning
from playtroupe.search.memory.archive import OF_THE_CODE, Cell, FrontierKind, Trace
from playtroupe.search.player import Proposal
from playtroupe.search.scheduling.scores import appeal
from playtroupe.search.state.bot import BotState
from playtroupe.search.state.roles import SPEEDRUNNER

_MISSES_TO_GIVE_UP_A_ROUTE = 4


def _stands_at(trace: Trace, cell: Cell, index: int) -> bool:
    return trace.marks[-1] >> 1 == cell.trace.marks[index] >> 1


class Navigator:
    def __init__(self, bot: BotState, allows: Callable[[Action], bool]) -> None:
        self._bot, self._world, self._allows = bot, bot.world, allows
        self.replaying = False
        """On a known route, which teaches nothing."""
        self._shorter: list[Action] = []

    def choose(self) -> Cell | None:
        """A long way back eats the budget, so it is mostly passed over, except in games that are about travel."""
        world, chance, weights = self._world, self._bot.chance, self._bot.role.frontiers
        if code := self._bot.code:
            aiming = bool(code.unreached.aims - code.unreached.covered)
            more = tuning.FRONTIERS_WHEN_AIMING if aiming else tuning.FRONTIERS_IN_THE_CODE
            weights = weights | {FrontierKind(kind): weight for kind, weight in more.items()}
            for done in [
                cell for cell in world.archive.of(FrontierKind.CODE) if code.is_exhausted(int(cell.name))
            ]:
                world.archive.drop(done)
        for name, weight in tuning.FRONTIERS_WITH_A_PLAYER.items():
            if world.archive.of(FrontierKind(name)):
                weights = weights | {FrontierKind(name): weight}
        pick = partial(world.archive.pick, chance=chance, appeal=partial(appeal, bot=self._bot))
        travels = world.replies["command prompt"] or world.habits["leaves a mark"]
        travels = travels or len(world.positions)
        for _ in range(tuning.DRAWS_FOR_A_NEAR_FRONTIER):
            (kind,) = chance.choices(list(weights), list(weights.values()))
            instead = (
                FrontierKind.PEAK if kind is FrontierKind.DEPTH and not travels else FrontierKind.EQUIPPED
            )
            cell = (pick(kind) or pick(instead)) if kind else None
            if (
                not cell
                or travels
                or self._bot.warm_seeds
                or cell.kind is FrontierKind.DEPTH
                or chance.random() * cell.length < tuning.NEAR_FRONTIER
            ):
                break
            if cell.kind is FrontierKind.LINE and world.seen[f"under {cell.name}"] < cell.length:
                break
        # Old routes may lead nowhere now, so they get only a share of the play.
        return None if cell and cell.trace.stale and chance.random() > tuning.OLD_ROUTE_CHANCE else cell

    def set_out(self, cell: Cell, opening: tuple[Action, ...], exactly: bool = False) -> Sequence[Action]:
        """Returns the actions that are played exactly as they were before."""
        self._world.returns.add(cell.key)
        # With snapshots a long way costs little, and a shortcut has to be played from the start.
        quick = self._bot.warm_seeds or self._bot.hurries
        wanted = not (exactly or cell.trace.stale) and (not quick or self._bot.role is SPEEDRUNNER)
        self._shorter = self._shortcut(cell, len(opening)) if wanted and len(opening) < cell.length else []
        self.replaying = True
        return opening if self._shorter or cell.trace.stale else cell.trace.actions[: cell.length]

    def lead_to(self, cell: Cell, trace: Trace) -> Iterator[Proposal]:
        """`trace` is the episode so far, and grows as it is played."""
        if len(trace.actions) >= cell.length:
            return
        # A shortcut, or a route from before the game changed, is played as new: what it meets now is recorded.
        self.replaying = not (self._shorter or cell.trace.stale)
        yield from self._cut(cell, trace, self._shorter) if self._shorter else self._retrace(cell, trace)

    def _shortcut(self, cell: Cell, start: int) -> list[Action]:
        """Each route is cut boldly once, and with care once. Outside rooms, news is part of being equipped."""
        if cell.kind in (*OF_THE_CODE, FrontierKind.VALUE, FrontierKind.SCORE, FrontierKind.HAUL):
            return []  # The screen does not show what these routes have achieved.
        most = (cell.length - start) * (
            tuning.SPEEDRUNNERS_SHORTCUT if self._bot.role is SPEEDRUNNER else tuning.SHORTCUT
        )
        bold = cell.kind is not FrontierKind.EQUIPPED or self._world.replies["command prompt"]
        for careful in (False, True) if bold else (True,):
            if not self._world.returns.add(f"shortcut {cell.kind} {cell.name} {cell.length} {careful}"):
                route = cell.without_detours(start, careful)
                return route if len(route) < most else []
        return []

    def _cut(self, cell: Cell, trace: Trace, shortcut: list[Action]) -> Iterator[Proposal]:
        for action in shortcut:
            if not self._allows(action):
                return
            yield Proposal(action, "tries a shorter way to a frontier")
        # An equal mark does not show an equal rank.
        if (
            _stands_at(trace, cell, cell.length)
            and not self._bot.learning_paused
            and cell.kind is not FrontierKind.EQUIPPED
        ):
            self._world.archive.reroute(cell, trace)

    def _retrace(self, cell: Cell, trace: Trace) -> Iterator[Proposal]:
        bot, stale, misses = self._bot, cell.trace.stale, 0
        for index in range(len(trace.actions), cell.length):
            action = cell.trace.actions[index]
            if stale and not self._allows(action):
                misses = 1
                break
            yield Proposal(action, "checks an old route" if stale else "returns to a frontier")
            misses = 0 if _stands_at(trace, cell, index + 1) or bot.learning_paused else misses + 1
            if min(misses, bot.here.no_effect_streak) >= _MISSES_TO_GIVE_UP_A_ROUTE:
                break
        if misses:
            self._world.habits.add("missed returns")
            if self._world.returns.add(cell.key, tuning.MISSED_RETURN) > tuning.RETURNS_TO_DROP or stale:
                self._world.archive.drop(cell)
