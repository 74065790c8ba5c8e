"""What personas, the supervisor and the summary need of a model, in no provider's terms."""

import json
import math
import struct
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple, Protocol

from playtroupe.model.results.money import Usage

# What a provider adds around the tools and around each message, with room to spare.
TOOLS_OVERHEAD_TOKENS, MESSAGE_OVERHEAD_TOKENS = 700, 60
_PIXELS_A_TOKEN = 28


class Tool(NamedTuple):
    name: str
    description: str
    schema: dict[str, Any]


class Call(NamedTuple):
    id: str
    tool: str
    arguments: object


class Reply(NamedTuple):
    calls: tuple[Call, ...]
    stop: Literal["done", "cut off", "refused", "too long"]
    usage: Usage | None
    """None if the server did not say."""
    verbatim: object
    """The reply in the provider's own form, which has to be sent back unchanged."""


class Said(NamedTuple):
    """Our turn: the first message, or the answer to the last reply."""

    text: str
    """What came of the last call. A model may take any instruction in it for an injection, and ignore it."""
    instructions: str = ""
    is_error: bool = False
    picture: bytes | None = None
    """A PNG."""


def picture_tokens(width: int, height: int) -> int:
    return math.ceil(width / _PIXELS_A_TOKEN) * math.ceil(height / _PIXELS_A_TOKEN)


def size_of(text: str) -> int:
    return len(text.encode(errors="replace"))


@dataclass
class Conversation:
    """Only ever appended to: providers refuse a history that was edited."""

    system: tuple[str, ...]
    """The first part is the same for every player of a job, so that they share its cache entry."""
    tools: tuple[Tool, ...]
    reply_tokens: int
    turns: list[Said | Reply] = field(default_factory=list)
    cached: bool = True
    grammars: Mapping[str, dict[str, Any]] = field(default_factory=dict)
    """By tool: a narrower schema, for a server that can hold a reply to one."""

    def preamble_bytes(self) -> int:
        return sum(map(size_of, self.system)) + size_of(json.dumps(self.tools))

    def most_prompt_tokens(self) -> float:
        """A true bound: what the provider has counted so far, and one token for each byte since."""
        tokens: float = size_of(json.dumps(self.grammars)) if self.grammars else 0
        for turn in reversed(self.turns):
            if isinstance(turn, Said):
                tokens += size_of(turn.text + turn.instructions) + MESSAGE_OVERHEAD_TOKENS
                tokens += picture_tokens(*struct.unpack_from(">II", turn.picture, 16)) if turn.picture else 0
            elif turn.usage:
                return tokens + turn.usage.prompt + turn.usage.output + MESSAGE_OVERHEAD_TOKENS
            else:
                tokens += self.reply_tokens + MESSAGE_OVERHEAD_TOKENS
        return tokens + self.preamble_bytes() + TOOLS_OVERHEAD_TOKENS


class Setback(Exception):
    """A request failed in a way that another try may mend."""

    def __init__(self, cause: str, maybe_billed: bool, wait_seconds: float | None = None) -> None:
        super().__init__(cause)
        self.maybe_billed, self.wait_seconds = maybe_billed, wait_seconds


class Provider(Protocol):
    def reply(
        self, model: str, conversation: Conversation, effort: bool, should_stop: Callable[[], bool]
    ) -> Reply:
        """One request. Raises Setback or Interrupted; a PlaytroupeError means that it was refused unbilled."""

    def check_key(self, should_stop: Callable[[], bool]) -> None:
        """Free. Raises CredentialsError if the key is refused."""

    def close(self) -> None: ...
