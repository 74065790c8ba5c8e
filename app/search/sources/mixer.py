"""Shares the steps among the sources, and gives each move and its source what the step was worth."""

from collections.abc import Iterator, Mapping, Sequence

from playtroupe.model.actions import Action, Use, typed_by
from playtroupe.model.config import Config
from playtroupe.model.results.yields import Yields
from playtroupe.search import tuning
from playtroupe.search.bandit import Bandit, draw
from playtroupe.search.bot import Bot
from playtroupe.search.player import Move, Permissions
from playtroupe.search.sources import adventuring, compared, kept, keys, odd, offered, typed, walking
from playtroupe.search.sources.graphical import aiming, controls, holding, pointing, roaming
from playtroupe.search.sources.prompts import Prompts
from playtroupe.search.sources.source import Source
from playtroupe.search.steps.step import Step

_FOR_ANY_GAME: tuple[type[Source], ...] = (
    *(offered.Offered, offered.Menus, kept.Kept, kept.KnownWays, kept.Repeated, kept.Nearing),
    kept.AskingTheScore,
    *(adventuring.Adventuring, compared.ComparedValues, odd.Odd, odd.Waiting, walking.Walking),
)
_FOR_KEYS: tuple[type[Source], ...] = (keys.Keys, keys.KeyRuns, offered.ClicksOnText)
_FOR_LINES = (typed.Words, typed.Pairs, typed.Mutated, typed.Numbers, typed.AskedNumbers)
_FOR_CONTROLS: tuple[type[Source], ...] = (
    *(controls.Controls, controls.NewButtons, controls.ClosingPanels, controls.Gestures),
    *(controls.Dialogs, pointing.Pointing, pointing.Dragging, pointing.NearbyClicks, roaming.Roaming),
    *(aiming.Aiming, holding.LongHolds, pointing.ButtonEdges),
)


class Mixer:
    def __init__(self, bot: Bot, config: Config, words: Mapping[str, Sequence[str]], asides: Source) -> None:
        self._bot, self._permissions, self._secrets = bot, Permissions(config), config.secrets
        self._bandit, vocabulary = Bandit(), typed.Vocabulary(bot, words)
        only = self._permissions.only
        self._always = [make(bot) for make in _FOR_ANY_GAME]
        if inputs := config.inputs if only is None else only:
            self._always.append(keys.Configured(bot, inputs))
        self._for_keys = [make(bot) for make in _FOR_KEYS]
        self._for_lines: list[Source] = [make(bot, vocabulary) for make in _FOR_LINES]
        self._for_controls = [make(bot) for make in _FOR_CONTROLS[: None if only is None else 1]]
        self.prompts = Prompts(bot)
        sources = (
            self.prompts,
            *self._always,
            *self._for_keys,
            *self._for_lines,
            *self._for_controls,
            asides,
        )
        self._owing = [each for each in sources if type(each).owes is not Source.owes][
            : None if only is None else 1
        ]
        self._learners = [each.learn for each in sources if type(each).learn is not Source.learn]
        self.source = ""
        """The name of the one that offered the latest move."""
        self.yields = Yields()

    def add(self, source: Source) -> None:
        self._always.append(source)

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
        for source in () if in_burst else self._owing:
            if (owed := source.owes(step)) and self.allows(owed[0].action):
                self.source = source.name
                yield from (move for move in owed if self.allows(move.action))
                return
        sources = self._always + (self._for_lines if step.wants_line else self._for_keys)
        if step.seen.controls or step.seen.surface:
            sources += self._for_controls
        if in_burst:
            sources = [each for each in sources if each.suits_bursts]
        rate, taste = self._records(step).rate, bot.role.taste
        greed = tuning.GREED_IN_A_WINDOW if step.seen.surface else tuning.GREED
        weights = [each.prior * taste(each.name) * rate(each.name) ** greed for each in sources]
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

    def learn(self, before: Step, move: Move | None, step: Step, gain: float) -> None:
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
            if not (self._bot.step.is_prompted or isinstance(move.action, Use)):
                cost += tuning.PATIENCE
            self._records(before).reward(self.source, steady + gain, cost)
            self.yields.count(f"source: {self.source}", gain >= tuning.USUAL)
