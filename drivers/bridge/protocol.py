"""The bridge's messages, and the errors for a program that does not keep to them."""

import json
from typing import Annotated, Any, TypeVar

from pydantic import BeforeValidator, ConfigDict, Field

from playtroupe.drivers.piped import Oversized, Pipe
from playtroupe.model.controls import LONGEST_CONTROL_NAME
from playtroupe.model.errors import InputError, LaunchError
from playtroupe.model.schema import Table, validated
from playtroupe.model.text import harmless

PROTOCOL = 1
LARGEST_REPLY_BYTES = 4 << 20
_NO_SUCH_METHOD = -32601
_SEE_DOCS = "docs/reference/bridge.md describes the protocol."


class BridgeError(LaunchError):
    """The program broke the protocol. That is no bug in the game."""


class GameFailed(Exception):
    """The program answered with an error: the game's own code failed."""

    def __init__(self, message: str, trace: str) -> None:
        super().__init__(message)
        self.message, self.trace = message, trace


class Reply(Table):
    """Fields that a later protocol adds are ignored."""

    model_config = ConfigDict(extra="ignore", allow_inf_nan=True)


class Seen(Reply):
    text: str
    state: dict[str, Any] = Field(default_factory=dict)
    over: bool = False


Name = Annotated[str, BeforeValidator(lambda name: str(name) if type(name) is int else name)]


class Legal(Reply):
    result: list[Annotated[Name, Field(min_length=1, max_length=LONGEST_CONTROL_NAME)]] = Field(
        max_length=10_000
    )


R = TypeVar("R", bound=Reply)


def read_as(shape: type[R], result: object, method: str) -> R:
    try:
        return validated(shape, result, f"The bridge's reply to {method}")
    except InputError as error:
        raise BridgeError(error.cause, _SEE_DOCS) from None


class Caller:
    def __init__(self, pipe: Pipe) -> None:
        self._pipe, self._id = pipe, 0

    def call(self, method: str, params: dict[str, Any], seconds: float, *, optional: bool = False) -> object:
        """Raises GameFailed or BridgeError, or what `Pipe.read_line` does."""
        self._id += 1
        request = {"jsonrpc": "2.0", "id": self._id, "method": method, "params": params}
        self._pipe.send(json.dumps(request).encode() + b"\n")
        reply = self._reply(method, seconds)
        if (error := reply.get("error")) is None:
            return reply.get("result")
        if not isinstance(error, dict) or not isinstance(error.get("message"), str):
            raise BridgeError(f"The bridge's error for {method} has no message.", _SEE_DOCS)
        if error.get("code") != _NO_SUCH_METHOD:
            raise GameFailed(error["message"], str(error.get("data") or ""))
        if not optional:
            raise BridgeError(f"The bridge has no method {method}.", _SEE_DOCS)
        return None

    def _reply(self, method: str, seconds: float) -> dict[str, Any]:
        line = b""
        try:
            while not line.strip():
                line = self._pipe.read_line(seconds, LARGEST_REPLY_BYTES)
            reply = json.loads(line)
        except Oversized:
            raise BridgeError(
                f"The bridge's reply to {method} is over {LARGEST_REPLY_BYTES >> 20} MB.",
                "Send only what a player sees.",
            ) from None
        except (ValueError, RecursionError):
            reply = None
        if not isinstance(reply, dict) or not reply.keys() & {"result", "error"}:
            said = harmless(line.decode(errors="replace"))[:120]
            raise BridgeError(
                f"The bridge answered {method} with what is not a JSON-RPC reply: {said!r}.",
                "Only replies may go to stdout, one a line. Print everything else to stderr.",
            )
        if reply.get("id") != self._id:
            raise BridgeError(
                f"The bridge answered request {self._id} ({method}) with id {str(reply.get('id'))[:20]}.",
                "Answer each request once, with its own id.",
            )
        return reply
