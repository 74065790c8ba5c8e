"""The keeper's end of the socket to `init.c`. What comes from a container is read only as two numbers."""

import os
import socket
import struct
from enum import IntEnum
from typing import Any, NamedTuple

_LAUNCH, _END = 1, 2
_ORDER, _REPLY, _PEER = struct.Struct("=8I"), struct.Struct("=ii"), struct.Struct("=iII")
_MOST_WORDS, _MOST_BYTES = 8000, 1 << 17
_ANSWER_SECONDS = 60


class Said(IntEnum):
    READY, STARTED, EXITED, ENDED, NOT_RESET, NO_TERMINAL, NO_FOLDER, NOT_EXECUTED = range(8)


class Reply(NamedTuple):
    kind: int
    value: int
    files: list[int]


class Gone(Exception):
    """The container has ended, or does not answer."""


class Link:
    def __init__(self, connection: socket.socket) -> None:
        self.socket = connection
        connection.settimeout(_ANSWER_SECONDS)
        peer = connection.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, _PEER.size)
        self.pid: int = _PEER.unpack(peer)[0]
        """The init process's, as this machine knows it."""

    def _send(self, message: bytes) -> None:
        try:
            self.socket.send(message)
        except OSError:
            raise Gone from None

    def launch(self, order: dict[str, Any]) -> None:
        """Raises ValueError if the init process has no room for it."""
        program, env = order["argv"][0], order["env"]
        paths = (
            [program] if "/" in program else [f"{each or '.'}/{program}" for each in env["PATH"].split(":")]
        )
        lists = (paths, order["argv"], [f"{name}={value}" for name, value in env.items()])
        words = [order["cwd"], *(word for each in lists for word in each)]
        body = b"".join(os.fsencode(word) + b"\0" for word in words)
        if len(words) > _MOST_WORDS or len(body) > _MOST_BYTES:
            raise ValueError("its arguments and variables take more than 128 kB")
        flags = (bool(order.get("piped")), order["instrumented"])
        self._send(_ORDER.pack(_LAUNCH, *order["dimensions"], *flags, *map(len, lists)) + body)

    def end(self) -> None:
        self._send(_ORDER.pack(_END, *[0] * 7))
        while self.receive().kind != Said.ENDED:
            pass

    def receive(self) -> Reply:
        try:
            body, files, _, _ = socket.recv_fds(self.socket, _REPLY.size, 4)
            kind, value = _REPLY.unpack(body)
        except (OSError, struct.error):
            raise Gone from None
        return Reply(kind, value, files)
