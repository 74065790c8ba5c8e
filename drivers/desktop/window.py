"""A running game as the back end of a window."""

import io
import re
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from playtroupe.drivers.desktop.orders import orders_for
from playtroupe.drivers.desktop.players import Habits, Player, Report
from playtroupe.drivers.desktop.screens import Screen, image_of
from playtroupe.drivers.desktop.sight import frame_of
from playtroupe.drivers.desktop.timekeeper import Timekeeper
from playtroupe.drivers.instruments.reader import PageReader
from playtroupe.drivers.piped import Ended, Late
from playtroupe.drivers.relayed.link import Link
from playtroupe.drivers.sandbox.doubts import doubted, last_error
from playtroupe.drivers.sandbox.isolation import Excuse
from playtroupe.drivers.window.episode import Played
from playtroupe.drivers.window.events import FRAME_MS, Step, Timing
from playtroupe.drivers.window.frame import Frame
from playtroupe.drivers.window.reading import ScreenReader
from playtroupe.model.actions import Cheat
from playtroupe.model.code.signals import Signals
from playtroupe.model.observation import Activity, Observation

_TROUBLE = re.compile(r"Traceback|traceback:|Exception|panicked|Sanitizer|runtime error:")
_OUR_DOING = {
    re.compile(r"pygame.error.*(?:unsupported|not (?:\w+ )?supported|offscreen)", re.IGNORECASE): (
        "It may be only that the game's display is not a real one."
    ),
    re.compile(
        r"EOFError: EOF when reading"
    ): "The game asks for a line in its terminal, where nothing is typed.",
}
# A fade or a logo has gone by then.
_LOOKS_BEFORE_READING = 4
_OUR_FRAME = re.compile(r' *File "<frozen playtroupe>".*\n')


@dataclass(frozen=True)
class Senses:
    habits: Habits
    reader: PageReader | None = None
    keys: tuple[str, ...] = ()
    ocr: ScreenReader | None = None
    excuse: Excuse | None = None


class DesktopWindow:
    timing = Timing(tap_ms=3 * FRAME_MS, hover_ms=FRAME_MS, moves_in_a_drag=6)

    def __init__(
        self, link: Link, keeper: Timekeeper, player: Player, senses: Senses, seconds: float
    ) -> None:
        self.link, self.keeper, self.senses = link, keeper, senses
        self._player, self._seconds = player, seconds
        self._screen, self._said = Screen(), ""
        self._has_stopped = False
        self._notes: tuple[str, ...] = ()
        self.pid = 0
        """As the game knows it."""

    def begin(self, seconds: float) -> Played:
        return self._watch(partial(self._player.begin, seconds), is_first=True)

    def _outer_pid(self) -> int:
        if not self.pid:
            return next(reversed(self.keeper.of_the_game()), 0)
        return ids[0] if (ids := self.keeper.outer_ids(self.pid)) else 0

    def _play(self, step: Step, looks: bool) -> Report:
        if reader := self.senses.reader:
            for event in step.events:
                if event.kind == "cheat" and not reader.cheat(
                    Cheat(event.name, event.value), self._outer_pid()
                ):
                    self._notes += (Cheat(event.name, 0).refusal,)
            reader.begin_step("")
        return self._player.play(orders_for(step), step.ms, looks, self._seconds)

    def advance(self, step: Step, looks: bool, draws: bool) -> Played:
        return self._watch(partial(self._play, step, looks))._replace(record=step)

    def look(self) -> Played:
        return self._watch(partial(self.link.call, "observe", {}, self._seconds))

    def replay(self, records: Sequence[Step]) -> Played:
        def play() -> Any:
            for step in records:
                self._play(step, looks=False)
            self.link.take_stderr()  # It has been heard before.
            return self.link.call("observe", {}, self._seconds)

        return self._watch(play)

    def _signals(self, is_waiting: bool) -> Signals | None:
        if not (reader := self.senses.reader):
            return None
        return reader.read(self._outer_pid() if is_waiting and reader.is_native else 0, heap=False)

    def _frame(self, look: Report, signals: Signals | None) -> tuple[Frame, float]:
        """With the seconds that went into reading its picture."""
        variables = signals.variables if signals else {}
        frame, self._screen = frame_of(look, self._screen, self.senses.keys, variables)
        began = time.monotonic()
        habits = self.senses.habits
        habits.draws_text |= bool(frame.texts)
        if (ocr := self.senses.ocr) and not frame.texts:
            is_worth_it = ocr.is_due and self._screen.age >= _LOOKS_BEFORE_READING and not habits.draws_text
            frame = ocr.with_text(frame, self.screenshot if is_worth_it else None)
        return frame, time.monotonic() - began

    def _stopped(self, error: Ended | Late) -> Observation:
        link, signals = self.link, self._signals(is_waiting=False)
        self.keeper.page.refresh()
        if (fault := self.keeper.page.take_fault()) and signals and self.senses.reader:
            signals = signals._replace(failures=signals.failures + self.senses.reader.frames_of(fault))
        if isinstance(error, Late):
            activity = Activity.BLOCKED if self.keeper.is_at_rest() else Activity.BUSY
            return Observation("", activity=activity, input_unread=True, fault=fault, signals=signals)
        activity = Activity.OVER_LIMIT if link.limit else Activity.EXITED
        return Observation(
            "", activity=activity, exit=link.exit, limit=link.limit, fault=fault, signals=signals
        )

    def _watch(self, work: Callable[[], Report], is_first: bool = False) -> Played:
        frame, own_seconds = None, 0.0
        try:
            look = work()
        except (Ended, Late) as error:
            facts = self._stopped(error)
        else:
            facts = Observation("", takes_clicks=True, timer_ms=FRAME_MS)
            if look:
                self.pid = look.get("pid", 0)
                facts = replace(facts, signals=self._signals(is_waiting=True))
                frame, own_seconds = self._frame(look, facts.signals)
        self._has_stopped = facts.over
        # What a game logs as it plays is not on its screen. It only counts if it may be an error.
        said = self._said + self.link.take_stderr()
        if not (frame or facts.over):
            self._said = said if _TROUBLE.search(said) else ""
            return Played(None, facts)
        notes = self._notes + tuple(
            Cheat(name, 0).refusal for name in (facts.signals.unset if facts.signals else ())
        )
        self._said, self._notes = "", ()
        printed = _OUR_FRAME.sub("", said) if facts.over or _TROUBLE.search(said) else ""
        if printed or notes:
            facts = replace(facts, printed=printed, notes=notes)
        line = last_error(facts) if printed else ""
        if doubt := next((why for error, why in _OUR_DOING.items() if error.search(line)), None):
            facts = doubted(facts, line, doubt)
        elif printed and self.senses.excuse:
            facts = self.senses.excuse(facts, is_first)
        return Played(frame, facts, own_seconds=own_seconds)

    def saved(self) -> object:
        return self._screen, self.senses.reader.saved() if self.senses.reader else None

    def put_back(self, saved: Any) -> bool:
        self._screen, read = saved
        if self.senses.reader:
            self.senses.reader.put_back(read)
        return True

    def screenshot(self) -> bytes | None:
        with suppress(Ended, Late):
            if not self._has_stopped and (image := image_of(self.link.call("screenshot", {}, self._seconds))):
                image.save(png := io.BytesIO(), "PNG", compress_level=1)
                return png.getvalue()
        return None

    def freeze(self) -> None:
        """It only moves by the time that it is given."""

    def close(self) -> None:
        try:
            self.link.end_episode()
        finally:
            self.keeper.page.close()
