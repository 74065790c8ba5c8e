"""The driver's handle on its keeper."""

import os
import secrets
import subprocess
import tempfile
from pathlib import Path
from typing import Any, NamedTuple

from playtroupe.drivers.process import wire
from playtroupe.drivers.process.helpers import start_helper
from playtroupe.model.errors import LaunchError, ToolFault


class Launched(NamedTuple):
    pid: int
    master: int
    slave: int
    pipes: tuple[int, int] | None = None
    """To its stdin and from its stdout, if they were asked for."""


class Launcher:
    def __init__(self, portable: bool, keeper: str = "playtroupe.drivers.process.keeper") -> None:
        self._process, self.link = start_helper(keeper, lean=True)
        self.pid = self._process.pid
        """The process that all of a game's descend from."""
        self.scratch = Path(tempfile.gettempdir()).resolve() / f"playtroupe-{secrets.token_hex(6)}"
        self._survivors: int | None = 0
        self._send("begin", str(self.scratch), portable)
        self.receive()

    def _lost(self) -> ToolFault:
        self._survivors = None
        return ToolFault(
            "Playtroupe's launcher process ended unexpectedly.",
            f"Check that {self.scratch.parent} is writable and has room, then run again.",
        )

    def _send(self, *message: Any) -> None:
        try:
            wire.send(self.link, message)
        except OSError:
            raise self._lost() from None

    def receive(self) -> tuple[tuple[Any, ...], list[int]]:
        try:
            return wire.receive(self.link)
        except (EOFError, OSError):
            raise self._lost() from None

    def launch(self, order: dict[str, Any]) -> Launched:
        self._send("launch", order)
        message, files = self.receive()
        if message[0] == "failed":
            raise LaunchError(
                f"{order['argv'][0]} could not be started: {message[1]}",
                "Check that it is a program for this machine, or a script whose #! line names one.",
            )
        os.set_blocking(files[0], False)
        return Launched(message[1], files[0], files[1], (files[2], files[3]) if files[2:] else None)

    def watch(self, playing: int, parked: frozenset[int]) -> None:
        """From now on the limits are held against this copy of the game, or against none if it is 0."""
        self._send("watch", playing, parked)

    def end_episode(self) -> None:
        """Returns once every process is gone."""
        self._send("end")
        while (message := self.receive()[0])[0] != "ended":
            pass
        if self._survivors is not None:
            self._survivors += message[1]

    def close(self) -> int | None:
        self.link.close()
        try:
            self._process.wait(timeout=60)
        except subprocess.TimeoutExpired:
            return None
        return self._survivors
