"""Runs beside the engine, inside the sandbox, whose loopback nothing outside can reach.

    relay.py MODE ENGINE ARGUMENT...

It passes lines between its standard streams and an agent, and adds notifications: `connected`, `stderr` for what
the engine wrote before the next line, and `exited`. A line that starts with `relay` is an order for this process:
to crash the engine for its backtrace, or to keep, resume or drop one of the copies that `parking/parking.c` makes.

With `play` and `render`, the agent is Godot's addon, and the token that is made here goes only to it. With `run`
there is none. With `sdl`, `sdl-on-x11` and `x11`, the agent connects to the socket that PLAYTROUPE_LINK names.
It runs as a script, so it imports nothing of Playtroupe's.
"""

import ctypes
import json
import os
import re
import select
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

_LISTENING = re.compile(rb"^playtroupe: listening on port (\d+)\n", re.MULTILINE)
_RESUMED = re.compile(rb'"resumed","params":(\d+)')
_KEPT_BYTES, _MOST_SAVED_BYTES, _SECONDS_TO_RESUME = 1 << 17, 4 << 20, 3
_OPENERS = ("xdg-open", "open")
_WITH_THE_ADDON, _WITH_A_DISPLAY = ("play", "render"), ("render", "sdl-on-x11", "x11")
_PR_SET_CHILD_SUBREAPER = 36


def _write(data: bytes) -> None:
    sys.stdout.buffer.write(data)
    sys.stdout.buffer.flush()


def _notify(method: str, params: object) -> None:
    _write(json.dumps({"method": method, "params": params}).encode() + b"\n")


def _start_display() -> str:
    ours, theirs = os.pipe()
    screen = f"{os.environ.get('PLAYTROUPE_SCREEN', '3840x2160')}x24"
    options = ("-screen", "0", screen, "-noreset", "-nolisten", "tcp", "-nolisten", "unix")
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


def _parent_of(pid: int) -> int:
    return int(Path(f"/proc/{pid}/stat").read_bytes().rpartition(b")")[2].split()[1])


def _files_in(folder: Path) -> dict[Path, bytes | None] | None:
    """A folder has no content. None if there is too much to keep."""
    paths = sorted(folder.rglob("*"))
    if sum(path.lstat().st_size for path in paths) > _MOST_SAVED_BYTES:
        return None
    return {path: path.read_bytes() if path.is_file() else None for path in paths}


def _put_back(folder: Path, files: dict[Path, bytes | None]) -> None:
    if _files_in(folder) == files:
        return
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True, exist_ok=True)
    for path, content in files.items():
        if content is None:
            path.mkdir()
        else:
            path.write_bytes(content)


