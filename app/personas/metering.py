"""What a Messages API request can cost at most, and what its reply says that it did cost."""

import base64
import json
import struct
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from playtroupe.model.results.money import Usage
from playtroupe.personas.provider import (
    MESSAGE_OVERHEAD_TOKENS,
    TOOLS_OVERHEAD_TOKENS,
    picture_tokens,
    size_of,
)

UNBILLED_SETBACKS = (409, 429, 503, 529)
_COUNTS = ("input_tokens", "output_tokens", "cache_creation_input_tokens", "cache_read_input_tokens")
# Anything else may be billed at a rate, or for content, that the request does not show.
_REQUEST_FIELDS = frozenset(
    "model max_tokens system messages tools tool_choice stream cache_control output_config".split()
)
_TOOL_FIELDS = frozenset({"name", "description", "input_schema", "cache_control"})
_PLAIN_BLOCKS = ("text", "tool_use", "thinking", "redacted_thinking")
_PNG = b"\x89PNG\r\n\x1a\n"


def maybe_billed(status: int) -> bool:
    """For a request that failed. 200 is an error in mid-stream."""
    return status not in UNBILLED_SETBACKS and (status in (200, 408) or status >= 500)


def usage_of(counts: Mapping[str, Any]) -> Usage | None:
    usage = Usage(*(counts.get(name) or 0 for name in _COUNTS))
    return usage if all(type(n) is int and 0 <= n < 10**9 for n in usage) and usage.prompt > 0 else None


def _require(holds: object, otherwise: str) -> None:
    if not holds:
        raise ValueError(otherwise)


def _bytes(value: object) -> int:
    return size_of(json.dumps(value, ensure_ascii=False, separators=(",", ":")))


def _check_cache(part: Mapping[str, Any]) -> None:
    _require(part.get("cache_control") in (None, {"type": "ephemeral"}), "only the default cache is priced")


def _content_tokens(content: Any) -> int:
    if isinstance(content, str):
        return size_of(content)
    tokens = 0
    for block in content:
        _check_cache(block)
        if block["type"] == "image":
            _require(block["source"]["type"] == "base64", "a picture must be in the request")
            head = base64.b64decode(block["source"]["data"][:32])
            _require(head.startswith(_PNG), "a picture must be a PNG")
            tokens += picture_tokens(*struct.unpack_from(">II", head, 16)) + MESSAGE_OVERHEAD_TOKENS
        elif block["type"] == "tool_result":
            tokens += _content_tokens(block.get("content", "")) + _bytes(block | {"content": ""})
        else:
            _require(block["type"] in _PLAIN_BLOCKS, f"a {block['type']} block is not priced")
            tokens += _bytes(block)
    return tokens


def most_tokens(request: Any) -> tuple[int, int]:
    """Of the prompt, at a token a byte, and of the reply. Raises ValueError if there is no such bound."""
    try:
        unknown = request.keys() - _REQUEST_FIELDS
        _require(not unknown, f"{', '.join(sorted(unknown))} is not priced")
        _require(request.get("stream") is True, "stream must be true")
        _require(request.get("output_config", {}).keys() <= {"effort"}, "output_config takes only effort")
        reply = request["max_tokens"]
        _require(type(reply) is int and 0 < reply <= 10**6, "max_tokens must be from 1 to a million")
        _check_cache(request)
        prompt = TOOLS_OVERHEAD_TOKENS + _content_tokens(request.get("system", ""))
        for tool in request.get("tools", ()):
            _require(tool.keys() <= _TOOL_FIELDS, "only the caller's own tools are priced")
            _check_cache(tool)
            prompt += _bytes(tool)
        for message in request["messages"]:
            prompt += MESSAGE_OVERHEAD_TOKENS + _content_tokens(message["content"])
    except (AttributeError, KeyError, TypeError, RecursionError, struct.error):
        raise ValueError("it is not a Messages API request") from None
    return prompt, reply


class StreamMeter:
    """Reads a reply's events as they pass."""

    def __init__(self) -> None:
        self._rest = b""
        self._counts: dict[str, Any] = {}
        self._has_final_count = False
        self.ended = False

    def feed(self, chunk: bytes) -> None:
        *lines, self._rest = (self._rest + chunk).split(b"\n")
        for line in lines:
            if line.startswith(b"data:"):
                with suppress(ValueError, AttributeError, KeyError, TypeError):
                    self._read(json.loads(line[5:]))

    def _read(self, event: Any) -> None:
        if event["type"] == "message_start":
            self._counts |= event["message"]["usage"]
        elif event["type"] == "message_delta":
            self._counts |= {name: count for name, count in event["usage"].items() if count is not None}
            self._has_final_count = "output_tokens" in event["usage"]
        elif event["type"] == "message_stop":
            self.ended = True

    @property
    def usage(self) -> Usage | None:
        """None unless the reply was whole."""
        return usage_of(self._counts) if self.ended and self._has_final_count else None
