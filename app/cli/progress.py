"""The progress line of `run`, on stderr. In a log it prints only what is new."""

import shutil
import sys
import threading
import time
from contextlib import suppress
from types import TracebackType
from typing import Self

from playtroupe.model.results.coverage import share
from playtroupe.model.results.events import (
    Acted,
    Awaited,
    Consulted,
    CoverageChanged,
    Event,
    FindingChanged,
    Noted,
    Phase,
    PhaseBegan,
    PlannerActed,
    PlayerChanged,
    PlayerState,
    Progressed,
    RouteFound,
    Sampled,
    Shrinking,
)
from playtroupe.model.results.findings import Stats, Status
from playtroupe.model.results.money import dollars
from playtroupe.model.secrets import redacted, secrets_of
from playtroupe.model.text import counted, harmless

_SECONDS_BETWEEN_LOG_LINES, _SECONDS_BETWEEN_PROOF_LINES = 10, 3
_SECONDS_OF_A_SLOW_START = 5


class Progress:
    def __init__(self, seconds: float) -> None:
        self._seconds = seconds
        self._live = sys.stderr.isatty()
        self._lock = threading.Lock()
        self._phase: Phase | None = Phase.CHECKING
        """None while the planner works."""
        self._stats = Stats()
        self._findings: dict[str, Status] = {}
        self._announced: set[str] = set()
        self._logged_at = 0.0
        self._spent: dict[str, float] = {}
        self._persona_steps = 0
        self._covered = self._shrinking = ""
        self._next_proof_line = 0.0
        self._sampled: Sampled | None = None
        self._awaited = ""
        self._slow_start: threading.Timer | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type | None, error: BaseException | None, trace: TracebackType | None) -> None:
        self._await("")
        self._write("")

    def _await(self, what: str) -> None:
        """A log only hears of a wait that is long."""
        if self._slow_start:
            self._slow_start.cancel()
        self._awaited = what
        if what and not self._live:
            self._slow_start = threading.Timer(
                _SECONDS_OF_A_SLOW_START, self._write, [f"Waiting for {what}…\n"]
            )
            self._slow_start.start()

    def _write(self, text: str) -> None:
        with suppress(OSError):  # A closed terminal must not end the job.
            sys.stderr.write(("\r\x1b[K" if self._live else "") + harmless(redacted(text, *secrets_of({}))))
            sys.stderr.flush()

    def _announce(self, text: str) -> None:
        if text not in self._announced:
            self._announced.add(text)
            self._write(f"{text}\n")

    def _status(self) -> str:
        if not self._phase:
            return f"Planning… {dollars(sum(self._spent.values()))} so far"
        stats = self._stats
        verified = sum(status is Status.VERIFIED for status in self._findings.values())
        found = f"{counted(len(self._findings), 'finding')} ({verified} verified)"
        if self._phase is Phase.PLAYING and not self._seconds and (sampled := self._sampled):
            return f"{sampled.doing}: {sampled.done:,} of {sampled.total:,} in {stats.play_seconds:.0f} s, {found}"
        if self._phase is Phase.PLAYING:
            rate = stats.actions / max(stats.play_seconds, 0.1)
            extent = self._covered or f"{stats.states:,} states"
            counts = f"{stats.actions:,} actions ({rate:,.0f}/s), {extent}, {found}"
            if self._spent.keys() - {"planner"}:
                counts += (
                    f", {counted(self._persona_steps, 'persona step')}, {dollars(sum(self._spent.values()))}"
                )
            return f"Playing {stats.play_seconds:.0f}/{self._seconds:g} s: {counts}"
        if self._phase is Phase.CHECKING:
            return f"Waiting for {self._awaited}…" if self._awaited else "Trying the game…"
        return f"Proving {found}…{self._shrinking}"

    def show(self, event: Event) -> None:
        with self._lock:
            match event:
                case Awaited(what):
                    self._await(what)
                case PhaseBegan(phase):
                    self._await("")
                    self._phase = phase
                    if phase is Phase.PROVING and self._findings and not self._live:
                        self._write(f"{self._status()}\n")
                case Shrinking(finding_id, actions):
                    self._shrinking = f" Shrinking {finding_id}: {counted(actions, 'action')}."
                    if (
                        not self._live
                        and self._phase is Phase.PROVING
                        and time.monotonic() > self._next_proof_line
                    ):
                        self._next_proof_line = time.monotonic() + _SECONDS_BETWEEN_PROOF_LINES
                        self._write(f"{self._status()}\n")
                case Progressed(stats):
                    self._stats = stats
                    if not self._live and stats.play_seconds - self._logged_at >= _SECONDS_BETWEEN_LOG_LINES:
                        self._logged_at = stats.play_seconds
                        self._write(f"{self._status()}\n")
                case Noted(text) if self._sampled:
                    self._announce(text)
                case Sampled():
                    self._sampled = event
                case FindingChanged(finding, replaces):
                    self._findings.pop(replaces or "", None)
                    if finding.id not in self._findings:  # Shrinking may change its title.
                        self._announce(f"Found {finding.symptom.kind}: {finding.symptom.title}")
                    self._findings[finding.id] = finding.status
                case Consulted(player, waiting, cost_usd):
                    self._spent[player] = cost_usd
                    if waiting not in ("", "thinking"):
                        self._write(f"{player}: {waiting}\n")
                case CoverageChanged(coverage):
                    self._covered = (
                        f"{share(coverage.covered, coverage.total)} of the {coverage.subject}"
                        if coverage
                        else ""
                    )
                case Acted(persona=True):
                    self._persona_steps += 1
                case PlayerChanged(player, PlayerState.FINISHED, detail) if detail:
                    self._announce(f"{player}: {detail.partition(':')[0]}")
                case PlannerActed(verb, text):
                    self._phase, self._logged_at = None, 0
                    self._write(f"The planner {verb}: {' '.join(text.split())}\n")
                case RouteFound(route):
                    self._announce(f"Reached {route.name}")
            if self._live:
                self._write(self._status()[: shutil.get_terminal_size().columns - 1])
