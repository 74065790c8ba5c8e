"""One life of a Godot game."""

import base64
import re
import time
from contextlib import suppress
from copy import copy
from dataclasses import replace
from typing import Any, NamedTuple

from playtroupe.drivers.contract import Patience
from playtroupe.drivers.godot.errors import ErrorReader, freeze
from playtroupe.drivers.godot.inputs import FRAME_RATE, Press, Step, joined, step_for
from playtroupe.drivers.godot.link import Link
from playtroupe.drivers.godot.probing import Probing
from playtroupe.drivers.godot.sight import Report, Sight
from playtroupe.drivers.piped import Ended, Late
from playtroupe.model.actions import Action, Resize, typed_by
from playtroupe.model.config import Launch
from playtroupe.model.errors import LaunchError, ToolFault
from playtroupe.model.observation import Activity, Complaint, Exit, Observation
from playtroupe.model.symptoms import Kind
from playtroupe.model.text import last_lines

_BOOT = Step(6, [])
_FALL_SECONDS, _LONGEST_COMPARED = 10, 64
_WATCH_A_FALL = Step(FRAME_RATE // 2, [])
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


class _Way(NamedTuple):
    steps: tuple[Step, ...]
    seen: Observation
    sight: Sight
    errors: ErrorReader
    held: dict[str, Press]
    fall_is_judged: bool


class GodotEpisode:
    def __init__(
        self,
        link: Link,
        launch: Launch,
        patience: Patience,
        sight: Sight,
        errors: ErrorReader,
        endless: set[str],
        probing: Probing | None,
    ) -> None:
        """`endless` gathers the threads that are not worth waiting for."""
        self._link, self._launch, self._sight, self._errors = link, launch, sight, errors
        self._endless, self._probing = endless, probing
        self._held: dict[str, Press] = {}
        self._steps: list[Step] = []
        self.draws = True
        self._seconds = patience.step or launch.timeouts.hang
        self._startup_seconds = patience.startup or launch.timeouts.startup
        self._latest = sight.blank()
        self._fall_is_judged = False
        self.frames = 0
        """How many the game has been granted."""

    def begin(self, hello: dict[str, Any]) -> None:
        try:
            self._link.call("hello", hello, self._startup_seconds)
        except Late:
            raise LaunchError(
                f"Godot did not load the project within {self._startup_seconds:g} s.",
                "Raise timeouts.startup.",
            ) from None
        except Ended:
            said = last_lines(self._link.take_stderr(), 6) or f"It went over the {self._link.limit} limit."
            raise LaunchError(
                f"Godot ended before any of the game had run:\n{said}",
                "Check that this engine runs the project from the command line.",
            ) from None
        self._advance(_BOOT, self._startup_seconds)
        self._steps.clear()

    def observe(self) -> Observation:
        return self._latest

    def act(self, action: Action) -> Observation:
        if self._latest.over:
            raise ToolFault("An action was sent to a game that has ended.")
        if isinstance(action, Resize):
            self._sight.size = action.size
        step = step_for(action, self._latest, self._sight.presses, self._launch.step_ms, self._held)
        return self._advance(step, self._seconds, typed_by(action))

    def way_here(self) -> object:
        sight, errors = copy(self._sight), copy(self._errors)
        return _Way(tuple(self._steps), self._latest, sight, errors, dict(self._held), self._fall_is_judged)

    def hurry(self, way: _Way) -> bool:
        seen = self._latest
        try:
            for step in joined(way.steps):
                seen = self._observation(self._grant(step, self._seconds))
        except (Ended, Late):
            return False
        self._link.take_stderr()  # It has been heard before.
        self._steps, self._held, self._fall_is_judged = list(way.steps), dict(way.held), way.fall_is_judged
        self._latest, self._sight, self._errors = way.seen, copy(way.sight), copy(way.errors)
        return (seen.look, seen.state, seen.controls) == (way.seen.look, way.seen.state, way.seen.controls)

    def _grant(self, step: Step, seconds: float, typed: str = "") -> Report:
        self.frames += step.frames
        self._steps.append(step)
        params = step._asdict() | {"typed": typed[:_LONGEST_COMPARED], "draw": self.draws}
        report: Report = self._link.call("step", params, seconds)
        if self._probing and self._probing.state:
            signals = report["signals"]
            row, said = self._probing.state.sifted(signals["state"], self._link.take_stderr())
            signals["variables"].insert(0, row)
            self._link.put_back_stderr(said)
        self._sight.read_controls(report)
        self._endless.update(report["endless"])
        return report

    def _observation(self, report: Report) -> Observation:
        seen = self._sight.observation(report)
        return (
            replace(seen, signals=self._probing.reader.relayed(report["signals"])) if self._probing else seen
        )

    def _follow_fall(self, report: Report) -> tuple[Report, tuple[Complaint, ...]]:
        """A step has not settled while the player drops below everything. The game gets time to notice."""
        self._fall_is_judged &= _is_falling_out(report)
        if self._fall_is_judged:
            return report, ()
        wording = _wording(report)
        for _ in range(_FALL_SECONDS * FRAME_RATE // _WATCH_A_FALL.frames):
            if _is_falling_out(report) and _wording(report) == wording:
                report = _after(report, self._grant(_WATCH_A_FALL, self._seconds))
        self._fall_is_judged = _is_falling_out(report)
        if not self._fall_is_judged or _wording(report) != wording:
            return report, ()
        doubt = "The screen's words suggest that the game expects it." * any(
            map(_MEANT_TO_FALL.search, wording)
        )
        trace = f"{report['player']['node']} fell below all ground, and was still falling {_FALL_SECONDS} s later."
        return report, (
            Complaint(Kind.OUT_OF_WORLD, "The player falls out of the world", report["scene"], trace, doubt),
        )

    def _advance(self, step: Step, seconds: float, typed: str = "") -> Observation:
        began, link = time.monotonic(), self._link
        try:
            report, falls = self._follow_fall(self._grant(step, seconds, typed))
            seen = self._observation(report)
            if falls:  # Each further step would be one more new place, and none worth seeing.
                seen = replace(seen, errors=seen.errors + falls, activity=Activity.EXITED, exit=Exit(code=0))
        except Late:
            seen = self._stopped(
                activity=Activity.BUSY, input_unread=True, errors=(freeze(link.last_words()),)
            )
        except Ended:
            activity = Activity.OVER_LIMIT if link.limit else Activity.EXITED
            seen = self._stopped(activity=activity, exit=link.exit, limit=link.limit)
        if said := link.take_stderr():
            seen = self._errors.with_errors(seen, said)
            if self._probing and seen.signals:
                frames = filter(None, (self._probing.frame_at(each.site) for each in seen.errors))
                seen = replace(seen, signals=seen.signals._replace(failures=tuple(frames)))
        self._latest = replace(seen, seconds=time.monotonic() - began)
        return self._latest

    def _stopped(self, errors: tuple[Complaint, ...] = (), **how: Any) -> Observation:
        return replace(
            self._latest, printed="", errors=errors, notes=(), controls=(), milestones=(), signals=None, **how
        )

    def screenshot(self) -> bytes | None:
        if self._latest.over or not self._sight.rendered:
            return None
        with suppress(Ended, Late):
            return base64.b64decode(self._link.call("screenshot", {}, self._startup_seconds))
        raise ToolFault(
            "The engine was lost while it took a screenshot.", "Run again, or set render = false."
        )

    def freeze(self) -> None:
        """It only moves by the frames that it is granted."""

    def clock_gap(self) -> str | None:
        return None

    def close(self) -> None:
        self._link.close()
