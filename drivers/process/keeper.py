"""The small, single-threaded process that launches games and outlives us just long enough to clean up.

Orphans become its children, so having no child left proves that an episode is gone. It also holds games
to their limits, whatever the driver is doing.
"""

import ctypes
import os
import resource
import select
import signal
import socket
import sys
import termios
import time
from contextlib import suppress
from typing import Any

from ptyprocess import PtyProcess

from playtroupe.drivers.process import lineage, wire
from playtroupe.drivers.process.writes import Writes

_PR_SET_PDEATHSIG, _PR_SET_CHILD_SUBREAPER, _PR_SET_NO_NEW_PRIVS = 1, 36, 38
_ADDR_NO_RANDOMIZE = 0x40000
_IUTF8 = 0x4000
_KEYBOARD_SIGNALS = (signal.SIGINT, signal.SIGQUIT, signal.SIGTSTP)
_LIMIT_CHECK_SECONDS, _SWEEP_SECONDS = 0.025, 1
_KILL_SECONDS = 10
_LINUX = sys.platform == "linux"

_libc = ctypes.CDLL(None)
_libc.ptsname.restype = ctypes.c_char_p


def _lower_limit(which: int, value: int) -> None:
    hard = resource.getrlimit(which)[1]
    value = value if hard == resource.RLIM_INFINITY else min(value, hard)
    resource.setrlimit(which, (value, value))


def _prepare_child(order: dict[str, Any], pipes: tuple[int, ...]) -> None:
    for number in (signal.SIGPIPE, signal.SIGXFSZ, signal.SIGHUP):
        signal.signal(number, signal.SIG_DFL)
    for number in _KEYBOARD_SIGNALS:
        signal.signal(number, signal.SIG_IGN if order["shield"] else signal.SIG_DFL)
    modes = termios.tcgetattr(0)
    # With flow control, Ctrl+S would stop the output and pass for a hang.
    modes[0] = (modes[0] | _IUTF8) & ~termios.IXON
    termios.tcsetattr(0, termios.TCSANOW, modes)
    for standard, pipe in enumerate(pipes):
        os.dup2(pipe, standard)
    _lower_limit(resource.RLIMIT_CORE, 1)  # 1, not 0, also keeps crash reporters away.
    if _LINUX:
        _libc.prctl(_PR_SET_PDEATHSIG, signal.SIGKILL, 0, 0, 0)
        # The kernel counts all of the user's threads. This only stops a fork bomb between two checks.
        running = int(lineage.read_proc("/proc/loadavg").partition(b"/")[2].partition(b" ")[0] or 10_000)
        _lower_limit(resource.RLIMIT_NPROC, running + 8 * order["processes"] + 1024)
        if order["instrumented"]:
            _libc.prctl(_PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0)  # A setgid game would ignore LD_PRELOAD.
            _libc.personality(_ADDR_NO_RANDOMIZE)


