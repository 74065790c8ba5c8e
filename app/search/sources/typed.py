"""Lines that are made up: numbers, single words, and changes to the lines that are kept."""

from collections.abc import Mapping, Sequence
from typing import ClassVar

from playtroupe.model.actions import Text
from playtroupe.perception.hints import number_range, usages
from playtroupe.perception.language import ASKS_NUMBER
from playtroupe.search import tuning
from playtroupe.search.bot import Bot, plain
from playtroupe.search.player import Move
from playtroupe.search.sources.compared import TABLE_KEYS
from playtroupe.search.sources.kept import kept_at
from playtroupe.search.sources.source import Source
from playtroupe.search.sources.substitution import varied
from playtroupe.search.steps.step import Step
from playtroupe.search.words import common
from playtroupe.search.world import WORDS

_LONGEST_LINE, _MOST_WORDS = 40, 5


class Vocabulary:
    """Where words and numbers come from. Each pool has a record of its own, as a first word and as a later one."""

    def __init__(self, bot: Bot, pools: Mapping[str, Sequence[str]]) -> None:
        self._bot = bot
        code = [word for word, _ in bot.code.code.words] if bot.code else []
        self._fixed = {
            "likely": common.LIKELY_WORDS,
            "common": common.OTHER_WORDS,
            "code": code,
            **pools,
        }

    def _pool(self, name: str, step: Step) -> Sequence[str]:
        if name == "recent":
            return step.history.words
        if name == "answers":
            return self._bot.world.lists[f"answers {step.prompt}"]
        return self._fixed[name] if name in self._fixed else self._bot.world.lists[name]

    def word(self, step: Step, is_first: bool) -> tuple[str, tuple[str, ...]]:
        """With the arms that share its result."""
        bot, role = self._bot, "first" if is_first else "later"
        favoured = ("likely", "answers") if is_first else ("recent", "arguments")
        names = (*self._fixed, "recent", "answers", "arguments", TABLE_KEYS, WORDS)
        priors = {
            f"{role} {name}": tuning.FAVOUR if name in favoured else 1.0
            for name in names
            if self._pool(name, step)
        }
        arm = bot.at_prompt.choose(priors, bot.chance)
        pool, prefix = self._pool(name := arm.partition(" ")[2], step), f"{role} word "
        word = (
            bot.best_of(pool, prefix)
            if name == "recent"
            else bot.at_prompt.among_many(pool, bot.chance, prefix)
        )
        return word, (arm, f"{role} word {word}")

    def command(self, step: Step) -> str | None:
        """A first word that the prompt knows, and that may take another."""
        world, chance = self._bot.world, self._bot.chance
        known = world.lists[f"takes a word {step.prompt}"]
        if not known or chance.random() < tuning.SOMETIMES:
            known = world.lists[f"first words {step.prompt}"]
        return self._bot.at_prompt.among_many(known, chance, "command ") if known else None

    def number(self, step: Step) -> tuple[int, str]:
        """With the name of its kind. Checks go wrong at the ends of a range, and at all that the player has."""
        bot, chance = self._bot, self._bot.chance
        small = common.SMALL_NUMBERS[int(len(common.SMALL_NUMBERS) * chance.random() ** 2)]
        near = chance.choice((0, 0, 0, 1, -1))
        numbers = {"a small number": small, "any number": int(10 ** (4 * chance.random()))}
        if bounds := number_range(step.view.question.text):
            numbers |= {
                "a number in range": chance.randint(*bounds),
                "an end of the range": chance.choice(bounds) + near,
            }
        if shown := step.view.question.numbers + step.history.numbers:
            numbers["a number that was shown"] = int(chance.choice(shown)) + near
        if step.shown:
            numbers["a counter's value"] = chance.choice(list(step.shown.values())) + near
        favoured = "a number in range" if bounds else "a small number"
        name = bot.at_prompt.choose(
            {each: tuning.FAVOUR if each == favoured else 1.0 for each in numbers}, chance
        )
        return numbers[name], name


