"""Our own DevTools sessions. They spare each call the trip through Playwright's Node process."""

import asyncio
import json
from collections.abc import Callable
from itertools import count
from typing import Any, Protocol

from playwright.async_api import Error as PlaywrightError

Fields = dict[str, Any]
_FIRST_ID = 2**30  # Playwright counts up from 1.


class Session(Protocol):
    """What ours and Playwright's have in common. A call that fails raises Playwright's error in both."""

    async def send(self, method: str, params: Fields | None = None) -> Fields: ...

    def on(self, event: str, f: Callable[[Fields], Any]) -> None: ...


class _OwnSession:
    def __init__(self, write: Callable[[Fields], int]) -> None:
        self._write = write
        self._waiting: dict[int, asyncio.Future[Fields]] = {}
        self._handlers: dict[str, list[Callable[[Fields], Any]]] = {}
        self._ended = ""

    def on(self, event: str, f: Callable[[Fields], Any]) -> None:
        self._handlers.setdefault(event, []).append(f)

    async def send(self, method: str, params: Fields | None = None) -> Fields:
        if self._ended:
            raise PlaywrightError(f"{method}: {self._ended}")
        number = self._write({"method": method, "params": params or {}})
        self._waiting[number] = asyncio.get_running_loop().create_future()
        try:
            reply = await self._waiting[number]
        finally:
            del self._waiting[number]
        if "error" in reply:
            raise PlaywrightError(f"{method}: {reply['error']['message']}")
        return dict(reply["result"])

    def receive(self, message: Fields) -> None:
        if "method" in message:
            for handler in self._handlers.get(message["method"], ()):
                asyncio.get_running_loop().call_soon(handler, message.get("params", {}))
        elif (reply := self._waiting.get(message.get("id", 0))) and not reply.done():
            reply.set_result(message)

    def end(self, reason: str) -> None:
        self._ended = reason
        for number in self._waiting:
            self.receive({"id": number, "error": {"message": reason}})


class DevTools:
    def __init__(self, write: Callable[[bytes], object]) -> None:
        self._write, self._numbers = write, count(_FIRST_ID)
        self._sessions: dict[str, _OwnSession] = {}
        self._root = self._open("")
        self._browser: _OwnSession | None = None

    def _open(self, name: str) -> _OwnSession:
        def write(message: Fields) -> int:
            number = next(self._numbers)
            self._write(json.dumps(message | {"id": number} | ({"sessionId": name} if name else {})).encode())
            return number

        self._sessions[name] = _OwnSession(write)
        return self._sessions[name]

    async def attach(self, target: str) -> Session:
        # Under a browser session of our own, so that Playwright is not told of a tab twice.
        if not self._browser:
            self._browser = self._open((await self._root.send("Target.attachToBrowserTarget"))["sessionId"])
            self._browser.on("Target.detachedFromTarget", self._detached)
        attached = await self._browser.send("Target.attachToTarget", {"targetId": target, "flatten": True})
        return self._open(attached["sessionId"])

    def _detached(self, event: Fields) -> None:
        if session := self._sessions.pop(event["sessionId"], None):
            session.end("The tab has closed")

    def take(self, data: bytes) -> bool:
        """Whether the message was for us. The rest are Playwright's."""
        message = json.loads(data.decode(errors="replace"))
        name = message.get("sessionId", "")
        if not (message.get("id", 0) >= _FIRST_ID or (name and name in self._sessions)):
            return False
        if session := self._sessions.get(name):
            session.receive(message)
        return True

    def close(self) -> None:
        for session in self._sessions.values():
            session.end("The browser has closed")
