"""Answering a prompt that takes a whole line."""

from playtroupe.model.actions import Text, Wait
from playtroupe.perception.language import ASKS_NAME, ASKS_NUMBER, ASKS_SECRET
from playtroupe.perception.lines import Line, template_of
from playtroupe.search import tuning
from playtroupe.search.player import MADE_UP, NONSENSE, Proposal
from playtroupe.search.state.bot import BotState
from playtroupe.search.tactics import answers, commands, edge_cases
from playtroupe.search.tactics.line_input import LineInput
from playtroupe.search.tactics.parser import grammar, verbs
from playtroupe.search.tactics.parser.adventurer import Adventurer
from playtroupe.search.tactics.tactic import Tactic
from playtroupe.search.tactics.walking import Walker

NAMES = ("Ada", "Bo", "Cy", "Di")
_VISITS_BEFORE_NONSENSE = 6
_SHORT_LIST = range(4, 40)
_NONSENSE_TRIES = 3


class Prompts(Tactic):
    """Each kind of answer keeps a record at each prompt, so the kinds that it takes win out."""

    name = "prompts"

    def __init__(self, bot: BotState, line: LineInput, walker: Walker) -> None:
        self._bot, self._line, self._walker = bot, line, walker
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
        if self._bot.here.room:
            self.adventurer.agenda.follow()

    def is_open(self, question: str) -> bool:
        """Whether the game takes any text at this prompt, and repeats it later."""
        return bool(self._bot.world.replies[f"open {question}"])

    def learn(self, proposal: Proposal | None) -> None:
        here, world = self._bot.here, self._bot.world
        question = here.before.question_id
        if proposal and proposal.family == MADE_UP:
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
        if proposal and not proposal.is_odd and proposal.family != "name" and self._free_form:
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
            return {
                "name": tuning.ASKED_FOR,
                "empty": tuning.NO_NAME,
                "secret": tuning.ODD_NAME * bool(here.secrets),
                "number": tuning.ODD_NAME,
            }
        specific = bool(here.options) or view.asks_yes_or_no or view.paging
        numeric = bool(ASKS_NUMBER.search(question.text))
        unlisted = bot.role.unlisted * (
            tuning.UNASKED_AT_A_CLEAR_PROMPT
            if specific or numeric
            else tuning.UNASKED_AMONG_ROOMS
            if here.room
            else 1
        )
        listed = bot.world.words[f"answers {view.question_id}"]
        # Among rooms the adventurer does better, unless the game has a short list of commands of its own.
        commanding = (
            tuning.OWN_COMMANDS_AMONG_ROOMS * (len(bot.world.vocabulary["stated"]) in _SHORT_LIST)
            if here.room
            else tuning.OWN_COMMANDS
        )
        self._free_form = not (specific or numeric)
        return {
            "option": tuning.OFFERED * bool(here.options),
            "yes or no": tuning.OFFERED if view.asks_yes_or_no else unlisted * question.text.endswith("?"),
            "empty": tuning.ENTER_AT_A_PAGER if view.paging else tuning.UNASKED_ENTER * unlisted,
            "answer": (
                tuning.LISTED_AMONG_ROOMS
                if here.room
                else tuning.LISTED_AT_A_CLEAR_PROMPT
                if specific
                else tuning.LONG_LIST
                if len(listed) > 8
                else tuning.SHORT_LIST
            )
            * bool(listed),
            "number": tuning.ASKED_FOR if numeric and not here.options else tuning.UNASKED_NUMBER * unlisted,
            "secret": (
                tuning.ASKED_FOR if ASKS_SECRET.search(question.prose) else tuning.UNASKED_SECRET * unlisted
            )
            * bool(here.secrets),
            "help": tuning.HELP_AGAIN
            if specific or here.room or bot.world.tries[f"{here.place} ?"]
            else tuning.HELP,
            commands.FAMILY: unlisted if specific or numeric else commanding,
            "arguments": tuning.UNASKED_ARGUMENTS * unlisted,
            grammar.FAMILY: unlisted
            if specific or numeric
            else tuning.ADVENTURER_AMONG_ROOMS
            if here.room and not here.is_asked
            else tuning.ADVENTURER,
        }

    def propose(self) -> list[Proposal] | None:
        bot, timer_ms = self._bot, self._bot.here.view.seen.timer_ms
        if not self._line.is_wanted():
            return None
        bot.nowhere_to_walk = False
        if timer_ms is not None and bot.chance.random() < tuning.WAIT_AT_A_PROMPT * bot.success(
            "wait", hope=1
        ):
            return [
                Proposal(Wait(min(max(timer_ms, 500), 60_000)), "waits to see what happens", "wait", "wait")
            ]
        return [(not bot.here.player and self._walker.looks_for_avatar()) or self._choose()]

    def _choose(self) -> Proposal:
        bot, here, world = self._bot, self._bot.here, self._bot.world
        chance, question = bot.chance, here.view.question_id
        visits = world.habits.add(f"asked {question}")
        self._free_form = False
        if (
            not here.options
            and (answer := self._numbers.worked_out())
            and chance.random() < tuning.WORKED_OUT_CHANCE
        ):
            return answer
        families = self._families()
        if (
            visits >= _VISITS_BEFORE_NONSENSE
            and world.habits[f"nonsense {question}"] < _NONSENSE_TRIES
            and chance.random() < tuning.MADE_UP_CHANCE
        ) or (visits and self._free_form and not world.habits[f"nonsense {question}"]):
            world.habits.add(f"nonsense {question}")
            return Proposal(Text(NONSENSE), "learns how the game refuses", NONSENSE, MADE_UP)
        odds = bot.role.edge_cases * (tuning.EDGE_CASES_AMONG_ROOMS if here.room else 1)
        if chance.random() < odds or (
            visits > tuning.VISITS_BEFORE_ODD_LINES
            and not here.room
            and chance.random() < tuning.UNTRIED_EDGE_CASE_CHANCE
            and edge_cases.has_untried_line(bot)
        ):
            leads = (
                world.words[f"answers {question}"]
                + world.vocabulary["verbs"][:20]
                + ["take"] * bool(here.room)
            )
            leads = [word for word in leads if bot.taste(word) > tuning.SAFE_TASTE]
            return edge_cases.odd_line(
                bot, chance.choice(leads) if leads and chance.random() < tuning.ODD_ARGUMENT_CHANCE else ""
            )
        weights = [
            prior
            * max(tuning.LEAST_SUCCESS_OF_A_KIND, bot.success(f"{question} {name}", hope=1))
            ** (tuning.RECORD_AMONG_ROOMS if here.room else tuning.RECORD)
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
