"""Runs the parts of a plan, each for a limited time, and says what came of them as plain data."""

import ast
import math
import random
import signal
import traceback
from collections.abc import Callable
from types import FrameType
from typing import Any, NoReturn

from playtroupe.plan import KIND
from playtroupe.plan.checks import BREAK, REACH, Broken, Probe, Rewriter, failures
from playtroupe.plan.game import Game, Stuck
from playtroupe.plan.steps import Step, Unreadable

SECONDS = 3
_LONGEST_TEXT = 200
Reply = dict[str, Any]
Parts = dict[str, Callable[[Any], Any]]


class OutOfTime(BaseException):
    pass


class Abandoned(BaseException):
    """The bots have left the play that a script was in."""


def _time_is_up(number: int, frame: FrameType | None) -> NoReturn:
    raise OutOfTime


def set_timer(seconds: float = SECONDS) -> None:
    signal.setitimer(signal.ITIMER_REAL, seconds)


def _cell_or_rank(value: object) -> float | str | None:
    if isinstance(value, int | float) and not isinstance(value, bool):
        return max(-1e15, min(1e15, value)) if math.isfinite(value) else None
    if isinstance(value, set | frozenset):
        value = sorted(value, key=repr)
    return None if value is None else repr(value)[:_LONGEST_TEXT]


class Runtime:
    def __init__(self, name: str, text: str) -> None:
        rewriter = Rewriter()
        self._name = name
        self._code = compile(ast.fix_missing_locations(rewriter.visit(ast.parse(text, name))), name, "exec")
        self.probes = rewriter.probes
        self._whole: dict[str, int] = {}
        """By rule: the probe that stands for what it returns or raises by itself."""
        self._checks = {number for number, probe in enumerate(self.probes) if probe.check}
        self._reached: list[int] = []
        self._given_up: set[str] = set()
        signal.signal(signal.SIGALRM, _time_is_up)

    def parts(self) -> Parts:
        """With fresh globals, so that no play sees what another left in them."""
        space: dict[str, Any] = {"__name__": "playtroupe_plan", REACH: self._reached.append, BREAK: Broken}
        set_timer()
        exec(self._code, space)
        parts = {name: each for name, each in space.items() if callable(each) and hasattr(each, KIND)}
        for name, each in parts.items():
            if name not in self._whole:
                self._whole[name] = len(self.probes)
                self._checks.add(len(self.probes))
                self.probes.append(Probe(name, each.__code__.co_firstlineno, f"{name} holds"))
        return parts

    def line_of(self, error: BaseException) -> int:
        lines = [
            line
            for frame, line in traceback.walk_tb(error.__traceback__)
            if frame.f_code.co_filename == self._name
        ]
        return lines[-1] if lines else 0

    def fault(self, error: BaseException) -> tuple[int, str]:
        if isinstance(error, OutOfTime):
            return self.line_of(error), f"it ran for over {SECONDS} s"
        if isinstance(error, MemoryError):
            return self.line_of(error), "it ran out of memory"
        return self.line_of(error), f"{type(error).__name__}: {error}"[:_LONGEST_TEXT]

    def _failures(self, name: str, error: AssertionError) -> list[list[Any]]:
        if not isinstance(error, Broken):
            self._reached.append(self._whole[name])
            error = Broken(self._whole[name], str(error))
        found = failures(error, self.probes[error.probe])
        return [[name, error.probe, error.message[:_LONGEST_TEXT], *each] for each in found]

    def _apply(self, name: str, part: Callable[[Step], Any], step: Step, reply: Reply) -> None:
        kind, before = getattr(part, KIND), len(self._reached)
        if kind == "goal":
            if part(step):
                reply.setdefault("goals", []).append(name)
        elif kind == "progress":
            if (value := _cell_or_rank(part(step))) is not None:
                reply.setdefault("progress", []).append((name, value))
        elif kind == "rule":
            try:
                if (answer := part(step)) is False:
                    raise AssertionError
                if answer is True:
                    self._reached.append(self._whole[name])
            except AssertionError as error:
                reply.setdefault("failures", []).extend(self._failures(name, error))
            finally:
                if len(self._reached) > before and not self._checks.isdisjoint(self._reached[before:]):
                    reply.setdefault("applied", []).append(name)

    def judge(self, parts: Parts, step: Step) -> Reply:
        reply: Reply = {}
        self._reached.clear()
        set_timer()
        for name, part in parts.items():
            try:
                if name not in self._given_up:
                    self._apply(name, part, step, reply)
                    step.pack_notes()
            except Unreadable as missing:
                reply.setdefault("unread", []).append((name, str(missing)))
            except BaseException as error:
                reply.setdefault("faults", []).append((name, *self.fault(error)))
                if isinstance(error, OutOfTime | MemoryError):
                    self._given_up.add(name)
                    set_timer()
        return reply | self.take_reached()

    def take_reached(self) -> Reply:
        reached = list(dict.fromkeys(self._reached))
        self._reached.clear()
        return {"reached": reached} if reached else {}

    def run_script(self, name: str, script: Callable[[Game], Any], game: Game, seed: int) -> Reply:
        """It returns when the script has ended, in one way or another."""
        reply: Reply = {}
        self._reached.clear()
        random.seed(seed + game.step.number)
        set_timer()
        try:
            script(game)
        except Abandoned:
            return {}
        except AssertionError as error:
            reply["failures"] = self._failures(name, error)
        except Stuck as error:
            reply["stopped"] = self.line_of(error), str(error)[:_LONGEST_TEXT]
        except Unreadable as missing:
            reply["stopped"] = self.line_of(missing), f"{missing} could not be read"
        except BaseException as error:
            reply["faults"] = [(name, *self.fault(error))]
        return reply | self.take_reached()
