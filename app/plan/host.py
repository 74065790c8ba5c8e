"""The process that runs a plan. Each request is a line of JSON, and gets one in reply.

Play forks at every snapshot, so the steps form a tree. The other side names each by a number, and says which it has
let go of. A script waits for the game by serving requests from inside its own call.
"""

import json
import os
import resource
import sys
from pathlib import Path
from types import ModuleType
from typing import Any

if __name__ == "__main__":  # Nothing else of the package is in the sandbox.
    sys.modules["playtroupe"] = ModuleType("playtroupe")
    sys.modules["playtroupe"].__path__ = [str(Path(__file__).parents[1])]

from playtroupe.plan import KIND
from playtroupe.plan.game import Game, Stuck
from playtroupe.plan.runtime import Abandoned, Parts, Reply, Runtime, set_timer
from playtroupe.plan.steps import Step

MEMORY_MB = 1024
_encode = json.JSONEncoder(separators=(",", ":"), check_circular=False).encode


class Host:
    def __init__(self) -> None:
        # What a plan prints goes to stderr, and what it reads is empty.
        self._requests, self._replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
        os.dup2(2, 1)
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        self._steps: dict[int, tuple[Step, Parts]] = {}

    def _exchange(self, reply: Reply | None) -> list[Any]:
        set_timer(0)
        if reply is not None:
            self._replies.write(f"{_encode(reply)}\n".encode())
            self._replies.flush()
        if not (line := self._requests.readline()):
            os._exit(0)
        request: list[Any] = json.loads(line)
        return request

    def _load(self, name: str, text: str, names: list[str]) -> Reply:
        self._names, self._keeps_history = names, "history" in text
        try:
            self._runtime = Runtime(name, text)
        except SyntaxError as error:
            return {"faults": [("", error.lineno or 0, error.msg)]}
        try:
            parts = self._runtime.parts()
        except BaseException as error:
            return {"faults": [("", *self._runtime.fault(error))]}
        return {
            "parts": [(name, getattr(each, KIND)) for name, each in parts.items()],
            "probes": self._runtime.probes,
        }

    def _step(self, number: int, earlier: int | None, released: list[int], facts: list[Any]) -> Reply:
        parent, parts = (None, self._runtime.parts()) if earlier is None else self._steps[earlier]
        for each in released:
            self._steps.pop(each, None)
        step = Step(parent, facts, self._names)
        if not self._keeps_history:
            step.parent = None
        self._steps[number] = step, parts
        return self._runtime.judge(parts, step)

    def _play(self, how: str, what: object) -> tuple[Step, list[str]]:
        word, *details = self._serve(
            {"wants": (how, json.loads(_encode(what)))} | self._runtime.take_reached()
        )
        set_timer()
        if word == "played":
            return self._steps[details[0]][0], details[1]
        if word == "stuck":
            raise Stuck(details[0])
        raise ValueError(details[0]) if word == "invalid" else Abandoned

    def _script(self, name: str, number: int, options: list[str], seed: int) -> Reply:
        step, parts = self._steps[number]
        return self._runtime.run_script(name, parts[name], Game(step, options, self._play), seed)

    def _serve(self, reply: Reply | None) -> list[Any]:
        """Until a request comes that is for the script which is waiting."""
        while True:
            match request := self._exchange(reply):
                case ["step", *details]:
                    reply = self._step(*details)
                case ["script", *details]:
                    reply = self._script(*details)
                case ["load", *details]:
                    reply = self._load(*details)
                case _:
                    return request

    def run(self) -> None:
        self._serve(None)


if __name__ == "__main__":
    if sys.platform == "linux":
        resource.setrlimit(resource.RLIMIT_AS, (MEMORY_MB << 20, MEMORY_MB << 20))
    Host().run()
