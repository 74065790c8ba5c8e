"""A program in the sandbox whose standard input and output are pipes to us. It gets the keeper's cleanup."""

import os
import select
import time
from collections.abc import Callable
from contextlib import suppress

from playtroupe.drivers.process import syscalls
from playtroupe.drivers.process.launcher import Launched, Launcher
from playtroupe.drivers.sandbox.isolation import Staging
from playtroupe.drivers.sandbox.lasting import LastingFiles
from playtroupe.drivers.sandbox.staging import staging_for
from playtroupe.model.errors import Interrupted
from playtroupe.model.game import Game
from playtroupe.model.observation import Exit

_POLL_SECONDS = 0.05
_MOST_STDERR_BYTES = 1 << 16


class Ended(Exception):
    """The program has gone. `exit` or `limit` says how."""


class Late(Exception):
    pass


class Oversized(Exception):
    pass


class Pipe:
    """One life of the program."""

    def __init__(
        self,
        launcher: Launcher,
        launched: Launched,
        exit_of: Callable[[int], Exit],
        should_stop: Callable[[], bool],
    ) -> None:
        assert launched.pipes is not None
        self._launcher, self._exit_of, self._should_stop = launcher, exit_of, should_stop
        self._terminal, (self._input, self._output) = launched.master, launched.pipes
        self._files = [launched.master, launched.slave, *launched.pipes]
        for file in launched.pipes:
            os.set_blocking(file, False)
        self._unsent, self._received, self._stderr = b"", bytearray(), b""
        self._output_is_open = True
        self.exit: Exit | None = None
        self.limit: str | None = None

    def send(self, data: bytes) -> None:
        """It goes out while the answer is awaited, so a program that never reads cannot block us."""
        self._unsent += data

    def read_line(self, seconds: float, most_bytes: int) -> bytes:
        """Raises Ended, Late, Oversized or Interrupted."""
        deadline, searched = time.monotonic() + seconds, 0
        while (end := self._received.find(b"\n", searched)) < 0 and len(self._received) <= most_bytes:
            searched, ended = len(self._received), self.exit or self.limit
            self._pump(0 if ended else max(0, min(seconds, _POLL_SECONDS)))
            if len(self._received) > searched:
                continue
            if ended:
                raise Ended
            if self._should_stop():
                raise Interrupted
            if time.monotonic() > deadline:
                raise Late
        if not 0 <= end <= most_bytes:
            raise Oversized
        line = bytes(self._received[:end])
        del self._received[: end + 1]
        return line

    def take_stderr(self) -> str:
        """What it has written there since this was last called. Long output keeps its end."""
        self._read_stderr()
        text, self._stderr = self._stderr.decode(errors="replace"), b""
        return text

    def _read_stderr(self) -> None:
        with suppress(OSError):
            for _ in range(64):
                self._stderr = (self._stderr + os.read(self._terminal, 65536))[-_MOST_STDERR_BYTES:]

    def _pump(self, seconds: float) -> None:
        if self._unsent:
            try:
                self._unsent = self._unsent[os.write(self._input, self._unsent) :]
            except BlockingIOError:
                pass
            except OSError:
                self._unsent = b""
        keeper = self._launcher.link.fileno()
        sources = [keeper, self._terminal, *[self._output] * self._output_is_open]
        ready = select.select(sources, [self._input] * bool(self._unsent), [], seconds)[0]
        if self._terminal in ready:
            self._read_stderr()
        if self._output in ready:
            self._received += (data := os.read(self._output, 1 << 18))
            self._output_is_open = bool(data)
        if keeper in ready:
            self._hear(*self._launcher.receive()[0])

    def _hear(self, event: str, detail: int | str) -> None:
        if isinstance(detail, str):
            self.limit = detail
        elif event == "exited":
            self.exit = self._exit_of(detail)

    def close(self) -> None:
        """Returns once every process is gone."""
        if files := self._files:
            self._files = []
            try:
                self._launcher.end_episode()
            finally:
                for file in files:
                    os.close(file)


def start_piped(
    launcher: Launcher,
    order: dict[str, object],
    exit_of: Callable[[int], Exit],
    should_stop: Callable[[], bool],
    parks: bool,
) -> Pipe:
    """A program that `parks` keeps copies of itself, which do not count towards its limits."""
    launched = launcher.launch(order | {"dimensions": (50, 500), "piped": True, "parks": parks})
    return Pipe(launcher, launched, exit_of, should_stop)


class PipedProgram:
    """Runs the game's `command` in its folder, as the terminal driver would: what it writes is thrown away."""

    def __init__(
        self, game: Game, should_stop: Callable[[], bool], *, needs_trust: bool = True, in_place: bool = False
    ) -> None:
        """With `in_place`, writes to the folder are kept. That is only for a folder of our own."""
        self._game, self._should_stop = game, should_stop
        portable = not syscalls.can_be_watched()
        self.staging = staging = staging_for(
            game, should_stop, portable=portable, needs_trust=needs_trust, in_place=in_place
        )
        self._launcher, self.lasting = staging.launcher, LastingFiles(game, staging)
        self.sandbox, self.caveats = staging.isolation.description, staging.caveats

    def start(
        self, arguments: list[str], env: dict[str, str], staging: Staging | None = None, parks: bool = False
    ) -> Pipe:
        staging = staging or self.staging
        order = staging.order(self._game.config.limits, arguments, env, None)
        return start_piped(self._launcher, order, staging.isolation.exit, self._should_stop, parks)

    def close(self) -> int | None:
        """How many processes outlived their episodes."""
        return self._launcher.close()
