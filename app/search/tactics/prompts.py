"""Answering a prompt that takes a whole line."""

from playtroupe.model.actions import Text
from playtroupe.perception.language import ASKS_NAME, ASKS_NUMBER, ASKS_SECRET
from playtroupe.perception.lines import Line, template_of
from playtroupe.search.player import Proposal
from playtroupe.search.state.bot import BotState
from playtroupe.search.state.situation import NONSENSE
from playtroupe.search.tactics import answers, commands, edge_cases
from playtroupe.search.tactics.parser import grammar, verbs
from playtroupe.search.tactics.parser.adventurer import Adventurer

NAMES = ("Ada", "Bo", "Cy", "Di")
_VISITS_BEFORE_NONSENSE = 6
_SHORT_LIST = range(4, 40)
_NONSENSE_TRIES = 3


class Prompts:
    """Each kind of answer keeps a record at each prompt, so the kinds that it takes win out."""

    def __init__(self, bot: BotState) -> None:
        self._bot = bot
        self.adventurer = Adventurer(bot)
        self._numbers, self._commands = answers.Numbers(bot), commands.Commands(bot)
        self.begin()

    def begin(self) -> None:
        self.adventurer.begin()
        self._names_given = 0
        self._nonsense_taken_at: list[str] = []
        self._numbers.begin()
        self._commands.begin()
        self._free_form = False

    def follow(self) -> None:
        if self._bot.here.view.prompt:
            self._numbers.follow()
            self._commands.follow()

    def is_open(self, question: str) -> bool:
        """Whether the game takes any text at this prompt, and repeats it later."""
        return bool(self._bot.world.replies[f"open {question}"])

    def learn(self, proposal: Proposal | None) -> None:
        here, world = self._bot.here, self._bot.world
        question = here.before.question_id
        if proposal and proposal.family == "nonsense":
            if here.view.question_id != question:
                self._nonsense_taken_at.append(question)
            elif here.typed != NONSENSE and here.fresh and not self._is_refusal(here.fresh[0]):
                verb, nouns = verbs.split_command(here.typed)
                world.habits.add(f"probed {verb} {len(nouns)}", -1)
            else:
                for line in here.fresh[: 1 if here.room else None]:
                    if not world.replies[f"room {line.template}"]:
                        world.replies.put(f"nonsense {question} {here.masked(line)}", "yes")
                here.no_effect = True
        elif (
            len(self._nonsense_taken_at) == 1
            and NONSENSE not in here.typed
            and NONSENSE in here.view.seen.printed.lower()
            and here.view.transcript
        ):
            world.replies.put(f"open {self._nonsense_taken_at[0]}", "yes")
        if proposal and proposal.family == grammar.FAMILY:
            self.adventurer.grammar.learn()
        view = here.view
        if proposal and proposal.family not in (edge_cases.FAMILY, "nonsense", "name") and self._free_form:
            self._commands.learn(proposal)
        for line in here.fresh if view.prompt and NONSENSE not in here.typed[1:] else ():
            if not world.seen[line.template] and not world.habits.add(f"read {here.masked(line)}"):
                self._commands.read(line)
        if view.prompt and not here.room:
            listed = view.question_id == question and (
                here.no_effect or (proposal and proposal.family == "help")
            )
            for line in (view.question, *(here.fresh if listed else here.fresh[-2:])):
                if (
                    not line.options
                    and not (line.readings and line is not view.question and not listed)
                    and (listed or line is view.question or world.seen[line.template] <= 1)
                ):
                    # A refusal may quote what was typed, and that is no offer.
                    for answer in (
                        each for each in line.answers if each not in here.typed.lower() or not here.no_effect
                    ):
                        world.words.add(f"answers {view.question_id}", answer)

    def _is_refusal(self, line: Line) -> bool:
        """A verb that ignores its noun may have worked. A refusal says so, or comes again."""
        return line.refuses or self._bot.world.habits.add(f"answered a probe {line.template}") > 0

    def _arguments(self) -> Proposal:
        """For commands such as `m 12`, `3 4` and `b7`."""
        bot, chance = self._bot, self._bot.chance
        words = bot.world.words[f"answers {bot.here.view.question_id}"]
        first, second = (
            chance.choice(self._numbers.recent)
            if self._numbers.recent and chance.random() < 0.5
            else chance.randint(1, 12)
            for _ in range(2)
        )
        letter = chance.choice("abcdefghijklmnopqrstuvwxyz"[: chance.choice((8, 26))])
        forms = {
            "two numbers": f"{first} {second}",
            "a span": f"{first}-{second}",
            "a square": f"{letter}{chance.randint(1, 9)}",
            "a letter": letter,
            "a pair": f"{first},{second}",
        }
        if words:
            forms["a word and a number"] = f"{chance.choice(words)} {first}"
        name = chance.choices(
            list(forms), [bot.success(f"{bot.here.view.question_id} {form}") for form in forms]
        )[0]
        return Proposal(Text(forms[name]), f"tries {name}", forms[name], name)

    def _listed(self, family: str, choices: list[tuple[str, str]], reason: str) -> Proposal:
        bot = self._bot
        return bot.pick(
            [
                (
                    bot.taste(label),
                    Proposal(
                        Text(text),
                        reason.format(label),
                        template_of(label),
                        family,
                        label * (family == "option"),
                    ),
                )
                for text, label in choices
            ]
        )

    def _families(self) -> dict[str, float]:
        bot, here = self._bot, self._bot.here
        view, question = here.view, here.view.question
        if self.is_open(view.question_id) or (
            ASKS_NAME.search(question.prose) and not view.asks_yes_or_no and not here.options
        ):
            return {"name": 20, "empty": 0.5, "secret": 0.2 * bool(here.secrets), "number": 0.2}
        specific = bool(here.options) or view.asks_yes_or_no or view.paging
        numeric = bool(ASKS_NUMBER.search(question.text))
        unlisted = bot.role.unlisted * (0.3 if specific or numeric else 0.1 if here.room else 1)
        listed = bot.world.words[f"answers {view.question_id}"]
        # Among rooms the adventurer does better, unless the game has a short list of commands of its own.
        commanding = 8 * (len(bot.world.vocabulary["stated"]) in _SHORT_LIST) if here.room else 30
        self._free_form = not (specific or numeric)
        return {
            "option": 30 * bool(here.options),
            "yes or no": 30 if view.asks_yes_or_no else unlisted * question.text.endswith("?"),
            "empty": 40 if view.paging else 3 * unlisted,
            "answer": (0.2 if here.room else 2 if specific else 5 if len(listed) > 8 else 15) * bool(listed),
            "number": 20 if numeric and not here.options else 3 * unlisted,
            "secret": (20 if ASKS_SECRET.search(question.prose) else 2 * unlisted) * bool(here.secrets),
            "help": 0.02 if specific or here.room or bot.world.tries[f"{here.place} ?"] else 4,
            commands.FAMILY: unlisted if specific or numeric else commanding,
            "arguments": 4 * unlisted,
            grammar.FAMILY: unlisted if specific or numeric else 40 if here.room and not here.is_asked else 6,
        }

    def choose(self) -> Proposal:
        bot, here, world = self._bot, self._bot.here, self._bot.world
        chance, question = bot.chance, here.view.question_id
        visits = world.habits.add(f"asked {question}")
        self._free_form = False
        if not here.options and (answer := self._numbers.worked_out()) and chance.random() < 0.95:
            return answer
        families = self._families()
        if (
            visits >= _VISITS_BEFORE_NONSENSE
            and world.habits[f"nonsense {question}"] < _NONSENSE_TRIES
            and chance.random() < 0.3
        ) or (visits and self._free_form and not world.habits[f"nonsense {question}"]):
            world.habits.add(f"nonsense {question}")
            return Proposal(Text(NONSENSE), "learns how the game refuses", NONSENSE, "nonsense")
        # Deep prompts are seldom passed, so every role tries what has not been tried at them.
        odds = bot.role.edge_cases * (0.2 if here.room else 1)
        if chance.random() < odds or (
            visits > 5 and not here.room and chance.random() < 0.25 and edge_cases.has_untried_line(bot)
        ):
            leads = (
                world.words[f"answers {question}"]
                + world.vocabulary["verbs"][:20]
                + ["take"] * bool(here.room)
            )
            leads = [word for word in leads if bot.taste(word) > 0.1]
            return edge_cases.odd_line(bot, chance.choice(leads) if leads and chance.random() < 0.3 else "")
        weights = [
            prior * max(0.01, bot.success(f"{question} {name}", hope=1)) ** (0.5 if here.room else 1.5)
            for name, prior in families.items()
        ]
        return self._answer(chance.choices(list(families), weights)[0])

    def _answer(self, family: str) -> Proposal:
        bot, here = self._bot, self._bot.here
        match family:
            case "option":
                return self._listed(family, [(key, label) for key, label in here.options], "chooses “{}”")
            case "yes or no":
                return self._listed(
                    family, [(word, word) for word in ("y", "n", "yes", "no")], "answers the question"
                )
            case "answer":
                words = bot.world.words[f"answers {here.view.question_id}"]
                return self._listed(
                    family, [(word, word) for word in words], "answers “{}”, which the game offered"
                )
            case "help":
                return self._listed(
                    family, [(word, word) for word in ("?", "help")], "asks what it may answer"
                )
            case "secret":
                return Proposal(
                    Text(bot.chance.choice(here.secrets)), "answers with what it was told", family, family
                )
            case "name":
                self._names_given += 1
                return Proposal(
                    Text(NAMES[(self._names_given - 1) % len(NAMES)]), "gives a name", family, family
                )
            case "empty":
                return Proposal(Text(""), "presses Enter", family, family)
            case "number":
                return self._numbers.choose()
            case commands.FAMILY:
                return self._commands.choose()
            case "arguments":
                return self._arguments()
        return self.adventurer.choose()
