"""The next command: see to the agenda, experiment for a while, then move on."""

from playtroupe.model.actions import Text
from playtroupe.perception.language import DIRECTIONS
from playtroupe.search import tuning
from playtroupe.search.player import MADE_UP, NONSENSE, Proposal
from playtroupe.search.state.bot import BotState
from playtroupe.search.tactics.parser import verbs
from playtroupe.search.tactics.parser.agenda import Agenda
from playtroupe.search.tactics.parser.grammar import Grammar, command

_VISITS_BEFORE_HELP, _VISITS_BEFORE_PROBING = 3, 8
_DRAWS_FOR_AN_UNTRIED_COMMAND = 6
_COMMON_DIRECTIONS = 6
_MOST_SCENES = 20_000


class Adventurer:
    def __init__(self, bot: BotState) -> None:
        self._bot, self._world = bot, bot.world
        self.grammar = Grammar(bot)
        self._looked_over: set[tuple[object, ...]] = set()
        self.begin()

    def begin(self) -> None:
        if len(self._looked_over) > _MOST_SCENES:
            self._looked_over.clear()
        self.agenda = Agenda(self._bot, self.grammar, self._looked_over)
        self._stay = 0
        self._room: str | None = None
        self._lingering = self._bot.chance.choice(tuning.LINGERING)

    def choose(self) -> Proposal:
        bot, here, world, chance = self._bot, self._bot.here, self._world, self._bot.chance
        if here.room != self._room:
            self._settle_in()
        if world.seen[here.place] > _VISITS_BEFORE_HELP and not world.habits["asked for help"]:
            world.habits.add("asked for help")
            return command("help", "asks what the game understands")
        if not here.room and chance.random() < 0.5:
            return self._leave()
        if (way := self._named_way()) and chance.random() < tuning.NAMED_WAY_CHANCE:
            return command(way, "goes a way that the room names")
        had_an_effect = 0 < len(here.typed) < 40 and not here.no_effect and here.room == here.room_before
        if (
            had_an_effect
            and chance.random() < tuning.TWICE_CHANCE + bot.role.edge_cases
            and not self.grammar.is_fatal(here.typed)
        ):
            return command(here.typed, "does it twice")
        if probe := self._probe():
            return Proposal(Text(probe), "learns how the game refuses", probe, MADE_UP)
        if chance.random() < tuning.AGENDA_CHANCE and (task := self.agenda.next()):
            return task
        self._stay -= 1
        return (
            self._experiment()
            if self._stay >= 0 or chance.random() < tuning.STAY_ON_CHANCE
            else self._leave()
        )

    def _named_way(self) -> str | None:
        here, grammar = self._bot.here, self.grammar
        named = " ".join(line.prose.lower() for line in here.fresh) if here.room else ""
        ways = (text for way, text in zip(DIRECTIONS, grammar.directions(), strict=True) if way in named)
        return next((text for text in ways if not grammar.tries(text)), None)

    @property
    def _experiments(self) -> str:
        return f"experiments {self._bot.here.room} {len(self._bot.here.held)}"

    def _settle_in(self) -> None:
        """It stays longest where it has tried least with this much in hand."""
        here, world = self._bot.here, self._world
        self._room = here.room
        usual_stay = 1 + tuning.STAY.at(world.habits[self._experiments] + world.seen[here.place] / 20)
        self._stay = int(self._lingering * self._bot.chance.expovariate(1) * usual_stay)
        if here.room:
            world.replies.put(f"room of {here.place}", here.room)

    def _probe(self) -> str | None:
        """A command that got an answer is tried with made-up nouns, to learn the reply that means nothing."""
        here, world = self._bot.here, self._world
        verb, nouns = verbs.split_command(here.typed)
        if (
            here.no_effect
            or not here.room
            or not verbs.is_plain(here.typed)
            or here.room != here.room_before
            or self._bot.learning_paused
            or len(nouns) not in (1, 2)
            or world.seen[here.place] < _VISITS_BEFORE_PROBING
        ):
            return None
        if world.habits.add(f"probed {verb} {len(nouns)}"):
            return None
        return " ".join(NONSENSE if word in nouns else word for word in here.typed.lower().split())

    def _experiment(self) -> Proposal:
        grammar, drawn = self.grammar, []
        self._world.habits.add(self._experiments)
        for _ in range(_DRAWS_FOR_AN_UNTRIED_COMMAND):
            drawn.append(grammar.compose())
            if not grammar.tries(drawn[-1]) or self._bot.chance.random() < tuning.RETRY_CHANCE:
                break
        text = min(drawn, key=lambda each: grammar.tries(each) + 100 * grammar.is_fatal(each))
        return command(text, "tries something new")

    def _leave(self) -> Proposal:
        here, world, grammar = self._bot.here, self._world, self.grammar
        named = " ".join(line.prose.lower() for line in here.fresh)
        weights: dict[str, float] = {}
        for index, (direction, text) in enumerate(zip(DIRECTIONS, grammar.directions(), strict=True)):
            prior, tries = (
                (tuning.COMMON_DIRECTION if index < _COMMON_DIRECTIONS else 1)
                * (tuning.NAMED_DIRECTION if direction in named else 1),
                grammar.tries(text),
            )
            weights[text] = prior * (tuning.TRIED_DIRECTION.at(tries) if tries else 1)
        if going := world.replies["goes by name"]:
            for text in (f"{going} {noun}" for noun in world.words[f"nouns {here.room}"]):
                weights[text] = (
                    tuning.TRIED_DIRECTION.at(grammar.tries(text))
                    if grammar.tries(text)
                    else tuning.COMMON_DIRECTION
                )
        ways: dict[str, list[str]] = {}
        for text in world.words[f"exits {here.room}"]:
            ways.setdefault(world.outcomes[f"{here.place} {text}"], []).append(text)
        for place, texts in ways.items():
            pull = tuning.FATAL_EXIT if grammar.is_fatal(texts[0]) else self._pull(place)
            weights |= {text: max(weights.get(text, 0), pull / len(texts)) for text in texts}
        return command(
            self._bot.chance.choices(list(weights), list(weights.values()))[0], "looks for another room"
        )

    def _pull(self, place: str) -> float:
        """Towards rooms seldom visited, in this episode and in all."""
        here, room = self._bot.here, self._world.replies[f"room of {place}"]
        if room in ("", here.room):
            return tuning.EXIT_TO_THE_SAME_ROOM
        return float(
            2
            / (1 + here.room_visits[room]) ** 2
            * (tuning.ANY_ROOM + tuning.RARE_ROOM.at(self._world.seen[place]))
        )
