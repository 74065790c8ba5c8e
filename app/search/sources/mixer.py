"""Shares the steps among the sources, and gives each move and its source what the step was worth."""

from collections.abc import Iterator, Sequence

from playtroupe.model.actions import ENTER, Action, Text, Use, Wait, typed_by
from playtroupe.model.config import Config
from playtroupe.model.results.yields import Yields
from playtroupe.perception.language import ASKS_NAME, LANGUAGE_NAME
from playtroupe.search import tuning
from playtroupe.search.bandit import Bandit, draw
from playtroupe.search.bot import Bot, plain
from playtroupe.search.player import Move, Permissions
from playtroupe.search.sources import compared, kept, keys, odd, offered, typed, walking
from playtroupe.search.sources.graphical import controls, pointing, roaming
from playtroupe.search.sources.source import Source
from playtroupe.search.steps.step import Step
from playtroupe.search.words.common import NAMES, WAITS_MS

_FOR_ANY_GAME: tuple[type[Source], ...] = (
    *(offered.Offered, offered.Menus, kept.Kept, kept.KnownWays, kept.Repeated, kept.AskingTheScore),
    *(compared.ComparedValues, odd.Odd, odd.Waiting, walking.Walking),
)
_FOR_KEYS: tuple[type[Source], ...] = (keys.Keys, keys.KeyRuns, offered.ClicksOnText)
_FOR_LINES = (typed.Words, typed.Pairs, typed.Mutated, typed.Numbers, typed.AskedNumbers)
_FOR_CONTROLS: tuple[type[Source], ...] = (
    *(controls.Controls, controls.NewButtons, controls.ClosingPanels, controls.Gestures),
    *(pointing.Pointing, roaming.Roaming),
)