class _Typing(Source):
    def __init__(self, bot: Bot, vocabulary: Vocabulary) -> None:
        super().__init__(bot)
        self._vocabulary = vocabulary


class Numbers(_Typing):
    name = "numbers"
    _FORMS = (
        "{a}",
        "{a} {b}",
        "{a},{b}",
        "{letter}{a}",
        "{a}-{b}",
        "{a} {letter}{b}",
        "{letter} {letter}{a}",
        "{a}.{b}",
    )

    def offer(self, step: Step) -> list[Move] | None:
        bot, chance = self._bot, self._bot.chance
        if not step.wants_line:
            return None
        first, kind = self._vocabulary.number(step)
        form = bot.at_prompt.choose(
            {form: 1.0 if form == "{a}" else tuning.SELDOM for form in self._FORMS}, chance
        )
        if form == "{a}":
            return [plain(Text(str(first)), f"answers with {kind}", kind, form)]
        letter = chance.choice(step.view.question.answers or "abcdefgh")
        text = form.format(a=first, b=self._vocabulary.number(step)[0], letter=letter)
        return [plain(Text(text), "answers with several values", form)]


class AskedNumbers(Numbers):
    """The same, where the question plainly wants one."""

    name, prior = "asked numbers", tuning.FAVOUR**2

    def offer(self, step: Step) -> list[Move] | None:
        if step.options or not step.view.question.prose or not ASKS_NUMBER.search(step.view.question.text):
            return None
        return super().offer(step)


class Words(_Typing):
    """Looks for the first words that a prompt knows."""

    name, prior = "words", 2.0

    def learn(self, before: Step, move: Move | None, step: Step, gain: float) -> None:
        lists = self._bot.world.lists
        if not gain:
            return
        for word in (word for line in step.said for word in line.words if word not in step.typed.lower()):
            lists.add(WORDS, word)
        if (
            move
            and not (move.is_odd or step.is_nonsense or step.has_idle_tail)
            and len(step.typed) <= _LONGEST_LINE
        ):
            for word in step.typed.split()[1:]:
                lists.add("arguments", word)

    def offer(self, step: Step) -> list[Move] | None:
        bot = self._bot
        if not step.wants_line:
            return None
        word, arms = self._vocabulary.word(step, is_first=True)
        if bot.taste(word) < 1 and bot.chance.random() > tuning.SOMETIMES:
            return None
        # Some games refuse a lone verb just as they refuse nonsense.
        if step.history.words and bot.at_prompt.has_tried(f">{word}"):
            word = f"{word} {bot.best_of(step.history.words, 'later word ')}"
        return [plain(Text(word), "tries a word", *arms)]


class Pairs(_Typing):
    """A first word that the prompt knows, with a word that the game has lately said."""

    name, prior = "pairs", 2 * tuning.FAVOUR

    def learn(self, before: Step, move: Move | None, step: Step, gain: float) -> None:
        world, words = self._bot.world, step.typed.split()
        if not move or move.is_odd or len(words) != 2 or step.is_nonsense:
            return
        if not step.has_idle_tail and (gain or self._was_tried_alone(words[0], before)):
            world.lists.add(f"takes a word {before.prompt}", words[0])

    def offer(self, step: Step) -> list[Move] | None:
        bot, move = self._bot, None
        for _ in range(tuning.TRIES if step.wants_line and step.history.words else 0):
            if first := self._vocabulary.command(step):
                words = [self._fill(step, slot) for slot in bot.world.notes[f"arguments of {first}"] or "w"]
                line = Text(" ".join((first, *words)))
                move = plain(line, "tries a word on something", f"command {first}", f"later word {words[0]}")
                if not bot.at_place.has_tried(move.label):
                    break
        return [move] if move else None

    def _was_tried_alone(self, word: str, step: Step) -> bool:
        return (
            self._bot.moves.within(step.prompt).within(step.place, tuning.SHORT_MEMORY).has_tried(f">{word}")
        )

    def _fill(self, step: Step, slot: str) -> str:
        """A line of help may have said that it wants a number."""
        if slot == "n":
            return str(self._vocabulary.number(step)[0])
        return self._bot.best_of(step.history.words, "later word ")


