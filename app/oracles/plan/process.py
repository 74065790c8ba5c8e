"""Our side of the process that runs a plan. Nothing that it says is trusted."""

import itertools
import json
import os
import sys
import threading
import weakref
from pathlib import Path
from typing import Any, NamedTuple

from pydantic import BaseModel, ValidationError

from playtroupe import plan as plan_package
from playtroupe.drivers.piped import Ended, Late, Oversized, PipedProgram
from playtroupe.model.code.signals import PlanState
from playtroupe.model.config import Config, Launch, Limits
from playtroupe.model.errors import InputError, TrustRequired
from playtroupe.model.game import Game
from playtroupe.model.plan import Plan, plan_error
from playtroupe.oracles.reading import Reading
from playtroupe.perception.view import View
from playtroupe.plan.checks import Probe
from playtroupe.plan.host import MEMORY_MB

_SECONDS, _LONGEST_REPLY, _MOST_KNOWN = 30, 1 << 20, 2000
_encode = json.JSONEncoder(separators=(",", ":"), check_circular=False).encode


class Reply(BaseModel):
    applied: tuple[str, ...] = ()
    reached: tuple[int, ...] = ()
    failures: tuple[tuple[str, int, str, str, str, str], ...] = ()
    """The part, the probe, the message, the field that differs, what was expected and what was so."""
    goals: tuple[str, ...] = ()
    progress: tuple[tuple[str, float | str], ...] = ()
    unread: tuple[tuple[str, str], ...] = ()
    faults: tuple[tuple[str, int, str], ...] = ()
    wants: tuple[str, Any] | None = None
    stopped: tuple[int, str] | None = None
    parts: tuple[tuple[str, str], ...] = ()
    probes: tuple[Probe, ...] = ()


class Node:
    """Stands for a step that the process holds, for as long as anything here holds this."""

    __slots__ = ("_released", "number")

    def __init__(self, number: int, released: list[int]) -> None:
        self.number, self._released = number, released

    def __del__(self) -> None:
        self._released.append(self.number)


def _program(plan: Plan, launch: Launch) -> PipedProgram:
    """It sees our `plan` package and Python, and none of the project."""
    folder = Path(plan_package.__file__).resolve().parent
    config = Config(
        name=plan.name,
        command=(sys.executable, "-S", "-s", "-P", "-B", "host.py"),
        limits=Limits(memory_mb=MEMORY_MB + 64, processes=4, writes_mb=16),
    )
    is_ours = bool(launch.folder and launch.folder.is_relative_to(folder.parent))
    try:
        return PipedProgram(Game(config, folder, folder, trusted=launch.trusted or is_ours), lambda: False)
    except TrustRequired as error:
        raise TrustRequired(
            f"{plan.name} is Python code, and there is no sandbox to run it in.", error.next_step
        ) from None


class PlanProcess:
    def __init__(self, plan: Plan, launch: Launch) -> None:
        self.plan, self._numbers, self._released = plan, itertools.count(), list[int]()
        self._known: dict[bytes, Reply] = {}
        self.users: set[int] = set()
        program = _program(plan, launch)
        weakref.finalize(self, program.close)
        self._pipe = program.start([], {"PYTHONHASHSEED": "0"})
        weakref.finalize(self, self._pipe.close)
        self.is_alive = True
        loaded = self.ask("load", plan.name, plan.text, list(plan.state))
        for _, line, fault in loaded.faults:
            raise plan_error(plan.name, line, fault)
        for name, kind in set(loaded.parts) ^ {(part.name, part.kind) for part in plan.parts.values()}:
            place = plan.parts[name].line if name in plan.parts else None
            raise plan_error(
                plan.name, place, f"{name} must be defined once, at the top level, with @{kind} above it"
            )
        self.probes = loaded.probes

    def forget(self, user: int) -> None:
        self.users.discard(user)

    def _lost(self, what: str) -> InputError:
        self.is_alive = False
        self._pipe.close()
        return plan_error(self.plan.name, None, f"its process {what}")

    def ask(self, *request: object) -> Reply:
        if not self.is_alive:
            raise self._lost("has ended")
        self._pipe.send(f"{_encode(request)}\n".encode())
        try:
            line = self._pipe.read_line(_SECONDS, _LONGEST_REPLY)
            return self._known.get(line) or self._read(line)
        except Late:
            raise self._lost(f"gave no answer for {_SECONDS} s") from None
        except Ended:
            limit = self._pipe.limit
            raise self._lost(f"went over its limit on {limit}" if limit else "has ended") from None
        except (Oversized, ValidationError):
            raise self._lost("gave an answer that makes no sense") from None

    def _read(self, line: bytes) -> Reply:
        """Most steps get one of a few answers."""
        reply = Reply.model_validate_json(line)
        names = (
            *reply.applied,
            *reply.goals,
            *(each[0] for each in (*reply.failures, *reply.progress, *reply.unread)),
        )
        probes = (*reply.reached, *(each[1] for each in reply.failures))
        if not (
            all(each in self.plan.parts for each in names) and all(0 <= n < len(self.probes) for n in probes)
        ):
            raise self._lost("gave an answer that makes no sense")
        if len(self._known) > _MOST_KNOWN:
            self._known.clear()
        self._known[line] = reply
        return reply

    def step(self, parent: Node | None, facts: list[object]) -> tuple[Node, Reply]:
        node = Node(next(self._numbers), self._released)
        released = [self._released.pop() for _ in range(len(self._released))]
        return node, self.ask("step", node.number, parent and parent.number, released, facts)


class Moment(NamedTuple):
    """A step, with what the plan made of it."""

    process: PlanProcess
    node: Node
    number: int
    reading: Reading
    view: View
    """The one that has the question which stands."""
    state: PlanState
    reply: Reply


_running = weakref.WeakValueDictionary[object, PlanProcess]()


def process_for(plan: Plan, launch: Launch) -> PlanProcess:
    """One for each thread, as with a driver. It ends when the games that have asked for it are gone."""
    key = os.getpid(), threading.get_ident(), plan.name, plan.text
    process = _running.get(key)
    if process is None or not process.is_alive:
        process = _running[key] = PlanProcess(plan, launch)
    if id(launch) not in process.users:
        process.users.add(id(launch))
        weakref.finalize(launch, process.forget, id(launch))
    return process
