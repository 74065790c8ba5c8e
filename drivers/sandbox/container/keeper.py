"""The keeper of one container. It answers the driver as the plain keeper does, and outlives it to clean up."""

import ctypes
import os
import select
import signal
import socket
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

from playtroupe.drivers.process import lineage, wire
from playtroupe.drivers.process.copies import remove
from playtroupe.drivers.sandbox.container.link import Gone, Link, Said

SOCKET = "shared/socket"
_LIMIT_CHECK_SECONDS = 0.025
_ENGINE_SECONDS, _EXIT_SECONDS = 300, 10
_SECONDS_TO_TELL_A_KILL = 0.1
_ADDR_NO_RANDOMIZE = 0x40000


def _can_watch(pid: int) -> bool:
    """Whether /proc tells us what the container's processes wait for, and we may wake them."""
    try:
        os.kill(pid, 0)
        return any(Path(f"/proc/{pid}/fd").iterdir()) and bool(lineage.read_proc(f"/proc/{pid}/syscall"))
    except OSError:
        return False


class Keeper:
    def __init__(self, driver: socket.socket, scratch: Path) -> None:
        self._driver, self._scratch = driver, scratch
        self._containers: list[tuple[str, str]] = []
        self._client: subprocess.Popen[bytes] | None = None
        self._init: Link | None = None
        self._order: dict[str, Any] | None = None
        self._failure = ""

    def _start_engine(self, command: list[str], name: str) -> subprocess.Popen[bytes]:
        if (command[0], name) not in self._containers:
            self._containers.append((command[0], name))
        with (self._scratch / "engine.log").open("wb") as log:
            return subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL, stderr=log)

    def _engine_said(self) -> str:
        return (self._scratch / "engine.log").read_bytes()[-600:].decode(errors="replace").strip()

    def _run(self, command: list[str], name: str) -> tuple[Any, ...]:
        client = self._start_engine(command, name)
        try:
            return ("refused", self._engine_said()) if client.wait(_ENGINE_SECONDS) else ("done",)
        except subprocess.TimeoutExpired:
            client.kill()
            return ("refused", "The engine does not answer.")

    def _boot(self, command: list[str], name: str) -> tuple[Any, ...]:
        with socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET) as door:
            os.chdir(self._scratch)  # A socket's full path may be too long to bind.
            door.bind(SOCKET)
            Path(SOCKET).chmod(0o666)
            door.listen(1)
            # Games mix addresses into their seeds. Podman's containers inherit this from us; a daemon's do not.
            usual = ctypes.CDLL(None).personality(_ADDR_NO_RANDOMIZE)
            client = self._client = self._start_engine(command, name)
            ctypes.CDLL(None).personality(usual)
            deadline = time.monotonic() + _ENGINE_SECONDS
            while door not in (ready := select.select([door, self._driver], [], [], 0.05)[0]):
                if ready:
                    raise EOFError
                if client.poll() is not None or time.monotonic() > deadline:
                    return ("refused", self._engine_said() or f"It ended with status {client.poll()}.")
            init = self._init = Link(door.accept()[0])
        init.receive()
        if not init.pid:
            return ("refused", "Its processes are hidden from Playtroupe.")
        return ("booted", init.pid, _can_watch(init.pid))

    def _launch(self, init: Link, order: dict[str, Any]) -> None:
        try:
            init.launch(order)
        except ValueError as error:
            wire.send(self._driver, ("failed", str(error)))
            return
        kind, value, files = init.receive()
        if kind != Said.STARTED:
            wire.send(self._driver, ("unlaunched", kind, value))
            return
        self._order = order
        # A game that has already ended has no id, and needs none.
        leaders = (pid for pid in lineage.descendants(init.pid) if lineage.inner_id(f"/proc/{pid}") == value)
        wire.send(self._driver, ("started", next(leaders, 0)), tuple(files))
        for file in files:
            os.close(file)

    def _obey(self, verb: str, *details: Any) -> None:
        init = self._init
        if verb in ("run", "boot"):
            wire.send(self._driver, (self._run if verb == "run" else self._boot)(*details))
        elif verb == "launch" and init:
            self._launch(init, *details)
        elif verb == "launch":
            wire.send(self._driver, ("broken", self._failure))
        else:
            self._order = None
            if init:
                init.end()
            wire.send(self._driver, ("ended", 0))

    def _hear(self, init: Link) -> None:
        kind, status, _ = init.receive()
        if kind == Said.EXITED:
            code = os.waitstatus_to_exitcode(status)
            # Whatever kills a whole container may reach the game a moment before it reaches the init process.
            if code == -signal.SIGKILL and select.select([init.socket], [], [], _SECONDS_TO_TELL_A_KILL)[0]:
                raise Gone
            wire.send(self._driver, ("exited", code))

    def _hold_to_limits(self, init: Link, order: dict[str, Any]) -> None:
        sizes = [lineage.resident_bytes(pid) for pid in lineage.descendants(init.pid)]
        if limit := lineage.limit_passed(sizes, order["processes"], order["memory"]):
            wire.send(self._driver, ("limit", limit))
            self._order = None
            init.end()

    def run(self) -> None:
        while True:
            init = self._init
            sources = [self._driver, init.socket] if init else [self._driver]
            ready = select.select(sources, [], [], _LIMIT_CHECK_SECONDS if self._order else None)[0]
            try:
                if init and init.socket in ready:
                    self._hear(init)
                if self._driver in ready:
                    self._obey(*wire.receive(self._driver)[0])
                elif init and self._order:
                    self._hold_to_limits(init, self._order)
            except Gone:
                self._let_go()
                self._failure = self._engine_said()
                wire.send(self._driver, ("broken", self._failure))

    def _let_go(self) -> None:
        """With its socket closed the init process ends, and the engine removes the container by itself."""
        if self._init:
            self._init.socket.close()
        self._init = self._order = None
        if client := self._client:
            try:
                client.wait(_EXIT_SECONDS)
            except subprocess.TimeoutExpired:
                client.kill()
                client.wait()

    def remove_containers(self) -> bool:
        """Returns whether the engine confirms that they are gone."""
        self._let_go()
        return all([_remove(engine, name) for engine, name in self._containers])  # noqa: C419


def _remove(engine: str, name: str) -> bool:
    def ask(*words: str) -> subprocess.CompletedProcess[bytes]:
        return subprocess.run([engine, *words], capture_output=True, timeout=_EXIT_SECONDS, check=False)

    for _ in range(3):
        with suppress(OSError, subprocess.TimeoutExpired):
            listed = ask("ps", "--all", "--quiet", f"--filter=name={name}")
            if not (listed.returncode or listed.stdout.strip()):
                return True
            if ask("rm", "--force", "--volumes", name).returncode:
                ask("unpause", name)
    return False


def serve(driver: socket.socket) -> None:
    driver.set_inheritable(False)
    scratch = Path(wire.receive(driver)[0][1])
    keeper = Keeper(driver, scratch)
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    try:
        scratch.mkdir(0o700)
        with suppress(EOFError, ConnectionError):
            wire.send(driver, ("ready",))
            keeper.run()
    finally:
        removed = keeper.remove_containers()
        remove(scratch)
    sys.exit(not removed)
