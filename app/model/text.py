"""Makes a game's output safe to show and to search."""

import re
from functools import lru_cache

_ESCAPES = re.compile(r"\x1b(?:\[[0-?]*[ -/]*[@-~]|[\]PX^_][^\x07\x1b]*(?:\x07|\x1b\\)?|[ -/]*[0-~])?")
_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")
_ROW_MOVES = re.compile(r"\x1b\[[0-9;]*[HfdEF]")
_LONG_RUN = re.compile(r"(\S)\1{299,}+")
# Controls, lone surrogates, and the marks that reorder text.
_UNSAFE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


@lru_cache(maxsize=4)
def printed_text(output: str) -> str:
    """Raw terminal output without its control sequences. A jump to another row becomes a line break."""
    text = output.replace("\r", "")
    if "\x1b" in text:
        text = _ESCAPES.sub("", _ROW_MOVES.sub("\n", text))
    return text if text.replace("\n", "").isprintable() else _CONTROLS.sub("", text)


def harmless(text: str) -> str:
    """Text that no terminal will act on."""
    return _UNSAFE.sub("\ufffd", text)


def last_lines(text: str, count: int) -> str:
    """A long run of one character, such as the echo of an overlong input, would crowd out what the game said."""
    lines = [line.rstrip() for line in text.splitlines() if line.strip()][-count:]
    return _LONG_RUN.sub(lambda run: f"{run[0][:12]}… ({len(run[0])} characters)", "\n".join(lines))


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
