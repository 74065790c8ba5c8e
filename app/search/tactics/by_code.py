"""Chooses by the code that an answer has run before, and tries the words that are in the code."""

from dataclasses import dataclass

from playtroupe.model.actions import Action, Key, Text
from playtroupe.search import tuning
from playtroupe.search.player import Proposal
from playtroupe.search.state.bot import BotState
from playtroupe.search.state.code_view import CodeView
from playtroupe.search.tactics.line_input import LineInput
from playtroupe.search.tactics.substitution import key_for, varied
from playtroupe.search.tactics.tactic import Tactic

_FAMILY = "promising"
_LEAST_TABLE, _MOST_KEYS = 6, 2000
_MOST_ANSWERS, _MOST_PROMPTS, _COMPARED, _LONGEST_ANSWER, _MOST_LINES = 150, 2000, 8, 40, 12


@dataclass(slots=True)
class _Answer:
    action: Action
    lines: tuple[int, ...]
    """The most promising of those that it has run."""
    uses: int = 0
    ends: int = 0
    """How often it has ended the game or been refused."""


class Promising(Tactic):
    """An answer is kept when it takes a path through the code that no other has taken from its prompt."""

    name = "promising answers"

    def __init__(self, bot: BotState, code: CodeView, line: LineInput) -> None:
        self._bot, self._code, self._line = bot, code, line
        self._answers: dict[str, dict[Action, _Answer]] = {}
        self._paths: dict[str, set[int]] = {}
        self._asked_at = self._prompt = ""
        self._wasted: dict[str, float] = {}
        """By prompt: the share of the other tactics' latest answers that were refused."""

    def follow(self) -> None:
        self._asked_at, self._prompt = self._prompt, self._bot.prompt

    def known(self) -> list[_Answer]:
        return list(self._answers.get(self._prompt, {}).values())

    def learn(self, proposal: Proposal | None) -> None:
        code, here = self._code, self._bot.here
        if isinstance(here.action, Text) and proposal and proposal.family != _FAMILY:
            wasted = self._wasted.get(self._asked_at, 0.0)
            self._wasted[self._asked_at] = wasted + tuning.WASTE_LEARNING * (here.no_effect - wasted)
        if not isinstance(action := here.action, Key | Text) or len(here.typed) > _LONGEST_ANSWER:
            return
        if len(self._answers) > _MOST_PROMPTS:
            self._answers, self._paths, self._wasted = {}, {}, {}
        answers, paths = (
            self._answers.setdefault(self._asked_at, {}),
            self._paths.setdefault(self._asked_at, set()),
        )
        answer = answers.get(action)
        is_new = code.path.id not in paths if code.sees_every_step else bool(code.new_hits)
        if is_new and not here.no_effect and (answer or code.new_lines or len(answers) < _MOST_ANSWERS):
            paths.add(code.path.id)
            answer = answer or answers.setdefault(action, _Answer(action, ()))
            lines = sorted({*answer.lines, *code.path.branches}, key=lambda line: (code.runs[line], line))
            answer.lines = tuple(lines[:_MOST_LINES])
        if answer:
            answer.uses += 1
            answer.ends += here.view.seen.over or here.no_effect

    def propose(self) -> list[Proposal] | None:
        chance = self._bot.chance
        aiming = self._code.unreached.aims
        usual = tuning.PROMISING_CHANCE_WHEN_AIMING if aiming else tuning.PROMISING_CHANCE
        if chance.random() >= max(usual, tuning.PROMISING_PER_WASTE * self._wasted.get(self._prompt, 0.0)):
            return None
        known = self.known()
        known = known if len(known) <= _COMPARED else chance.sample(known, _COMPARED)
        weights = [
            (tuning.ANY_ANSWER + self._code.promise(each.lines))
            * (1 - each.ends / (each.uses + 0.1)) ** tuning.CAUTION
            for each in known
        ]
        if (
            not known
            or isinstance((action := chance.choices(known, weights)[0].action), Text)
            != self._line.is_wanted()
        ):
            return None
        if isinstance(action, Text) and chance.random() < tuning.VARIATION_CHANCE:
            # An answer often has to lie near the one before it, as where a piece goes does.
            last = self._bot.here.typed
            near_last = (
                self._asked_at != self._prompt and chance.random() < 0.5 and varied(last, chance) != last
            )
            action = Text(varied(last if near_last else action.text, chance))
        label = action.text if isinstance(action, Text) else str(action)
        return [Proposal(action, "heads for code that has never run", label, _FAMILY)]


class CodeWords(Tactic):
    """Alone, or put into an answer that the game has taken."""

    name = "words in the code"

    def __init__(self, bot: BotState, code: CodeView, line: LineInput, promising: Promising) -> None:
        self._bot, self._code, self._line, self._promising = bot, code, line, promising
        self._misses: dict[str, int] = {}
        self._tried_at = ""
        self._keys: list[str] = []
        """Of the tables that input has been looked up in. They may come from data, and fit other prompts too."""
        self._tables: set[tuple[int, int]] = set()

    def follow(self) -> None:
        for site, _, _, _, theirs in self._code.signals.comparisons:
            if len(theirs) >= _LEAST_TABLE and (site, len(theirs)) not in self._tables:
                self._tables.add((site, len(theirs)))
                self._keys = list(dict.fromkeys([*self._keys, *map(str, theirs)]))[-_MOST_KEYS:]
        if self._tried_at and self._code.new_lines:
            self._misses[self._tried_at] //= 4
        self._tried_at = ""

    def _word(self) -> str:
        """Of a few, one beside code that has yet to run."""
        if self._keys and self._bot.chance.random() < tuning.TABLE_KEY_CHANCE:
            return self._bot.chance.choice(self._keys)
        drawn = self._bot.chance.choices(self._code.code.words, k=tuning.WORDS_DRAWN)
        return next(
            (word for word, where in drawn if where >= 0 and self._code.unreached.is_open(where)), drawn[0][0]
        )

    def _line_with(self, word: str) -> str:
        chance = self._bot.chance
        taken = [
            each.action.text.split() for each in self._promising.known() if isinstance(each.action, Text)
        ]
        if not any(taken) or chance.random() < tuning.LONE_CODE_WORD_CHANCE:
            return word
        words, other = (chance.choice([each for each in taken if each]) for _ in range(2))
        forms = ([*words, word], [*words[:-1], word], [word, *words[1:]], [words[0], other[-1]], words[::-1])
        return " ".join(chance.choice(forms))

    def propose(self) -> list[Proposal] | None:
        bot, prompt = self._bot, self._bot.prompt
        misses = self._misses.get(prompt, 0)
        if not self._code.code.words or bot.chance.random() >= tuning.CODE_WORD_CHANCE.at(misses):
            return None
        word = self._word()
        action = Text(self._line_with(word)) if self._line.is_wanted() else key_for(word)
        if action is None:
            return None
        self._misses[prompt], self._tried_at = misses + 1, prompt
        label = action.text if isinstance(action, Text) else str(action)
        return [Proposal(action, "tries a word from the game's code", label, "code word")]
