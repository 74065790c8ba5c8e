"""Reads a styled screen into runs of one style."""

import re
from functools import lru_cache
from typing import NamedTuple

Colour = int | tuple[int, int, int] | None

_SGR = re.compile(r"\x1b\[([0-9;:]*)m")
_TURNS_ON = {
    1: "bold",
    2: "dim",
    3: "italic",
    4: "underline",
    5: "blink",
    7: "reverse",
    8: "conceal",
    9: "strike",
}
_TURNS_OFF = {20 + code: {name} for code, name in _TURNS_ON.items()} | {21: set(), 22: {"bold", "dim"}}


class Style(NamedTuple):
    foreground: Colour = None
    background: Colour = None
    attributes: frozenset[str] = frozenset()

    def sgr(self) -> str:
        codes = ["0", *(str(code) for code, name in _TURNS_ON.items() if name in self.attributes)]
        for lead, colour in ((38, self.foreground), (48, self.background)):
            if isinstance(colour, int):
                codes.append(f"{lead};5;{colour}")
            elif colour:
                codes.append(f"{lead};2;{colour[0]};{colour[1]};{colour[2]}")
        return f"\x1b[{';'.join(codes)}m"

    @property
    def marks_blanks(self) -> bool:
        return self.background is not None or not self.attributes.isdisjoint(
            ("reverse", "underline", "strike")
        )


PLAIN = Style()
Run = tuple[str, Style]


def _number(text: str) -> int:
    return int(text[:6] or 0)


def _extended_colour(fields: list[str]) -> Colour:
    values = [_number(field) % 256 for field in fields[1:]]
    if fields[:1] == ["5"] and values:
        return values[0]
    return (values[-3], values[-2], values[-1]) if fields[:1] == ["2"] and len(values) >= 3 else None


@lru_cache(maxsize=4096)
def apply_sgr(style: Style, parameters: str) -> Style:
    foreground, background, attributes = style
    fields = parameters.split(";")
    while fields:
        first, *parts = fields.pop(0).split(":")
        code = _number(first)
        if code in (38, 48, 58):
            if not parts:
                count = 2 if fields[:1] == ["5"] else 4
                parts, fields = fields[:count], fields[count:]
            if code == 38:
                foreground = _extended_colour(parts)
            elif code == 48:
                background = _extended_colour(parts)
        elif code == 0:
            foreground, background, attributes = PLAIN
        elif code == 4 and parts == ["0"]:
            attributes -= {"underline"}
        elif code in _TURNS_ON:
            attributes |= {_TURNS_ON[code]}
        elif code in _TURNS_OFF:
            attributes -= _TURNS_OFF[code]
        elif 30 <= code <= 39 or 90 <= code <= 97:
            foreground = None if code == 39 else code % 10 + 8 * (code >= 90)
        elif 40 <= code <= 49 or 100 <= code <= 107:
            background = None if code == 49 else code % 10 + 8 * (code >= 100)
    return Style(foreground, background, attributes)


@lru_cache(maxsize=4096)
def _row_runs(row: str, style: Style) -> tuple[tuple[Run, ...], Style]:
    runs: list[Run] = []
    for index, piece in enumerate(_SGR.split(row)):
        if index % 2:
            style = apply_sgr(style, piece)
        elif piece and runs and runs[-1][1] == style:
            runs[-1] = (runs[-1][0] + piece, style)
        elif piece:
            runs.append((piece, style))
    return tuple(runs), style


def styled_rows(styled: str) -> list[tuple[Run, ...]]:
    rows, style = [], PLAIN
    for row in styled.split("\n"):
        runs, style = _row_runs(row, style)
        rows.append(runs)
    return rows