class Mixer:
    def __init__(self, bot: Bot, config: Config, data_words: Sequence[str], asides: Source) -> None:
        self._bot, self._permissions, self._secrets = bot, Permissions(config), config.secrets
        self._bandit, vocabulary = Bandit(), typed.Vocabulary(bot, data_words)
        only = self._permissions.only
        self._always = [make(bot) for make in _FOR_ANY_GAME]
        if inputs := config.inputs if only is None else only:
            self._always.append(keys.Configured(bot, inputs))
        self._for_keys = [make(bot) for make in _FOR_KEYS]
        self._for_lines: list[Source] = [make(bot, vocabulary) for make in _FOR_LINES]
        self._for_controls = [make(bot) for make in _FOR_CONTROLS[: None if only is None else 1]]
        self._asides = asides if only is None else None
        sources = (*self._always, *self._for_keys, *self._for_lines, *self._for_controls, asides)
        self._learners = [each.learn for each in sources if type(each).learn is not Source.learn]
        self._named_at = ""
        self.source = ""
        """The name of the one that offered the latest move."""
        self.yields = Yields()

    def allows(self, action: Action) -> bool:
        if self._secrets and self._secrets.are_in(typed_by(action)):
            return False
        return self._permissions.allow(action, self._bot.step.seen)

    def _records(self, step: Step) -> Bandit:
        return (
            self._bandit.within("lines" if step.wants_line else "keys").within(step.prompt).within(step.site)
        )

    def next_moves(self, in_burst: bool = False) -> Iterator[Move]:
        """One move, or a few that belong together. There may be none."""
        bot, step = self._bot, self._bot.step
        if not in_burst and (first := self._before_all(step)):
            yield from (move for move in first if self.allows(move.action))
            return
        sources = self._always + (self._for_lines if step.wants_line else self._for_keys)
        if step.seen.controls or step.seen.surface:
            sources += self._for_controls
        if in_burst:
            sources = [each for each in sources if each.suits_bursts]
        rate, taste = self._records(step).rate, bot.role.taste
        weights = [each.prior * taste(each.name) * rate(each.name) ** tuning.GREED for each in sources]
        while sources:
            source = sources.pop(index := draw(weights, bot.chance))
            del weights[index]
            if (moves := source.offer(step)) is None:
                continue
            for move in moves:
                if not self.allows(move.action):
                    self._records(step).reward(source.name, tuning.LEAST_WORTH)
                    bot.at_place.reward(move.label, tuning.LEAST_WORTH, tuning.HANG)
                    return
                self.source = source.name
                yield move
            return

    def _before_all(self, step: Step) -> list[Move] | None:
        """What has to come next, whatever the sources would offer."""
        bot, view = self._bot, step.view
        self.source = "names"
        if step.was_echoed and self.allows(ENTER):
            return [Move(ENTER, "ends the line that the game is collecting")]
        if step.is_printing and bot.virtual_clock:
            return [Move(Wait(WAITS_MS[3]), "waits for the text to end")]
        if step.wants_line and not (step.options or view.asks_yes_or_no or view.paging):
            tries = bot.world.counts[f"names at {step.prompt}"]
            asked = bot.world.counts.add(f"asked at {step.prompt}") // tuning.TOURNAMENT - 1 if tries else 0
            is_free = not (view.question.answers or view.question.numbers)
            if (self._takes_a_name(step) and not step.idle and bot.chance.random() > tuning.SOMETIMES) or (
                is_free and tries**3 <= asked
            ):
                bot.world.counts.add(f"names at {step.prompt}")
                # Where the game asks again at once, it may want another name.
                earlier = sum(move.label[1:] in NAMES for _, move in step.history.moves) + step.idle
                return [
                    plain(Text(NAMES[earlier % len(NAMES)]), "gives a name, or learns how the game refuses")
                ]
        # Most crashes at a prompt come from a few odd answers, so each prompt soon gets them all.
        is_due = step.wants_line and bot.chance.random() < 2 * tuning.SELDOM * bot.role.taste("odd")
        if is_due and self._permissions.only is None and (untried := odd.untried_odd_line(bot)):
            self.source = "odd"
            return untried
        wait = odd.first_long_wait(bot, step) or odd.longer_wait(bot, step)
        if wait and self._permissions.only is None:
            self.source = "waiting"
            return wait
        self.source = "experiments"
        moves = self._asides.offer(step) if self._asides else None
        return list(moves) if moves else None

    def _takes_a_name(self, step: Step) -> bool:
        if note := self._bot.world.notes[f"name at {step.prompt} {step.question}"]:
            return note == "taken"
        return bool(step.view.question.prose and ASKS_NAME.search(step.view.question.prose))

    def distorts(self, before: Step, step: Step) -> bool:
        """Under an odd name, or in another language, every line looks new and none of it is worth learning."""
        if isinstance(step.action, Use):
            return bool(LANGUAGE_NAME.fullmatch(step.action.control)) and len(step.said) > 2
        if not step.typed or step.typed in NAMES or step.site == before.site:
            return False
        return not (before.options or before.view.asks_yes_or_no) and self._takes_a_name(before)

    def learn(self, before: Step, move: Move | None, step: Step, gain: float) -> None:
        notes = self._bot.world.notes
        if step.typed in NAMES:
            self._named_at = f"name at {before.prompt} {before.question}"
            if step.site == before.site and not step.had_effect and not notes[self._named_at]:
                notes.put(self._named_at, "refused")
                self._named_at = ""
        elif gain and self._named_at and any(name in line for name in NAMES for line in step.told):
            notes.put(self._named_at, "taken")
            self._named_at = ""
        for learn in self._learners:
            learn(before, move, step, gain)

    def reward(self, before: Step, move: Move, rarity: float, gain: float, cost: float) -> None:
        """A move that has found something will not find it again, but its source and its parts may find more."""
        at_prompt, worth = self._bot.moves.within(before.prompt), tuning.LEAST_WORTH + min(rarity, 1)
        if move.label:
            at_prompt.within(before.place, tuning.SHORT_MEMORY).reward(move.label, worth, cost)
        for part in move.parts:
            at_prompt.reward(part, worth, cost)
        if self.source:
            # Once nothing is found, the priors decide, and a little whether its moves are taken at all.
            steady = min(worth, 2 * tuning.LEAST_WORTH) + tuning.MINOR * worth**2
            self._records(before).reward(self.source, steady + gain, cost)
            self.yields.count(f"source: {self.source}", gain >= tuning.USUAL)