class Mutated(_Typing):
    """Changes or joins lines that the prompt has understood."""

    name, prior = "mutated", tuning.FAVOUR
    _CHANGES: ClassVar = {
        "new arguments": tuning.FAVOUR,
        **dict.fromkeys(
            ("another first word", "another last word", "one more word", "a number", "another number"), 1
        ),
        "its words swapped": tuning.MINOR,
    }

    def learn(self, before: Step, move: Move | None, step: Step, gain: float) -> None:
        """A first word is known once it has had a reply that a made-up one does not get."""
        for line in step.said if gain and step.wants_line else ():
            for word, shape in usages(line.text):
                if shape:
                    self._bot.world.notes.put(f"arguments of {word}", shape)
                    self._bot.world.lists.add(f"takes a word {step.prompt}", word)
                self._bot.world.lists.add(f"first words {step.prompt}", word)
        if not move or move.is_odd or move.control or step.is_nonsense or not (words := step.typed.split()):
            return
        is_known = gain >= tuning.USUAL or (
            len(words) == 1 and self._bot.world.counts[f"names at {before.prompt}"]
        )
        if is_known and words[0][0].isalpha() and words[0] not in common.NAMES:
            self._bot.world.lists.add(f"first words {before.prompt}", words[0][:_LONGEST_LINE])

    def offer(self, step: Step) -> list[Move] | None:
        """Of a few, one that has not been tried here."""
        move = None
        for _ in range(tuning.TRIES if step.wants_line else 0):
            change = self._bot.at_prompt.choose(self._CHANGES, self._bot.chance)
            if not (move := self._changed(step, change)):
                self._bot.at_prompt.reward(change, tuning.LEAST_WORTH)
            elif not self._bot.at_place.has_tried(move.label):
                break
        return [move] if move else None

    def _changed(self, step: Step, change: str) -> Move | None:
        bot, chance, arms = self._bot, self._bot.chance, list[str]()

        def word() -> str:
            text, its_arms = self._vocabulary.word(step, is_first=False)
            arms.extend(its_arms)
            return text

        kept, first = kept_at(bot, step) or "", self._vocabulary.command(step)
        words = kept[1:].split() if kept[:1] == ">" else []
        if change == "new arguments" and first:
            words = [first, word()]
            arms.append(f"command {first}")
            if chance.random() < tuning.SOMETIMES * bot.at_prompt.rate("two arguments") ** 0.25:
                words += [chance.choice(common.JOINING_WORDS), word()]
                arms.append("two arguments")
        elif change == "a number" and (words or first):
            number, kind = self._vocabulary.number(step)
            words = [first, word()] if first and (not words or chance.random() < tuning.SOMETIMES) else words
            words.insert(chance.choice((len(words), len(words), 1)), str(number))
            arms.append(kind)
        elif not words:
            return None
        elif change == "another first word":
            if not first or chance.random() < tuning.OFTEN:
                first, _ = self._vocabulary.word(step, is_first=True)
            words[0] = first
        elif change == "another last word":
            words[max(1, len(words) - 1) :] = [word()]
        elif change == "one more word":
            words += [*chance.choice(([], [chance.choice(common.JOINING_WORDS)])), word()]
        elif change == "another number":
            words = varied(kept[1:], chance).split()
        else:
            words.reverse()
        if len(words) > _MOST_WORDS or (text := " ".join(words)) == kept[1:]:
            return None
        return plain(Text(text), f"tries a known line with {change}", change, *arms)
