"""What is new about a step, and which frontiers it opens or improves."""

from itertools import islice

from playtroupe.model.observation import Activity
from playtroupe.search.memory.archive import FrontierKind, Trace
from playtroupe.search.memory.tables import RecentSet
from playtroupe.search.state.bot import BotState
from playtroupe.search.state.status_values import magnitude

_NEW_LINE, _NEW_PLACE, _NEW_PEAK, _NEW_DEPTH, _NEW_STATE, _BETTER_EQUIPPED = 1.0, 1.0, 0.5, 8.0, 0.02, 0.1
_MOST_LINES_AT_ONCE = 3
_MOST_PEAKS_AT_A_SITE, _AMOUNTS_OF_A_RESOURCE = 12, 4
_STEPS_PER_RANK = 30
_NEW_AMOUNT, _NEW_STATUS_LINE = 0.3, 0.1


class Novelty:
    def __init__(self, bot: BotState) -> None:
        self._bot = bot
        self._states = RecentSet()
        self._steps = 0
        self._since: dict[str, tuple[str, int]] = {}
        """What holds now, by its subject, and the step from which it has."""

    def follow(self, learning: bool) -> None:
        """Counts the play spent after each line and at each amount. Where it is least, a visit is worth most."""
        here = self._bot.here
        self._steps += learning
        if here.room:
            return
        for line in here.fresh:
            if line.template not in self._since:
                self._since[line.template] = (line.template, self._steps)
        for name in here.status.moved:
            self._count(name)
            self._since[name] = (f"{name}={magnitude(here.status.values[name])}", self._steps)

    def _count(self, subject: str) -> None:
        condition, since = self._since.get(subject, ("", self._steps))
        if since < self._steps:
            self._bot.world.seen.add(f"under {condition}", self._steps - since)

    def finish(self) -> None:
        for subject in self._since:
            self._count(subject)
        self._since.clear()

    def is_new_state(self) -> bool:
        return self._states.add(self._bot.here.state)

    def register(self, trace: Trace, new_state: bool) -> float:
        """Returns the step's worth."""
        here, world = self._bot.here, self._bot.world
        seen, archive = world.seen, world.archive
        gain = _NEW_PLACE * (not seen.add(here.place))
        if here.no_effect:
            return gain
        new_lines = [line for line in here.fresh if not seen.add(line.template)]
        if here.room and here.room == here.room_before:
            # A stock reply with another noun in it is nothing new.
            new_lines = [line for line in new_lines[:1] if not seen.add(f"reply {here.masked(line)}")]
        # Each new mix of things in a bag is a new line, but is less of a discovery than something said.
        worth = sum(_NEW_STATUS_LINE if line.readings else 1 for line in new_lines)
        gain += _NEW_LINE * min(worth, _MOST_LINES_AT_ONCE)
        if here.view.seen.activity is not Activity.READY:
            return gain
        if said := [line for line in here.fresh if not line.readings] or (here.fresh if here.room else []):
            rarest = min(said, key=lambda line: seen[line.template])
            if new_lines or archive.get(FrontierKind.LINE, rarest.template):
                archive.offer(FrontierKind.LINE, rarest.template, trace, here.level if here.room else 0)
        archive.offer(FrontierKind.PLACE, here.place, trace)
        if here.room or here.player:
            gain += _BETTER_EQUIPPED * archive.offer(FrontierKind.EQUIPPED, here.place, trace, here.level)
        else:
            rank = max(0, here.level + here.status.wealth - min(3, len(trace.actions) // _STEPS_PER_RANK))
            gain += _BETTER_EQUIPPED * archive.offer(FrontierKind.EQUIPPED, here.site, trace, rank)
        if not here.room:
            gain += self._register_amounts(trace) * (0.3 if here.player else 1)
        for name in here.changed_counters:
            if (here.room or name not in here.status.values) and seen.add(f"counter {name}") >= 2:
                gain += _NEW_PEAK * archive.offer(
                    FrontierKind.PEAK, f"told {name}", trace, magnitude(here.counters[name])
                )
        for name, value in here.depth if here.depth_changed else ():
            gain += _NEW_DEPTH * (not seen.add(f"depth {name} {magnitude(value)}"))
            archive.offer(
                FrontierKind.DEPTH, f"{name} {magnitude(value)} {trace.seed % 8}", trace, magnitude(value)
            )
        if not here.room and (new_state or archive.get(FrontierKind.STATE, str(here.state))):
            archive.offer(FrontierKind.STATE, str(here.state), trace, sum(value for _, value in here.depth))
        return gain + _NEW_STATE * new_state

    def _register_amounts(self, trace: Trace) -> float:
        here, world, gain = self._bot.here, self._bot.world, 0.0
        status, archive = here.status, world.archive
        for name in status.moved:
            rank = magnitude(status.values[name])
            if not world.seen.add(amount := f"{name}={rank}") and world.seen.add(f"amounts {name}"):
                gain = max(gain, _NEW_AMOUNT)
            # What has only ever had one value is a price or a rule.
            if world.seen[f"amounts {name}"] > 1:
                archive.offer(FrontierKind.AMOUNT, amount, trace)
                gain = max(gain, _NEW_PEAK * archive.offer(FrontierKind.PEAK, name, trace, rank))
        if here.site != here.site_before:
            # Gold counts for most at the prompt that asks a price.
            for name, value in islice(status.values.items(), _MOST_PEAKS_AT_A_SITE):
                if value and world.seen[f"amounts {name}"] > _AMOUNTS_OF_A_RESOURCE:
                    archive.offer(FrontierKind.PEAK, f"{name} at {here.site}", trace, magnitude(value))
        return gain
