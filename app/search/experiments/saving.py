"""Saves, starts a new process and loads, looking at the player's standing on both sides."""

import re

from playtroupe.model.actions import ENTER, Action, Relaunch, Text
from playtroupe.model.symptoms import Kind
from playtroupe.oracles.logic.further_play import MOST_MOVES
from playtroupe.oracles.logic.saved_variables import WAYS_TO_LOAD
from playtroupe.oracles.logic.saves import asks_about_a_save
from playtroupe.perception.choices import choices, meaning_of
from playtroupe.perception.language import LOOKING, PROMISES_A_SAVE, QUITTING, RESTARTING, RESTORING, SAVING
from playtroupe.search import tuning
from playtroupe.search.experiments.experiment import Experiment, Script
from playtroupe.search.memory.archive import Cell, Trace
from playtroupe.search.player import Proposal

_SAVE, _OFFERS = re.compile(f"^{SAVING.pattern}", re.IGNORECASE), "offers a save"
_UNOFFERED = "looked for an autosave"
_WORDS = ("save", "load", "restore", "status", "stats", "score", "inventory")
_LOOKS = re.compile(r"stat|inventory|bag|character|profile|balance|score", re.IGNORECASE)
_BACK = re.compile(r"^\W*back\b", re.IGNORECASE)
_MOST_QUESTIONS, _LONGEST_WAY_IN = 4, 8


class Saving(Experiment):
    kind, steps, keeps_files = Kind.SAVE_MISMATCH, 120, True
    _sees_variables = False

    def follow(self, trace: Trace) -> None:
        here, world = self._bot.here, self._bot.world
        self._sees_variables |= bool(here.view.seen.signals and here.view.seen.signals.variables)
        for line in here.fresh if here.news or not trace.actions else ():
            for word in _WORDS:
                if word in line.words and not line.options:
                    world.words.add("typed to save", word)
        if not world.habits[_OFFERS] and world.seen[here.place] < 2 and self._save():
            world.habits.add(_OFFERS)

    def _command(self, *words: str) -> tuple[Action, ...]:
        """One that the game has named, or that any parser game has."""
        here, named = self._bot.here, self._bot.world.words["typed to save"]
        typed = here.view.seen.reads_lines and not (
            here.view.options or here.is_asked or here.view.asks_yes_or_no
        )
        known = [word for word in words if word in named] or [*words[-1:]] * bool(here.room)
        return (Text(known[0]),) if typed and known else ()

    def _save(self) -> tuple[Action, ...]:
        return self._offered(_SAVE) or self._command("save")

    def _load(self) -> tuple[Action, ...]:
        asks = self._bot.here.view.asks_yes_or_no and RESTORING.search(self._bot.here.view.question.text)
        return (self._yes(),) if asks else self._offered(RESTORING) or self._command("load", "restore")

    def start(self) -> Cell | None:
        """A game that offers no save may save by itself, which only its variables would show."""
        habits = self._bot.world.habits
        unoffered = self._sees_variables and habits[_UNOFFERED] < tuning.TRIES_FOR_AN_AUTOSAVE
        return self._somewhere_rich() if habits[_OFFERS] or unoffered else None

    def _choose(self, inputs: tuple[Action, ...], reason: str) -> Script:
        here = self._bot.here
        yield from (Proposal(each, reason) for each in inputs)
        for _ in range(_MOST_QUESTIONS):
            view = here.view
            if view.seen.over or not (view.paging or asks_about_a_save(view)):
                return
            first = next(
                iter(choices(view).values()), (Text("slot1"),) if view.seen.reads_lines else (ENTER,)
            )
            answer = (ENTER,) if view.paging else (self._yes(),) if view.asks_yes_or_no else first
            yield from (Proposal(each, reason) for each in answer)

    def _look(self) -> Script:
        here = self._bot.here
        labels = [each for each in choices(here.view) if LOOKING.fullmatch(each) and _LOOKS.search(each)]
        commands = [self._command(*words) for words in (("stats", "status", "score"), ("inventory",))]
        looks: list[str | tuple[Action, ...]] = [*labels, *commands]
        for label in () if here.view.seen.over else looks:
            inputs = choices(here.view).get(label, ()) if isinstance(label, str) else label
            yield from (Proposal(each, "looks at its standing") for each in inputs)
            back = (ENTER,) if here.view.paging else self._offered(_BACK) if inputs else ()
            yield from (Proposal(each, "goes back") for each in back)

    def _come_back(self, way_in: list[Action], cut: bool) -> Script:
        yield Proposal(Relaunch(cut), "starts the game again, with its files")
        for action in way_in:
            if self._load():
                break
            yield Proposal(action, "looks for a way to load")
        yield from self._choose(self._load(), "loads")
        yield from self._look()

    def _leave_and_come_back(self, way_in: list[Action]) -> Script:
        """Some games save only as the player quits."""
        here, promised = self._bot.here, False
        typed = (Text("quit"),) * (here.view.seen.reads_lines and not choices(here.view))
        for proposal in self._choose(self._offered(QUITTING) or typed, "quits"):
            yield proposal
            promised |= bool(PROMISES_A_SAVE.search(here.view.seen.printed))
        if not (promised and here.view.seen.over):
            yield from self._come_back(way_in, cut=False)
            return
        yield Proposal(Relaunch(), "starts the game again, with its files")
        if not choices(here.view):
            yield from (Proposal(Text(word), "loads") for word in WAYS_TO_LOAD if here.view.seen.reads_lines)
        yield from self._choose(self._offered(RESTORING), "loads")

    def _play_on(self, trace: Trace) -> Script:
        """A few usual moves, less those that would change which game is saved or loaded."""
        here, end = self._bot.here, len(trace.actions) + MOST_MOVES
        for proposal in self._wander_until(lambda: len(trace.actions) >= end):
            meaning = meaning_of(proposal.action, here.view)
            if len(trace.actions) >= end:
                return
            if not any(words.search(meaning) for words in (_SAVE, RESTORING, RESTARTING, QUITTING)):
                yield proposal

    def script(self, trace: Trace) -> Script:
        if self._bot.chance.random() < tuning.PLAY_FIRST_CHANCE:
            yield from self._play_on(trace)
        if not self._bot.world.habits[_OFFERS]:
            self._bot.world.habits.add(_UNOFFERED)
            yield from self._leave_and_come_back(trace.actions[:_LONGEST_WAY_IN])
            return
        yield from self._wander_until(self._save)
        way_in = trace.actions[:_LONGEST_WAY_IN]
        for cut in (False, True)[: 1 + (self._bot.chance.random() < tuning.CUT_SAVE_CHANCE)]:
            if not cut:
                yield from self._look()
            if not (inputs := self._save()):
                return
            yield from self._choose(inputs, "saves")
            yield from self._look()
            saved_at = len(trace.actions)
            if not cut and self._bot.chance.random() < tuning.PLAY_ON_CHANCE:
                yield from self._play_on(trace)
            further = trace.actions[saved_at:]
            yield from self._come_back(way_in, cut)
            if further:
                yield from (Proposal(each, "plays on as it did before the load") for each in further)
                return