class Relay:
    def __init__(self, mode: str, command: list[str]) -> None:
        self._token = os.urandom(16).hex()
        env = dict(os.environ, PATH=_path_without_openers())
        self._server: socket.socket | None = None
        if mode in _WITH_THE_ADDON:
            env["PLAYTROUPE_TOKEN"] = self._token
        elif mode != "run":
            self._server = socket.create_server(f"\0{self._token}", family=socket.AF_UNIX)
            env["PLAYTROUPE_LINK"] = self._token
            ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
        if mode in _WITH_A_DISPLAY:
            env["DISPLAY"] = _start_display()
        if mode == "x11":
            agent = [sys.executable, "-I", "-S", f"{env['PLAYTROUPE_LENT']}/x11.py"]
            subprocess.Popen(agent, env=env, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL)
        if library := env.pop("PLAYTROUPE_PRELOAD", ""):
            env |= {
                "LD_PRELOAD": f"{library} {env.get('LD_PRELOAD', '')}",
                "PLAYTROUPE_RELAY": str(os.getpid()),
            }
        self._child_ended, alarm = os.pipe()
        os.set_blocking(alarm, False)
        signal.signal(signal.SIGCHLD, lambda *_: None)
        signal.set_wakeup_fd(alarm, warn_on_full_buffer=False)
        self._stderr, theirs = os.pipe()
        stdout = subprocess.DEVNULL if mode in _WITH_THE_ADDON else theirs
        self._engine = subprocess.Popen(
            command, env=env, stdin=subprocess.DEVNULL, stdout=stdout, stderr=theirs
        )
        self._playing = self._engine.pid
        self._parked: dict[int, tuple[Path, dict[Path, bytes | None]] | None] = {}
        os.close(theirs)
        os.set_blocking(self._stderr, False)
        self._sources = [self._stderr, self._child_ended]
        if self._server:
            self._sources.append(self._server.fileno())
        self._said = self._replies = self._requests = b""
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

    def _accept(self, server: socket.socket) -> None:
        self._sources.remove(server.fileno())
        self._link = server.accept()[0]
        self._sources += [0, self._link.fileno()]
        _notify("connected", None)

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
        *lines, self._requests = (self._requests + (os.read(0, 1 << 16) or sys.exit())).split(b"\n")
        for line in lines:
            if line.startswith(b'{"relay"'):
                self._obey(link, **json.loads(line))
            else:
                with suppress(OSError):
                    link.sendall(line + b"\n")

    def _obey(self, link: socket.socket, relay: str, details: Sequence[Any] = ()) -> None:
        is_done = True
        try:
            order: list[Any] = [relay, *details]
            match order:
                case ["crash"]:
                    if self._playing:
                        os.kill(self._playing, signal.SIGILL)
                    return
                case ["adopt", game]:
                    self._adopt(game)
                case ["keep", copy, None]:
                    self._parked[copy] = None
                case ["keep", copy, folder] if (files := _files_in(Path(folder))) is not None:
                    self._parked[copy] = Path(folder), files
                case ["keep" | "drop", copy, *_]:
                    is_done = copy in self._parked
                    self._parked.pop(copy, None)
                    os.kill(copy, signal.SIGKILL)
                case ["stop"]:
                    self._stop(link)
                case ["resume", copy]:
                    is_done = self._resume(link, copy)
        except (OSError, KeyError):
            is_done = False
        if relay != "crash":
            _write(json.dumps({"done": is_done}).encode() + b"\n")

    def _adopt(self, game: int) -> None:
        """Copies have to be our children, so the scripts that started the game are ended."""
        self._playing = game
        while (parent := _parent_of(game)) not in (os.getpid(), 1):
            os.kill(parent, signal.SIGKILL)
            time.sleep(0.001)

    def _stop(self, link: socket.socket) -> None:
        if playing := self._playing:
            self._playing = 0
            os.kill(playing, signal.SIGKILL)
            os.waitpid(playing, 0)
        while select.select([link], [], [], 0)[0] and link.recv(1 << 20):
            pass
        self._listen()
        self._said = self._replies = b""

    def _resume(self, link: socket.socket, copy: int) -> bool:
        self._stop(link)
        if files := self._parked[copy]:
            _put_back(*files)
        os.kill(copy, signal.SIGUSR1)
        if select.select([link], [], [], _SECONDS_TO_RESUME)[0] and (
            resumed := _RESUMED.search(link.recv(256))
        ):
            self._playing = int(resumed[1])
        return bool(self._playing)

    def _exit_code(self) -> int | None:
        """Of the engine that plays, once it has ended."""
        with suppress(ChildProcessError):
            while (ended := os.waitpid(-1, os.WNOHANG))[0]:
                if ended[0] == self._playing:
                    self._playing = 0
                    return os.waitstatus_to_exitcode(ended[1])
        return None

    def run(self) -> None:
        while True:
            ready = select.select(self._sources, [], [])[0]
            if self._server and self._server.fileno() in ready:
                self._accept(self._server)
            if self._stderr in ready:
                self._listen()
                if not (self._link or self._server) and (listening := _LISTENING.search(self._said)):
                    self._said = self._said.replace(listening[0], b"")
                    self._connect(int(listening[1]))
            if self._link and self._link.fileno() in ready:
                self._pass_replies(self._link)
            if self._link and 0 in ready:
                self._pass_requests(self._link)
            if self._child_ended not in ready:
                continue
            os.read(self._child_ended, 4096)
            if (code := self._exit_code()) is not None:
                while self._link and self._link.fileno() in select.select(self._sources, [], [], 0)[0]:
                    self._pass_replies(self._link)
                self._report()
                _notify("exited", code)
                if not self._parked:
                    return


if __name__ == "__main__":
    Relay(sys.argv[1], sys.argv[2:]).run()
