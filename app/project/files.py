"""Reads users' TOML and JSON files, however their editor saved them."""

import codecs
import json
import tomllib
from pathlib import Path
from typing import Any

from playtroupe.model.errors import InputError
from playtroupe.model.replay import MOST_STEPS

LARGEST_FILE_BYTES = 64 << 20
DEEPEST_NESTING = 64
_MOST_VALUES = 10 * MOST_STEPS


def read_text(path: Path) -> str:
    try:
        with path.open("rb") as file:
            data = file.read(LARGEST_FILE_BYTES + 1)
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}.", "Check the path.") from None
    if len(data) > LARGEST_FILE_BYTES:
        raise InputError(
            f"{path} is over {LARGEST_FILE_BYTES >> 20} MB.", "Check that it is the file you meant."
        )
    wide = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    try:
        return data.decode("utf-16" if wide else "utf-8-sig").replace("\r\n", "\n").replace("\r", "\n")
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise InputError(f"{path}: line {line} is not UTF-8 text.", "Save the file as UTF-8.") from None


def _check_nesting(data: object) -> None:
    level = [data]
    for _ in range(DEEPEST_NESTING + 1):
        inner = (
            each.values() if isinstance(each, dict) else each
            for each in level
            if isinstance(each, dict | list)
        )
        level = [value for values in inner for value in values]
    if level:
        raise RecursionError


def _too_deep(source: object) -> InputError:
    return InputError(
        f"{source} is nested more than {DEEPEST_NESTING} deep.", "Check that it is the file you meant."
    )


def read_toml(path: Path) -> dict[str, Any]:
    return parse_toml(read_text(path), str(path))


def parse_toml(text: str, source: str) -> dict[str, Any]:
    try:
        _check_nesting(data := tomllib.loads(text))
        return data
    except RecursionError:
        raise _too_deep(source) from None
    except ValueError as error:
        hint = "Write patterns in 'single quotes'." if "\\" in str(error) else "Correct that line."
        if "\xa0" in text or text.lstrip().startswith("```"):
            hint = "It has a no-break space or a ``` line, as pasted text often does. Remove that."
        raise InputError(f"{source} is not valid TOML: {error}.", hint) from None


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    table: dict[str, Any] = {}
    for name, value in pairs:
        if table.setdefault(name, value) != value:
            raise ValueError(f"{name!r} is given twice")
    return table


def read_json(path: Path) -> object:
    text = read_text(path)
    if sum(map(text.count, ",[{")) > _MOST_VALUES:  # Each takes far more room once it is read.
        raise InputError(
            f"{path} holds over {_MOST_VALUES:,} values.",
            f"Check that it is the file you meant. A replay may have up to {MOST_STEPS:,} steps.",
        )
    try:
        data: object = json.loads(text, object_pairs_hook=_without_repeats)
        _check_nesting(data)
    except RecursionError:
        raise _too_deep(path) from None
    except ValueError as error:
        raise InputError(
            f"{path} is not valid JSON: {error}.", "Correct that, or restore the file."
        ) from None
    return data
