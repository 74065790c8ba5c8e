"""Which files may go to a hub. The client and the hub both hold to it."""

import json
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import NamedTuple

from playtroupe.model.secrets import redacted

JOB_REPORT, RUN_REPORT, CAPABILITIES = "aggregate-report.json", "report.json", "capability-report.json"
LARGEST_FILE, LARGEST_VIDEO, LARGEST_JOB = 32 << 20, 200 << 20, 500 << 20
_JSON, _MARKDOWN, _LINES = "application/json", "text/markdown", "application/x-ndjson"
_JPEG_IN_BASE64 = re.compile(r"/9j/[A-Za-z0-9+/]*=*")


class Rule(NamedTuple):
    pattern: str
    content_type: str
    opt_in: str = ""
    largest: int = LARGEST_FILE

    @property
    def is_text(self) -> bool:
        return self.content_type in (_JSON, _MARKDOWN, _LINES)


_SCREENSHOT = Rule(r"screenshots/[0-9a-z][0-9a-z-]{0,60}\.png", "image/png")
_OF_A_JOB = (
    Rule(r"(aggregate|capability)-report\.json", _JSON),
    Rule(r"aggregate-report\.md", _MARKDOWN),
    Rule(r"replays/(route-)?[0-9a-f]{8}\.json", _JSON),
    _SCREENSHOT,
    Rule(r"videos/[0-9a-f]{8}\.webp", "image/webp", "video", LARGEST_VIDEO),
)
_OF_A_RUN = (
    Rule(r"(report|usage)\.json", _JSON),
    Rule(r"report\.md", _MARKDOWN),
    _SCREENSHOT,
    Rule(r"transcript\.jsonl", _LINES, "transcripts"),
    Rule(r"session\.webm", "video/webm", "video", LARGEST_VIDEO),
    Rule(r"session\.mp4", "video/mp4", "video", LARGEST_VIDEO),
)


def rule_for(path: str, run: str | None) -> Rule | None:
    return next(
        (rule for rule in (_OF_A_RUN if run else _OF_A_JOB) if re.fullmatch(rule.pattern, path)), None
    )


def _strings(document: object) -> Iterator[str]:
    waiting = [document]
    while waiting:
        value = waiting.pop()
        if isinstance(value, dict | list):
            waiting += [*value, *value.values()] if isinstance(value, dict) else value
        elif isinstance(value, str) and not _JPEG_IN_BASE64.fullmatch(
            value
        ):  # A picture spells anything by chance.
            yield value


def holds_a_secret(data: bytes, known: Iterable[str] = ()) -> bool:
    """JSON is searched value by value, so that its escapes hide nothing."""
    text, known = data.decode(errors="replace"), tuple(known)
    documents: object = text
    with suppress(ValueError, RecursionError):
        documents = [json.loads(line) for line in text.split("\n") if line]
    with suppress(ValueError, RecursionError):
        documents = json.loads(text)
    return any(redacted(each, *known) != each for each in _strings(documents))
