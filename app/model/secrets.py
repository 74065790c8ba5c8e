"""Keeps keys out of other processes and out of text."""

import os
import re
from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import Any

KEY_VARIABLE = "ANTHROPIC_API_KEY"
HUB_TOKEN_VARIABLE = "PLAYTROUPE_HUB_TOKEN"
_SECRET_VARIABLES = frozenset(
    {KEY_VARIABLE, HUB_TOKEN_VARIABLE, "ANTHROPIC_AUTH_TOKEN", "ANTHROPIC_CUSTOM_HEADERS"}
)
_SECRET_NAME = re.compile(r"(?:KEY|TOKEN|SECRET|PASS(?:WORD|WD|PHRASE)?|CREDENTIALS?)(?:$|_)", re.IGNORECASE)
_SECRET_VARIABLE = re.compile(r"(pass(?:word|wd|phrase)|credential)|(?:key|token|secret)s?$", re.IGNORECASE)
_KNOWN_FORMS = re.compile(
    r"\bsk-(?:ant-[\w-]{8,}|[\w-]{32,})|\b(?:gh[pousr]_|github_pat_|glpat-|xox[abprs]-|hf_|npm_|pthub_)[\w-]{16,}"
    r"|\b(?:AKIA|ASIA)[A-Z0-9]{16}\b|\bAIza[\w-]{30,}|\beyJ[\w-]{10,}\.[\w-]{10,}\.[\w-]{10,}"
    r"|(?<=Bearer )[\w.~+/=-]{20,}|(?<=://)[^\s/:@]{1,200}:[^\s/@]{1,200}(?=@)"
    r"|-----BEGIN [A-Z ]*PRIVATE KEY-----[^-]*(?:-----END [A-Z ]*PRIVATE KEY-----)?"
)
_ASSIGNED_STRING = re.compile(r"""\b(\w{1,60})(["'\]]{0,2} {0,9}[:=] {0,9})(["'`])([^"'`\n]{1,400})\3""")
_SHORTEST_SECRET, _SHORTEST_PART = 8, 12
REDACTED = "[secret]"

_of_games: set[str] = set()


def without_secrets(environment: Mapping[str, str]) -> dict[str, str]:
    return {name: value for name, value in environment.items() if name not in _SECRET_VARIABLES}


def is_secret(name: str, value: str) -> bool:
    """For an environment variable. A short `QUIT_KEY` is a key on the keyboard."""
    return bool(_SECRET_NAME.search(name)) and (len(value) >= _SHORTEST_SECRET or "PASS" in name.upper())


def given_secrets(env: Mapping[str, str], inherited: Iterable[str]) -> tuple[str, ...]:
    """The secrets that a game is given."""
    variables = {name: os.environ.get(name, "") for name in inherited} | dict(env)
    return tuple(value for name, value in variables.items() if is_secret(name, value))


def remember(secrets: Iterable[str]) -> None:
    """From now on this process hides them in whatever it prints, whole or in part."""
    _of_games.update(secrets)


def secrets_of(game_variables: Mapping[str, str]) -> tuple[str, ...]:
    """The values of the game's variables and ours whose names say that they are secret."""
    variables = (*os.environ.items(), *game_variables.items())
    return (*(value for name, value in variables if _SECRET_NAME.search(name)), *tuple(_of_games))


@lru_cache(maxsize=64)
def _parts(secret: str) -> re.Pattern[str]:
    windows = {secret[start : start + _SHORTEST_PART] for start in range(len(secret) - _SHORTEST_PART + 1)}
    return re.compile(f"(?={'|'.join(map(re.escape, sorted(windows)))})")


def without(secrets: Iterable[str], text: str, keep_lines: bool = False) -> str:
    """A secret is found where a screen has wrapped it, too. One as short as `x` would only garble the text."""
    for secret in sorted((each for each in secrets if len(each) >= _SHORTEST_SECRET), key=len, reverse=True):
        if secret in text.replace("\n", ""):
            pattern = "\n?".join(map(re.escape, secret))
            text = re.sub(pattern, lambda match: REDACTED + "\n" * match[0].count("\n") * keep_lines, text)
        # A game, a title or the screen's edge may have cut it short. The parts of a path are no secret.
        if secret in _of_games and len(secret) > _SHORTEST_PART and not secret.startswith(("/", "~")):
            pieces, end = [], -1
            for match in _parts(secret).finditer(text):
                pieces += [text[max(end, 0) : match.start()], REDACTED] * (match.start() > end)
                end = match.start() + _SHORTEST_PART
            text = "".join(pieces) + text[max(end, 0) :]
    return text


def is_named_as_secret(name: str, value: str) -> bool:
    """For a game's variable. In games, a short `key` or `token` is one that was pressed or parsed."""
    match = _SECRET_VARIABLE.search(name.rpartition(".")[2])
    return bool(match and value) and (len(value) >= _SHORTEST_SECRET or bool(match and match[1]))


def redacted(text: str, *known: str, keep_lines: bool = False) -> str:
    """Without the known secrets, and without anything in the form of a key."""
    return _KNOWN_FORMS.sub(
        lambda match: REDACTED + "\n" * match[0].count("\n") * keep_lines, without(known, text, keep_lines)
    )


def redacted_throughout(value: Any, known: Iterable[str] = ()) -> Any:
    """For a JSON document."""
    known = tuple(known)
    if isinstance(value, dict):
        return {key: redacted_throughout(inner, known) for key, inner in value.items()}
    if isinstance(value, list | tuple):
        return [redacted_throughout(inner, known) for inner in value]
    return redacted(value, *known) if type(value) is str else value


def redacted_source(text: str, *known: str) -> str:
    """Also hides a string that is assigned to a name such as `password`. Every line keeps its number."""

    def hide(match: re.Match[str]) -> str:
        name, joint, quote, value = match.groups()
        return f"{name}{joint}{quote}{REDACTED}{quote}" if is_named_as_secret(name, value) else match[0]

    return _ASSIGNED_STRING.sub(hide, redacted(text, *known, keep_lines=True))
