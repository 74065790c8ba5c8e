"""Keeps keys out of other processes and out of text."""

import re
from collections.abc import Mapping

KEY_VARIABLE = "ANTHROPIC_API_KEY"
_SECRET_VARIABLES = frozenset({KEY_VARIABLE, "ANTHROPIC_AUTH_TOKEN", "ANTHROPIC_CUSTOM_HEADERS"})
_ANY_KEY = re.compile(r"sk-ant-[\w-]{8,}")
_SHORTEST_SECRET = 8


def without_secrets(environment: Mapping[str, str]) -> dict[str, str]:
    return {name: value for name, value in environment.items() if name not in _SECRET_VARIABLES}


def redacted(text: str, key: str = "") -> str:
    """A placeholder key such as `x`, for a local server, is no secret, and hiding it would garble the text."""
    return _ANY_KEY.sub("[key]", text.replace(key, "[key]") if len(key) >= _SHORTEST_SECRET else text)
