"""The game's side of the file that `instruments/page.py` lays out."""

from __future__ import annotations

import mmap
import os

LOG_LENGTH, STEP, MODE, MOST_VARIABLES, COUNTERS_AT, LOG_AT, VARIABLES_AT, INPUT_LENGTH = range(8)
SURVEY_STATE, VARIABLES_SERIAL, VARIABLES_LENGTH = range(72, 75)
CHEATS_LENGTH = 76
PLAY, SURVEY, EXPLAIN = range(3)
RECORD, FIELD = "\x1e", "\x1f"
_INPUT_AT, _BUDGETS_AT, _ROOM = 32, 512, 1 << 17

PATH = os.environ["PLAYTROUPE_SIGNALS"]
with open(PATH, "r+b", buffering=0) as _file:
    _bytes = memoryview(mmap.mmap(_file.fileno(), 0))
header = _bytes[:_BUDGETS_AT].cast("I")
budgets = _bytes[_BUDGETS_AT : header[COUNTERS_AT]]
counters = _bytes[header[COUNTERS_AT] : header[LOG_AT]].cast("I")
_log, _variables = _bytes[header[LOG_AT] :][:_ROOM], _bytes[header[VARIABLES_AT] :][:_ROOM]


def typed() -> str:
    return str(_bytes[_INPUT_AT : _INPUT_AT + header[INPUT_LENGTH]], "utf-8", "replace")


def take_cheats() -> str:
    length, header[CHEATS_LENGTH] = header[CHEATS_LENGTH], 0
    return str(_bytes[header[VARIABLES_AT] + _ROOM :][:length], "utf-8")


def log(*fields: str) -> None:
    record, start = (FIELD.join(fields) + RECORD).encode("utf-8", "replace"), header[LOG_LENGTH]
    if start + len(record) <= _ROOM:
        _log[start : start + len(record)] = record
        header[LOG_LENGTH] = start + len(record)


def put_variables(rows: list[str]) -> None:
    text = RECORD.join(rows).encode("utf-8", "replace")
    if len(text) > _ROOM:
        text = text[: text.rindex(RECORD.encode(), 0, _ROOM)]
    _variables[: len(text)] = text
    header[VARIABLES_LENGTH] = len(text)
    header[VARIABLES_SERIAL] += 1
