"""Saves, starts a new process and loads, looking at the player's standing on both sides."""

import re

from playtroupe.model.actions import ENTER, Action, Relaunch, Text
from playtroupe.model.symptoms import Kind
from playtroupe.oracles.logic.further_play import MOST_MOVES
from playtroupe.oracles.logic.saved_state import WAYS_TO_LOAD
from playtroupe.oracles.logic.saves import asks_about_a_save
from playtroupe.perception.choices import choices, meaning_of
from playtroupe.perception.language import LOOKING, PROMISES_A_SAVE, QUITTING, RESTARTING, RESTORING, SAVING
from playtroupe.search import tuning
from playtroupe.search.archive import Cell, Trace
from playtroupe.search.experiments.experiment import Experiment, Script
from playtroupe.search.player import Move
from playtroupe.search.words.common import WORDS_FOR_A_SAVE

_SAVE, _OFFERS = re.compile(f"^{SAVING.pattern}", re.IGNORECASE), "offers a save"
_UNOFFERED, _TYPED = "looked for an autosave", "typed to save"
_LOOKS = re.compile(r"stat|inventory|bag|character|profile|balance|score", re.IGNORECASE)
_BACK = re.compile(r"^\W*back\b", re.IGNORECASE)
_MOST_QUESTIONS, _LONGEST_WAY_IN = 4, 8


class Saving(Experiment):
    kind, steps, keeps_files = Kind.SAVE_MISMATCH, 120, True
    _sees_numbers = False

    def follow(self, trace: Trace) -> None:
        step, world = self._bot.step, self._bot.world
        self._sees_numbers |= bool(step.signals.variables or step.shown)
        if step.had_effect and step.typed in WORDS_FOR_A_SAVE:
            world.lists.add(_TYPED, step.typed)
        for line in step.said:
            if not (line.options or world.seen[f"line {line.template}"]):
                for word in set(line.words).intersection(WORDS_FOR_A_SAVE):
                    world.lists.add(_TYPED, word)
        if not world.notes[_OFFERS] and (self._command("save") or (self._is_at_a_new_site and self._save())):
            world.notes.put(_OFFERS, "yes")

    def _command(self, *words: str) -> tuple[Action, ...]:
        """One that the game has named, or has taken."""
        view, named = self._view, self._bot.world.lists[_TYPED]
        known = [word for word in words if word in named]
        if known and view.seen.reads_lines and not (view.options or view.asks_yes_or_no):
            return (Text(known[0]),)
        return ()

    def _save(self) -> tuple[Action, ...]:
        return self._offered(_SAVE) or self._command("save")

    def _load(self) -> tuple[Action, ...]:
        if self._view.asks_yes_or_no and RESTORING.search(self._view.question.text):
            return (self._yes(),)
        return self._offered(RESTORING) or self._command("load", "restore")

    def start(self) -> Cell | None:
        """A game that offers no save may save by itself, which its numbers would show."""
        world = self._bot.world
        unoffered = self._sees_numbers and world.counts[_UNOFFERED] < tuning.TOURNAMENT
        return self._somewhere_rich() if world.notes[_OFFERS] or unoffered else None

    def _choose(self, inputs: tuple[Action, ...], reason: str) -> Script:
        yield from (Move(each, reason) for each in inputs)
        for _ in range(_MOST_QUESTIONS):
            view = self._view
            if view.seen.over or not (view.paging or asks_about_a_save(view)):
                return
            first = next(
                iter(choices(view).values()), (Text("slot1"),) if view.seen.reads_lines else (ENTER,)
            )
            answer = (ENTER,) if view.paging else (self._yes(),) if view.asks_yes_or_no else first
            yield from (Move(each, reason) for each in answer)

    def _look(self) -> Script:
        labels = [each for each in choices(self._view) if LOOKING.fullmatch(each) and _LOOKS.search(each)]
        commands = [self._command(*words) for words in (("stats", "status", "score"), ("inventory",))]
        looks: list[str | tuple[Action, ...]] = [*labels, *commands]
        for label in () if self._view.seen.over else looks:
            inputs = choices(self._view).get(label, ()) if isinstance(label, str) else label
            yield from (Move(each, "looks at its standing") for each in inputs)
            back = (ENTER,) if self._view.paging else self._offered(_BACK) if inputs else ()
            yield from (Move(each, "goes back") for each in back)

    def _come_back(self, way_in: list[Action], cut: bool) -> Script:
        yield Move(Relaunch(cut), "starts the game again, with its files")
        for action in way_in:
            if self._load():
                break
            yield Move(action, "looks for a way to load")
        yield from self._choose(self._load(), "loads")
        yield from self._look()

    def _leave_and_come_back(self, way_in: list[Action]) -> Script:
        """Some games save only as the player quits."""
        inputs, promised = self._offered(QUITTING), False
        if not inputs and self._view.seen.reads_lines and not choices(self._view):
            inputs = (Text("quit"),)
        for move in self._choose(inputs, "quits"):
            yield move
            promised |= bool(PROMISES_A_SAVE.search(self._view.seen.printed))
        if not (promised and self._view.seen.over):
            self._bot.world.counts.add(_UNOFFERED)
            yield from self._come_back(way_in, cut=False)
            return
        yield Move(Relaunch(), "starts the game again, with its files")
        if not choices(self._view):
            yield from (Move(Text(word), "loads") for word in WAYS_TO_LOAD if self._view.seen.reads_lines)
        yield from self._choose(self._offered(RESTORING), "loads")

    def _play_on(self, trace: Trace) -> Script:
        """A few usual moves, less those that would change which game is saved or loaded."""
        end = len(trace.actions) + MOST_MOVES
        for move in self._wander_until(lambda: len(trace.actions) >= end):
            meaning = meaning_of(move.action, self._view)
            if len(trace.actions) >= end:
                return
            if not any(words.search(meaning) for words in (_SAVE, RESTORING, RESTARTING, QUITTING)):
                yield move

    def script(self, trace: Trace) -> Script:
        chance, world = self._bot.chance, self._bot.world
        # A way that ends in a load leads to a poor state, so most saves come after a few more moves.
        if not trace.actions or chance.random() < tuning.OFTEN:
            yield from self._play_on(trace)
        if not world.notes[_OFFERS]:
            yield from self._leave_and_come_back(trace.actions[:_LONGEST_WAY_IN])
            return
        yield from self._wander_until(self._save)
        way_in = trace.actions[:_LONGEST_WAY_IN]
        for cut in (False, True) if chance.random() < tuning.SOMETIMES else (False,):
            if not cut:
                yield from self._look()
            if not (inputs := self._save()):
                return
            yield from self._choose(inputs, "saves")
            yield from self._look()
            saved_at = len(trace.actions)
            if not cut and chance.random() > tuning.OFTEN:
                yield from self._play_on(trace)
            further = trace.actions[saved_at:]
            yield from self._come_back(way_in, cut)
            if further:
                yield from (Move(each, "plays on as it did before the load") for each in further)
                return
