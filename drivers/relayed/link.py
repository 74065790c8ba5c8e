"""Our end of the link to one life of an engine."""

import json
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from playtroupe.drivers.piped import Ended, Late, Oversized, Pipe
from playtroupe.drivers.process.signals import signal_name
from playtroupe.model.errors import Interrupted, LaunchError, ToolFault
from playtroupe.model.observation import Exit
from playtroupe.model.text import last_lines

RELAY = Path(__file__).resolve().with_name("relay.py")
_LONGEST_REPLY = 64 << 20
_SECONDS_TO_DIE = 5
_MOST_SAID = 1 << 20


class Link:
    def __init__(self, pipe: Pipe, should_stop: Callable[[], bool], name: str) -> None:
        self._pipe, self._should_stop, self._name = pipe, should_stop, name
        self._requests, self._said = 0, ""
        self._unanswered = False
        self.exit: Exit | None = None
        self.parked: set[int] = set()
        """The copies of the engine that wait to be resumed. While there are any, the link outlives its episodes."""
        self.is_playing, self.is_closed = True, False
        self.is_connected = False
        self.attend: Callable[[], float] | None = None
        """Called while an answer is awaited. It returns the seconds until its next call."""
        self.on_frame: Callable[[Any], None] | None = None

    @property
    def limit(self) -> str | None:
        return self._pipe.limit

    def call(self, method: str, params: dict[str, Any], seconds: float) -> Any:
        """`seconds` is for one frame, not for the step. Raises Ended, Late or Interrupted."""
        if self._unanswered:
            # It may or may not have been carried out, so nothing can follow it, least of all itself.
            raise ToolFault("A request was sent to an engine that left the last one unanswered.")
        self._requests, self._unanswered = self._requests + 1, True
        request = {"jsonrpc": "2.0", "id": self._requests, "method": method, "params": params}
        self._pipe.send(json.dumps(request).encode() + b"\n")
        reply = self._next_reply(seconds)
        if reply.get("id") != self._requests or "result" not in reply:
            raise ToolFault(
                f"The agent in {self._name} refused {method}: {str(reply.get('error'))[:200]}",
                "Please report this.",
            )
        self._unanswered = False
        return reply["result"]

    def wait(self, seconds: float) -> Exit | None:
        """For an engine that runs without the addon. None if it went over a limit."""
        try:
            self._next_reply(seconds)
        except Ended:
            return self.exit
        raise ToolFault("The engine answered a request that was never sent.", "Please report this.")

    def last_words(self) -> str:
        """Ends a frozen engine in such a way that it says where it was, as Godot does from 4.5 on."""
        earlier = self.take_stderr()
        self._pipe.send(b'{"relay": "crash"}\n')
        with suppress(Ended, Late):
            self._next_reply(_SECONDS_TO_DIE)
        said, self._said = self._said, earlier
        before, crash, words = said.partition("handle_crash:")
        self._said += before
        return crash + words

    def _next_reply(self, seconds: float) -> dict[str, Any]:
        deadline = time.monotonic() + seconds
        while True:
            left = deadline - time.monotonic()
            try:
                message = self._message(min(left, self.attend()) if self.attend else left)
            except Late:
                if time.monotonic() > deadline:
                    raise
                continue
            match message.get("method"):
                case None:
                    return message
                case "running":
                    deadline = time.monotonic() + seconds
                case "connected":
                    self.is_connected = True
                case "frame" if self.on_frame:
                    self.on_frame(message["params"])
                    deadline = time.monotonic() + seconds
                case "stderr":
                    self._said = self._said[:_MOST_SAID] + message["params"]
                case "exited":
                    code = message["params"]
                    self.exit = Exit(signal=signal_name(-code)) if code < 0 else Exit(code=code)
                    raise Ended
            if self._should_stop():
                raise Interrupted

    def _message(self, seconds: float) -> dict[str, Any]:
        try:
            message: dict[str, Any] = json.loads(self._pipe.read_line(seconds, _LONGEST_REPLY), strict=False)
        except (Oversized, ValueError):
            raise ToolFault(f"A reply from {self._name} could not be read.", "Please report this.") from None
        except Ended:
            if self.limit:
                raise
            raise LaunchError(
                f"{self._name} could not be run: {last_lines(self._pipe.take_stderr(), 2) or 'its launcher was ended'}",
                "Check that it is a program for this machine.",
            ) from None
        return message

    def take_stderr(self) -> str:
        said, self._said = self._said, ""
        return said

    def put_back_stderr(self, said: str) -> None:
        self._said = said + self._said

    def tell_the_relay(self, order: str, *details: object) -> bool:
        """Returns whether it was carried out. What an engine that has been ended had left to say is dropped."""
        if self.is_closed:
            return False
        self._pipe.send(json.dumps({"relay": order, "details": details}).encode() + b"\n")
        with suppress(Ended, Late, LaunchError, ToolFault, Interrupted):
            while "done" not in (message := self._message(_SECONDS_TO_DIE)):
                pass
            return bool(message["done"])
        self.close()
        return False

    def resume(self, copy: int) -> bool:
        self._said, self._unanswered, self.exit = "", False, None
        self.is_playing = self.tell_the_relay("resume", copy)
        return self.is_playing

    def end_episode(self) -> None:
        self.is_playing = False
        if not (self.parked and self.tell_the_relay("stop")):
            self.close()

    def close(self) -> None:
        self.is_playing, self.is_closed = False, True
        self._pipe.close()
