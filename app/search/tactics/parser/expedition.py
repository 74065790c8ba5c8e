"""Goes after a parser game's score: surveys a room, or walks on and does the deeds that are known."""

from collections import deque
from collections.abc import Iterator

from playtroupe.search import tuning
from playtroupe.search.memory.archive import FrontierKind, Trace
from playtroupe.search.player import Proposal
from playtroupe.search.state.bot import BotState
from playtroupe.search.tactics.parser import verbs
from playtroupe.search.tactics.parser.deeds import CARRIED, Deeds
from playtroupe.search.tactics.parser.grammar import Grammar
from playtroupe.search.tactics.parser.survey import Survey


class Expedition:
    def __init__(self, bot: BotState, grammar: Grammar) -> None:
        self._bot, self._world, self._grammar = bot, bot.world, grammar
        self.deeds = Deeds(bot)
        self._survey = Survey(bot, grammar, self.deeds)

    def _name(self, room: str) -> str:
        return f"{score.value if (score := self._bot.here.score) else 0} {room}"

    def keep(self, trace: Trace) -> None:
        here = self._bot.here
        if not self.deeds.has_ended:
            archive, name, rank = self._world.archive, self._name(here.room), len(here.deeds)
            kept = archive.get(FrontierKind.SCORE, name)
            # A load has a limit, so a thing that is new to this room may have come at the cost of another.
            new = [
                noun for noun in self.deeds.taken if not self._world.habits.add(f"brought {noun} {here.room}")
            ]
            archive.offer(
                FrontierKind.SCORE,
                f"{name} {new[0]}" if new and kept and kept.rank >= rank else name,
                trace,
                rank,
            )

    def _wants_a_survey(self) -> bool:
        odds = (
            tuning.FIRST_SURVEY_CHANCE if self._survey.is_new(self._bot.here.room) else tuning.SURVEY_CHANCE
        )
        return not self.deeds.has_ended and self._survey.is_due() and self._bot.chance.random() < odds

    def propose(self, trace: Trace) -> Iterator[Proposal]:
        chance = self._bot.chance
        yield from self.deeds.make_sure_of_the_room("")
        self.deeds.count_outing()
        if self._wants_a_survey():
            yield from self._survey.propose()
            return
        if chance.random() < tuning.LIGHTER_LOAD_CHANCE:
            yield from self.deeds.make_room()
        yield from self._walk(trace)
        if self._wants_a_survey():
            yield from self._survey.propose()

    def _walk(self, trace: Trace) -> Iterator[Proposal]:
        here, chance = self._bot.here, self._bot.chance
        passed_over: set[str] = set()
        choosy, goal = chance.choice(tuning.DEEDS_PASSED_OVER), ""
        for _ in range(chance.choice(tuning.ROOMS_A_WALK)):
            done, visited = set(here.deeds), len(here.room_visits)
            yield from self._do_deeds(passed_over, choosy)
            if here.deeds != done and not self.deeds.has_ended:
                yield from self.deeds.ask_for_the_score(" ".join(sorted(here.deeds ^ done)))
                self.keep(trace)
            if self._survey.is_new(here.room) and chance.random() < tuning.STOP_TO_SURVEY_CHANCE:
                return
            goal, way = self._way(goal)
            left = here.room
            if self.deeds.has_ended:
                return
            yield from self.deeds.say(way, "walks on")
            yield from self.deeds.make_sure_of_the_room(left)
            if here.room == left or self.deeds.has_ended:
                self._world.habits.add(f"barred {left} {way}")
                goal = ""
                if self.deeds.has_ended:
                    return
                continue
            self.deeds.note_way(left, way)
            self._world.habits.add(f"walked {left} {way}")
            if len(here.room_visits) > visited:
                yield from self.deeds.ask_for_the_score(here.room)
            self.keep(trace)

    def _undone(self, room: str) -> Iterator[tuple[str, str]]:
        here = self._bot.here
        for where, texts in ((room, self.deeds.of(room)), (CARRIED, self.deeds.of(CARRIED))):
            for text in (text for text in texts if f"{where} {text}" not in here.deeds):
                verb, nouns = verbs.split_command(text)
                if verb in verbs.TAKING and f"dropped {nouns[0]}" in here.successes:
                    continue  # It lies elsewhere now.
                if (where != CARRIED and verb not in (*verbs.PARTING, "tie")) or self.deeds.is_taken(
                    nouns[0]
                ):
                    yield where, text

    def _do_deeds(self, passed_over: set[str], choosy: float) -> Iterator[Proposal]:
        here, chance, habits, room = self._bot.here, self._bot.chance, self._world.habits, self._bot.here.room
        while here.room == room and not self.deeds.has_ended:
            todo = next((each for each in self._undone(room) if " ".join(each) not in passed_over), None)
            if todo is None:
                return
            passed_over.add(deed := " ".join(todo))
            text, takes = todo[1], verbs.split_command(todo[1])[0] in verbs.TAKING
            hope = (1 + 4 * habits[f"redone {deed}"]) / (1 + habits[f"tried again {deed}"])
            if chance.random() > hope or chance.random() < choosy * (1 if takes else 0.3):
                continue
            habits.add(f"tried again {deed}")
            if hindrance := self._world.replies[f"hinders {deed}"]:
                yield from self.deeds.say(f"drop {hindrance}", "puts down what is in the way")
            yield from self.deeds.say(text, "does what worked before")
            if hindrance:
                yield from self.deeds.say(f"take {hindrance}", "takes it back")
            if verbs.split_command(text)[0] in verbs.FIGHTING:
                yield from self.deeds.fight(text)
            for _ in range(3 * takes):
                if self.deeds.load_is_full:
                    yield from self.deeds.make_room()
                    yield from self.deeds.say(text, "does what worked before")
            habits.add(f"redone {deed}", deed in here.deeds)

    def _routes(self) -> dict[str, tuple[str, int]]:
        """For each room that can be reached: the first command of the way there, and its length."""
        world, start = self._world, self._bot.here.room
        routes, waiting = {start: ("", 0)}, deque([start])
        while waiting:
            room = waiting.popleft()
            ways = world.words[f"ways {room}"]
            for way in self._bot.chance.sample(ways, len(ways)):
                doubt = world.habits[f"barred {room} {way}"] / (1 + 3 * world.habits[f"walked {room} {way}"])
                there = world.replies[f"way {room} {way}"]
                if there and there not in routes and self._bot.chance.random() * doubt < 1:
                    routes[there] = routes[room][0] or way, routes[room][1] + 1
                    waiting.append(there)
        del routes[start]
        return routes

    def _pull(self, room: str) -> float:
        """Towards deeds still to do, and rooms that this much has not yet been brought to."""
        here = self._bot.here
        kept = self._world.archive.get(FrontierKind.SCORE, self._name(room))
        undone = sum(where != CARRIED for where, _ in self._undone(room))
        pull = (
            1
            + tuning.PULL_OF_A_DEED * min(undone, 3)
            + tuning.PULL_OF_A_NEW_ROOM * (not here.room_visits[room] or self._survey.is_new(room))
        )
        return pull * (tuning.PULL_OF_A_BETTER_START if not kept or kept.rank < len(here.deeds) else 1)

    def _way(self, goal: str) -> tuple[str, str]:
        """The room to head for, and the next command."""
        here, chance, habits = self._bot.here, self._bot.chance, self._world.habits
        done, routes = self.deeds.done_in(here.room), self._routes()
        untried = [
            way
            for way in self._grammar.directions()
            if not habits[f"surveyed {here.room} {done} {way} {self.deeds.round}"]
        ]
        if not routes or (untried and chance.random() < tuning.NEW_WAY_CHANCE):
            way = untried[0] if untried else chance.choice(self._grammar.directions())
            habits.add(f"surveyed {here.room} {done} {way} {self.deeds.round}")
            return goal, way
        if goal not in routes:
            weights = [self._pull(room) / (2 + steps) for room, (_, steps) in routes.items()]
            goal = chance.choices(list(routes), weights)[0]
        return goal, routes[goal][0]
