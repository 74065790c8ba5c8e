"""Messages between the driver and its keeper."""

import marshal
import socket
from typing import Any


def send(link: socket.socket, message: tuple[Any, ...], files: tuple[int, ...] = ()) -> None:
    body = marshal.dumps(message)
    data = len(body).to_bytes(4) + body
    sent = socket.send_fds(link, [data], files) if files else 0
    link.sendall(data[sent:])


def receive(link: socket.socket) -> tuple[tuple[Any, ...], list[int]]:
    """Raises EOFError when the other side is gone."""
    header, files, _, _ = socket.recv_fds(link, 4, 4)
    if len(header) < 4:
        raise EOFError
    size, body = int.from_bytes(header), b""
    while len(body) < size:
        if not (part := link.recv(size - len(body))):
            raise EOFError
        body += part
    return marshal.loads(body), files
