"""Novelty in what the game shows: its places, its lines and its whole screens."""

from playtroupe.search import tuning
from playtroupe.search.feedback.feedback import Feedback, Step
from playtroupe.search.memory.archive import FrontierKind


class Places(Feedback):
    name = "places"

    def register(self, step: Step) -> float:
        here, world = self._bot.here, self._bot.world
        if step.can_go_on:
            world.archive.offer(FrontierKind.PLACE, here.place, step.trace)
        return 0 if world.seen.add(here.place) else tuning.NEW_PLACE


class Lines(Feedback):
    name = "lines"

    def register(self, step: Step) -> float:
        here, seen, archive = self._bot.here, self._bot.world.seen, self._bot.world.archive
        if here.no_effect:
            return 0
        new_lines = [line for line in here.fresh if not seen.add(line.template)]
        if here.room and here.room == here.room_before:
            # A stock reply with another noun in it is nothing new.
            new_lines = [line for line in new_lines[:1] if not seen.add(f"reply {here.masked(line)}")]
        said = [line for line in here.fresh if not line.readings] or (here.fresh if here.room else [])
        if said and step.can_go_on:
            rarest = min(said, key=lambda line: seen[line.template])
            if new_lines or archive.get(FrontierKind.LINE, rarest.template):
                archive.offer(FrontierKind.LINE, rarest.template, step.trace, here.level if here.room else 0)
        worth = sum(tuning.NEW_STATUS_LINE if line.readings else tuning.NEW_LINE for line in new_lines)
        return min(worth, tuning.MOST_FOR_LINES)


class States(Feedback):
    name = "states"

    def register(self, step: Step) -> float:
        here, archive = self._bot.here, self._bot.world.archive
        if not step.can_go_on:
            return 0
        if not here.room and (step.new_state or archive.get(FrontierKind.STATE, str(here.state))):
            archive.offer(
                FrontierKind.STATE, str(here.state), step.trace, sum(value for _, value in here.depth)
            )
        return tuning.NEW_STATE if step.new_state else 0
