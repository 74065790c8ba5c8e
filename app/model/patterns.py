"""Users' regular expressions, which run under a time limit."""

from functools import lru_cache

import regex

from playtroupe.model.errors import InputError

SECONDS_PER_MATCH = 1.0
BACKSPACE = "\b"


@lru_cache(maxsize=512)
def _compiled(pattern: str) -> regex.Pattern[str]:
    # No screen holds a backspace. It is what TOML and JSON make of the \b in "\bwin\b".
    return regex.compile(pattern.replace(BACKSPACE, r"\b"), regex.MULTILINE)


def checked_pattern(pattern: str) -> str:
    try:
        _compiled(pattern)
    except (regex.error, RecursionError, OverflowError) as error:
        raise ValueError(f"{pattern!r} is not a regular expression: {error}") from None
    return pattern


def _too_slow(pattern: str) -> InputError:
    return InputError(
        f"The pattern {pattern!r} took over {SECONDS_PER_MATCH:g} s on one screen.",
        "Simplify it: repeats inside repeats, such as (a+)+, are the usual cause.",
    )


def matches(pattern: str, text: str) -> bool:
    try:
        return _compiled(pattern).search(text, timeout=SECONDS_PER_MATCH) is not None
    except TimeoutError:
        raise _too_slow(pattern) from None


def masked(patterns: tuple[str, ...], text: str) -> str:
    for pattern in patterns:
        try:
            text = _compiled(pattern).sub("~", text, timeout=SECONDS_PER_MATCH)
        except TimeoutError:
            raise _too_slow(pattern) from None
    return text


def last_match(pattern: str, text: str) -> regex.Match[str] | None:
    try:
        found = list(_compiled(pattern).finditer(text, timeout=SECONDS_PER_MATCH))
    except TimeoutError:
        raise _too_slow(pattern) from None
    return found[-1] if found else None
