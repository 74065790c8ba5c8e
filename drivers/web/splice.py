"""Puts us between Playwright and Chromium on the DevTools pipe, so that both can use it and no port is opened."""

import asyncio
import os
import shlex
import socket
import sys
import tempfile
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from typing import cast

from playtroupe.drivers.web import handover
from playtroupe.drivers.web.devtools import DevTools

_END = b"\0"


class _End(asyncio.Protocol):
    """It deals in whole messages, since ours go in between Playwright's."""

    def __init__(self, received: Callable[[bytes], object], lost: Callable[[], object]) -> None:
        self._received, self._lost = received, lost
        self._pieces: list[bytes] = []
        self._transport: asyncio.Transport | None = None

    async def open(self, end: socket.socket) -> None:
        end.set_inheritable(False)
        await asyncio.get_running_loop().create_unix_connection(lambda: self, sock=end)

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._transport = cast(asyncio.Transport, transport)

    def write(self, message: bytes) -> None:
        if self._transport and not self._transport.is_closing():
            self._transport.write(message + _END)

    def data_received(self, data: bytes) -> None:
        *lasts, rest = data.split(_END)
        for last in lasts:
            message, self._pieces = b"".join([*self._pieces, last]), []
            self._received(message)
        self._pieces.append(rest)

    def connection_lost(self, exc: Exception | None) -> None:
        self._lost()

    def close(self) -> None:
        if self._transport:
            self._transport.close()


class Splice:
    """Serves one launch of `program`. Raises OSError if the temporary folder cannot hold a socket."""

    def __init__(self, browser: str) -> None:
        self._browser = _End(self._from_browser, self.close)
        self._commands = _End(self._browser.write, self.close)
        self._answers = _End(lambda _: None, self.close)
        self.devtools = DevTools(self._browser.write)
        with ExitStack() as stack:
            folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="playtroupe-")))
            self.program, address = folder / "browser", str(folder / "pipe")
            command = shlex.join([sys.executable, "-I", "-S", handover.__file__, address, browser])
            self.program.write_bytes(os.fsencode(f'#!/bin/sh\nexec {command} "$@"\n'))
            self.program.chmod(0o700)
            listener = stack.enter_context(socket.socket(socket.AF_UNIX))
            listener.bind(address)
            listener.listen()
            listener.setblocking(False)
            meeting_place = stack.pop_all()
        self._joining = asyncio.ensure_future(self._join(listener))
        self._joining.add_done_callback(lambda _: meeting_place.close())

    async def _join(self, listener: socket.socket) -> None:
        browser, _ = await asyncio.get_running_loop().sock_accept(listener)
        browser.setblocking(True)  # It sends as soon as it has connected.
        numbers = socket.recv_fds(browser, 1, len(handover.PIPE))[1]
        sockets = [browser, *(socket.socket(fileno=number) for number in numbers)]
        await asyncio.gather(*map(_End.open, (self._browser, self._commands, self._answers), sockets))

    def _from_browser(self, message: bytes) -> None:
        if not self.devtools.take(message):
            self._answers.write(message)

    def close(self) -> None:
        """When either side goes, the other learns of it as it would without us."""
        self._joining.cancel()
        for end in (self._browser, self._commands, self._answers):
            end.close()
        self.devtools.close()
