"""A running engine as the back end of a window."""

import base64
import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from copy import copy
from dataclasses import replace
from functools import partial
from typing import Any

from playtroupe.drivers.contract import Patience
from playtroupe.drivers.godot.errors import ErrorReader, freeze
from playtroupe.drivers.godot.inputs import FRAME_RATE, Grant, grant_for, joined
from playtroupe.drivers.godot.probing import Probing
from playtroupe.drivers.godot.sight import Report, Sight
from playtroupe.drivers.piped import Ended, Late
from playtroupe.drivers.relayed.link import Link
from playtroupe.drivers.window.episode import Played
from playtroupe.drivers.window.events import FRAME_MS, Step, Timing
from playtroupe.model.actions import LOAD
from playtroupe.model.config import Launch
from playtroupe.model.errors import LaunchError, ToolFault
from playtroupe.model.observation import Activity, Complaint, Exit, Observation
from playtroupe.model.symptoms import Kind
from playtroupe.model.text import last_lines

_BOOT = Grant(6, [])
_FALL_SECONDS, _LONGEST_COMPARED = 10, 64
_WATCH_A_FALL = Grant(FRAME_RATE // 2, [])
_MEANT_TO_FALL = re.compile(
    r"game ?over|\b(?:died|dead|lose|lost|fell|retry|respawn|again|restart|reset)", re.I
)


def _wording(report: Report) -> list[str]:
    return [re.sub(r"\d+", "", text) for text, *_ in report["texts"]]


def _is_falling_out(report: Report) -> bool:
    return bool(report.get("player", {}).get("falling_out"))


def _after(earlier: Report, later: Report) -> Report:
    """The later one, with what only the earlier has reported."""
    later["entered"] += earlier["entered"]
    for part in ("counts", "log") if "signals" in later else ():
        later["signals"][part] += earlier["signals"][part]
    return later


def _typed_in(step: Step) -> str:
    names = (each.name for each in step.events if each.kind == "text" or len(each.name) == 1)
    return next(names, "")[:_LONGEST_COMPARED]


class GodotWindow:
    timing = Timing(tap_ms=3 * FRAME_MS, hover_ms=FRAME_MS, moves_in_a_drag=6)

    def __init__(
        self,
        link: Link,
        launch: Launch,
        patience: Patience,
        sight: Sight,
        errors: ErrorReader,
        endless: set[str],
        probing: Probing | None,
        is_rendered: bool,
    ) -> None:
        """`endless` gathers the threads that are not worth waiting for."""
        self.link, self._sight, self._errors, self._is_rendered = link, sight, errors, is_rendered
        self._endless, self.probing = endless, probing
        self._seconds = patience.step or launch.timeouts.hang
        self._startup_seconds = patience.startup or launch.timeouts.startup
        self._granted: list[Grant] = []
        self._fall_is_judged = self._has_stopped = False
        self.frames = 0
        """How many the game has been granted."""

    def begin(self, hello: dict[str, Any]) -> Played:
        try:
            self.link.call("hello", hello, self._startup_seconds)
        except Late:
            raise LaunchError(
                f"Godot did not load the project within {self._startup_seconds:g} s.",
                "Raise timeouts.startup.",
            ) from None
        except Ended:
            said = last_lines(self.link.take_stderr(), 6) or f"It went over the {self.link.limit} limit."
            raise LaunchError(
                f"Godot ended before any of the game had run:\n{said}",
                "Check that this engine runs the project from the command line.",
            ) from None
        return self._watch(partial(self._grant, _BOOT, seconds=self._startup_seconds))

    def advance(self, step: Step, looks: bool, draws: bool) -> Played:
        self._errors.loading = next(
            (str(each.value) for each in step.events if each[:2] == ("cheat", LOAD)), ""
        )
        return self._watch(partial(self._grant, grant_for(step), looks, draws, _typed_in(step)))

    def look(self) -> Played:
        return self._watch(lambda: self._read(self.link.call("observe", {}, self._seconds)))

    def replay(self, records: Sequence[Sequence[Grant]]) -> Played:
        def play() -> Report:
            for grant in joined(grant for record in records for grant in record):
                self._grant(grant, looks=False, draws=False)
            self.link.take_stderr()  # It has been heard before.
            return self._read(self.link.call("observe", {}, self._seconds))

        self._fall_is_judged = True
        return self._watch(play)

    def _grant(
        self, grant: Grant, looks: bool = True, draws: bool = True, typed: str = "", seconds: float = 0
    ) -> Report:
        self.frames += grant.frames
        self._granted.append(grant)
        params = grant._asdict() | {"typed": typed, "draw": draws, "look": looks}
        report: Report = self.link.call("step", params, seconds or self._seconds)
        return self._read(report) if looks else report

    def _read(self, report: Report) -> Report:
        if self.probing and self.probing.state:
            signals = report["signals"]
            row, said = self.probing.state.sifted(signals["state"], self.link.take_stderr())
            signals["variables"].insert(0, row)
            self.link.put_back_stderr(said)
        self._sight.read_controls(report)
        self._endless.update(report["endless"])
        return report

    def _follow_fall(self, report: Report) -> tuple[Report, tuple[Complaint, ...]]:
        """A step has not settled while the player drops below everything. The game gets time to notice."""
        self._fall_is_judged &= _is_falling_out(report)
        if self._fall_is_judged or not _is_falling_out(report):
            return report, ()
        wording = _wording(report)
        for _ in range(_FALL_SECONDS * FRAME_RATE // _WATCH_A_FALL.frames):
            if _is_falling_out(report) and _wording(report) == wording:
                report = _after(report, self._grant(_WATCH_A_FALL))
        self._fall_is_judged = _is_falling_out(report)
        if not self._fall_is_judged or _wording(report) != wording:
            return report, ()
        is_expected = any(map(_MEANT_TO_FALL.search, wording))
        doubt = "The screen's words suggest that the game expects it." if is_expected else ""
        trace = f"{report['player']['node']} fell below all ground, and was still falling {_FALL_SECONDS} s later."
        return report, (
            Complaint(Kind.OUT_OF_WORLD, "The player falls out of the world", report["scene"], trace, doubt),
        )

    def _seen_in(self, report: Report) -> Played:
        if "texts" not in report:
            return Played(None, Observation(""))
        report, falls = self._follow_fall(report)
        facts = self._sight.facts(report)
        if self.probing:
            facts = replace(facts, signals=self.probing.reader.relayed(report["signals"]))
        if falls:  # Each further step would be one more new place, and none worth seeing.
            facts = replace(facts, errors=facts.errors + falls, activity=Activity.EXITED, exit=Exit(code=0))
        return Played(self._sight.frame(report), facts)

    def _watch(self, work: Callable[[], Report]) -> Played:
        link, self._granted, frame = self.link, [], None
        try:
            frame, facts, *_ = self._seen_in(work())
        except Late:
            errors = (freeze(link.last_words()),)
            facts = Observation("", activity=Activity.BUSY, input_unread=True, errors=errors)
        except Ended:
            activity = Activity.OVER_LIMIT if link.limit else Activity.EXITED
            facts = Observation("", activity=activity, exit=link.exit, limit=link.limit)
        if said := link.take_stderr():
            facts = self._errors.with_errors(facts, said)
            if self.probing and facts.signals:
                frames = filter(None, (self.probing.frame_at(each.site) for each in facts.errors))
                facts = replace(facts, signals=facts.signals._replace(failures=tuple(frames)))
        self._has_stopped = facts.over
        return Played(frame, facts, self._granted)

    def saved(self) -> object:
        read = self.probing.reader.saved() if self.probing else None
        return copy(self._sight), copy(self._errors), self._fall_is_judged, read

    def put_back(self, saved: Any) -> bool:
        sight, errors, self._fall_is_judged, read = saved
        self._sight, self._errors = copy(sight), copy(errors)
        if self.probing:
            self.probing.reader.put_back(read)
        return True

    def screenshot(self) -> bytes | None:
        if self._has_stopped or not self._is_rendered:
            return None
        with suppress(Ended, Late):
            return base64.b64decode(self.link.call("screenshot", {}, self._startup_seconds))
        raise ToolFault(
            "The engine was lost while it took a screenshot.", "Run again, or set render = false."
        )

    def freeze(self) -> None:
        """It only moves by the frames that it is granted."""

    def close(self) -> None:
        self.link.end_episode()