class Keeper:
    def __init__(self, link: socket.socket, scratch: str, portable: bool) -> None:
        self._link = link
        self._scratch = scratch
        self._portable = portable or not lineage.HAS_PROC
        self._leader: int | None = None
        self._order: dict[str, Any] | None = None
        self._writes = Writes([], [])
        self._playing: int | None = None
        """Once the game has been parked: the copy that plays, or 0 while none does."""
        self._parked: frozenset[int] = frozenset()
        self._next_sweep = 0.0
        if not self._portable:
            _libc.prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
        self._child_ended, alarm = os.pipe()
        os.set_blocking(alarm, False)
        signal.signal(signal.SIGCHLD, lambda *_: None)
        signal.set_wakeup_fd(alarm, warn_on_full_buffer=False)

    def run(self) -> None:
        next_check = 0.0
        while True:
            often = _SWEEP_SECONDS if self._playing == 0 else _LIMIT_CHECK_SECONDS
            timeout = max(0.0, next_check - time.monotonic()) if self._order else None
            ready = select.select([self._link.fileno(), self._child_ended], [], [], timeout)[0]
            if self._child_ended in ready:
                os.read(self._child_ended, 4096)
                self._reap()
            if self._link.fileno() in ready:
                message, _ = wire.receive(self._link)
                if message[0] == "launch":
                    self._launch(message[1])
                elif message[0] == "watch":
                    self._playing, self._parked = message[1:]
                else:
                    wire.send(self._link, ("ended", self.end_episode()))
                next_check = time.monotonic() + _LIMIT_CHECK_SECONDS
            elif self._order:
                next_check = time.monotonic() + often
                if limit := self._limit_passed(self._order):
                    wire.send(self._link, ("limit", limit))
                    self.end_episode()

    def _launch(self, order: dict[str, Any]) -> None:
        """A piped program keeps the terminal for its stderr alone."""
        pipes = (*os.pipe(), *os.pipe()) if order.get("piped") else ()
        try:
            self._spawn(order, theirs=pipes[::3], ours=pipes[1:3])
        finally:
            for pipe in pipes:
                os.close(pipe)

    def _spawn(self, order: dict[str, Any], theirs: tuple[int, ...], ours: tuple[int, ...]) -> None:
        try:
            process = PtyProcess.spawn(
                order["argv"],
                cwd=order["cwd"],
                env=order["env"] | ({lineage.MARK: self._scratch} if self._portable else {}),
                dimensions=order["dimensions"],
                preexec_fn=lambda: _prepare_child(order, theirs),
                pass_fds=theirs,
            )
        except Exception as error:
            wire.send(self._link, ("failed", str(error)))
            return
        self._leader, self._order = process.pid, order
        self._writes = Writes(order["mounts"], order["copies"])
        slave = os.open(_libc.ptsname(process.fd), os.O_RDWR | os.O_NOCTTY | os.O_NONBLOCK)
        wire.send(self._link, ("started", process.pid), (process.fd, slave, *ours))
        os.close(slave)
        # We reap it ourselves, and `close()` would sleep.
        process.fileobj.close()
        process.closed = True

    def _reap(self) -> bool:
        """Returns whether any child is left."""
        try:
            while (ended := os.waitpid(-1, os.WNOHANG))[0]:
                if ended[0] == self._leader:
                    self._leader = None
                    wire.send(self._link, ("exited", os.waitstatus_to_exitcode(ended[1])))
        except ChildProcessError:
            return False
        return True

    def _limit_passed(self, order: dict[str, Any]) -> str | None:
        if self._playing is not None:
            return self._limit_passed_by_a_copy(order)
        if self._portable:
            sizes = lineage.portable_descendants(os.getpid())
        else:
            sizes = {pid: lineage.resident_bytes(pid) for pid in lineage.descendants(os.getpid())}
        if order.get("parks"):
            sizes = {pid: size for pid, size in sizes.items() if not lineage.is_parked(pid)}
        # The sandbox's own processes come first, and still see this machine's mounts while they set it up.
        game = lineage.descendants(os.getpid()) if self._portable and order["mounts"] else list(sizes)
        if self._writes.total(next(iter(game[order["wrappers"] :]), None)) > order["writes"]:
            return "writes"
        return lineage.limit_passed(list(sizes.values()), order["processes"], order["memory"])

    def _limit_passed_by_a_copy(self, order: dict[str, Any]) -> str | None:
        """Walking past all the parked processes is slow, so strays are looked for only now and then."""
        playing = [self._playing, *lineage.descendants(self._playing)] if self._playing else []
        if time.monotonic() > self._next_sweep:
            self._next_sweep = time.monotonic() + _SWEEP_SECONDS
            playing = [
                pid
                for pid in lineage.descendants(os.getpid())[order["wrappers"] :]
                if pid not in self._parked
            ]
        if playing and self._writes.total(playing[0]) > order["writes"]:
            return "writes"
        sizes = list(map(lineage.resident_bytes, playing))
        return lineage.limit_passed(sizes, order["processes"], order["memory"])

    def end_episode(self) -> int:
        """Returns how many processes would not die."""
        self._leader = self._order = self._playing = None
        deadline = time.monotonic() + _KILL_SECONDS
        while True:
            if self._portable:
                left = list(lineage.portable_descendants(os.getpid(), self._scratch))
            else:
                left = lineage.descendants(os.getpid())
            for pid in left:
                with suppress(OSError):
                    os.kill(pid, signal.SIGKILL)
            if not self._reap() and not (self._portable and left):
                return 0
            if time.monotonic() > deadline:
                return max(1, len(left))
            if select.select([self._child_ended], [], [], 0.01)[0]:
                os.read(self._child_ended, 4096)


def serve(link: socket.socket) -> None:
    link.set_inheritable(False)
    (_, scratch, portable), _ = wire.receive(link)
    keeper = Keeper(link, scratch, portable)
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    try:
        os.mkdir(scratch, 0o700)  # noqa: PTH102
        wire.send(link, ("ready",))
        with suppress(EOFError, ConnectionError):
            keeper.run()
    finally:
        keeper.end_episode()
        from playtroupe.drivers.process.copies import remove

        remove(scratch)
