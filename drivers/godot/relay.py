"""Runs beside the engine, inside the sandbox, whose loopback nothing outside can reach.

    relay.py play|render|run ENGINE ARGUMENT...

It passes lines between its standard streams and the addon, and adds two notifications: `stderr`, for what
the engine wrote before the next line, and `exited`. The token is made here and goes only to the engine.
A NUL in place of a request crashes the engine, for its backtrace. With `run` there is no addon to talk to.
It runs as a script, so it imports nothing of Playtroupe's.
"""

import json
import os
import re
import select
import signal
import socket
import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

_LISTENING = re.compile(rb"^playtroupe: listening on port (\d+)\n", re.MULTILINE)
_KEPT_BYTES = 1 << 17
_OPENERS = ("xdg-open", "open")


def _write(data: bytes) -> None:
    sys.stdout.buffer.write(data)
    sys.stdout.buffer.flush()


def _notify(method: str, params: object) -> None:
    _write(json.dumps({"method": method, "params": params}).encode() + b"\n")


def _start_display() -> str:
    ours, theirs = os.pipe()
    options = ("-screen", "0", "3840x2160x24", "-nolisten", "tcp", "-nolisten", "unix")
    subprocess.Popen(
        ["Xvfb", "-displayfd", str(theirs), *options],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        pass_fds=[theirs],
    )
    os.close(theirs)
    with os.fdopen(ours) as answer:
        return f":{answer.readline().strip() or sys.exit('Xvfb did not start.')}"


def _path_without_openers() -> str:
    """Bots press every link, and `OS.shell_open` would open each in the user's browser."""
    folder = Path(tempfile.mkdtemp())
    for name in _OPENERS:
        (folder / name).symlink_to("/usr/bin/true")
    return f"{folder}{os.pathsep}{os.environ['PATH']}"


class Relay:
    def __init__(self, mode: str, command: list[str]) -> None:
        self._token = os.urandom(16).hex()
        env = dict(os.environ, PATH=_path_without_openers())
        if mode != "run":
            env["PLAYTROUPE_TOKEN"] = self._token
        if mode == "render":
            env["DISPLAY"] = _start_display()
        self._stderr, theirs = os.pipe()
        stdout = theirs if mode == "run" else subprocess.DEVNULL
        self._engine = subprocess.Popen(
            command, env=env, stdin=subprocess.DEVNULL, stdout=stdout, stderr=theirs
        )
        os.close(theirs)
        os.set_blocking(self._stderr, False)
        self._sources = [self._stderr]
        self._said, self._replies = b"", b""
        self._link: socket.socket | None = None

    def _listen(self) -> None:
        with suppress(BlockingIOError):
            for _ in range(32):
                if not (data := os.read(self._stderr, 1 << 16)):
                    self._sources = [source for source in self._sources if source != self._stderr]
                    break
                self._said += data
        if len(self._said) > 2 * _KEPT_BYTES:  # The first error is the cause, and a crash comes last.
            self._said = self._said[:_KEPT_BYTES] + b"\n" + self._said[-_KEPT_BYTES // 2 :]

    def _report(self) -> None:
        self._listen()
        if self._said:
            _notify("stderr", self._said.replace(self._token.encode(), b"").decode(errors="replace"))
            self._said = b""

    def _connect(self, port: int) -> None:
        hello = b""
        while not hello.endswith(b"\n"):
            hello += os.read(0, 1) or sys.exit()
        request = json.loads(hello)
        request["params"]["token"] = self._token
        self._link = socket.socket()
        self._link.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self._link.connect(("127.0.0.1", port))
        self._link.sendall(json.dumps(request).encode() + b"\n")
        self._sources += [0, self._link.fileno()]

    def _pass_replies(self, link: socket.socket) -> None:
        data = b""
        with suppress(OSError):
            data = link.recv(1 << 20)
        if not data:
            self._sources.remove(link.fileno())
        whole, newline, self._replies = (self._replies + data).rpartition(b"\n")
        if newline:
            self._report()
            _write(whole + newline)

    def _pass_requests(self, link: socket.socket) -> None:
        data = os.read(0, 1 << 16) or sys.exit()
        with suppress(OSError):
            if data.endswith(b"\0"):
                self._engine.send_signal(signal.SIGILL)
            else:
                link.sendall(data)

    def run(self) -> None:
        while True:
            talking = self._stderr in self._sources
            ready = select.select(self._sources, [], [], 0.1 if talking else 0.002)[0]
            if self._stderr in ready:
                self._listen()
                if not self._link and (listening := _LISTENING.search(self._said)):
                    self._said = self._said.replace(listening[0], b"")
                    self._connect(int(listening[1]))
            if self._link and self._link.fileno() in ready:
                self._pass_replies(self._link)
            if self._link and 0 in ready:
                self._pass_requests(self._link)
            if not ready and (code := self._engine.poll()) is not None:
                self._report()
                _notify("exited", code)
                return


if __name__ == "__main__":
    Relay(sys.argv[1], sys.argv[2:]).run()
