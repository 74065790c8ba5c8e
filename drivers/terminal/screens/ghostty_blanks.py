"""Mends the blank cells in what Ghostty's formatter writes.

It takes a row that holds only an erased background for empty, and gives the cells that the cursor jumped
over the style of the text before them.
"""

import re
import weakref
from functools import lru_cache
from itertools import groupby
from typing import Any

from pyghostty._ffi import check, ffi, lib

from playtroupe.drivers.terminal.screens.ghostty_types import c_type, new
from playtroupe.model.styled import PLAIN, Style, styled_rows

# Underline, reverse, strike or a background.
_MAY_MARK_BLANKS = re.compile(rb"\x1b\[(?:[0-9:]*;)*0*(?:[479]|21|4[0-8]|10[0-7])(?:[;:][0-9;:]*)?m")
_LONGEST_SGR = 64
_CELL_BYTES = ffi.sizeof(c_type("GhosttyCell"))
_UNTOUCHED = 0


def _cell_value(cell: int, field: int, kind: str) -> Any:
    value = new(kind)
    check(lib.ghostty_cell_get(cell, field, value), "cell_get")
    return value[0]


@lru_cache(maxsize=1024)
def _erased_style(cell: int) -> Style:
    content = _cell_value(cell, lib.GHOSTTY_CELL_DATA_CONTENT_TAG, "GhosttyCellContentTag")
    if content == lib.GHOSTTY_CELL_CONTENT_BG_COLOR_PALETTE:
        return Style(background=_cell_value(cell, lib.GHOSTTY_CELL_DATA_COLOR_PALETTE, "uint8_t"))
    if content == lib.GHOSTTY_CELL_CONTENT_BG_COLOR_RGB:
        colour = _cell_value(cell, lib.GHOSTTY_CELL_DATA_COLOR_RGB, "GhosttyColorRgb")
        return Style(background=(colour.r, colour.g, colour.b))
    return PLAIN


@lru_cache(maxsize=4096)
def _shows_a_space(cell: int) -> bool:
    if _cell_value(cell, lib.GHOSTTY_CELL_DATA_WIDE, "GhosttyCellWide") != lib.GHOSTTY_CELL_WIDE_NARROW:
        return False
    code = _cell_value(cell, lib.GHOSTTY_CELL_DATA_CODEPOINT, "uint32_t")
    return bool(code <= 0x20 or 0x7F <= code <= 0x9F)


def _written(runs: list[tuple[str, Style]]) -> str:
    return "".join(text if style == PLAIN else f"{style.sgr()}{text}\x1b[0m" for text, style in runs)


@lru_cache(maxsize=1024)
def _erased_row(cells: bytes) -> str:
    styles = map(_erased_style, memoryview(cells).cast("Q"))
    return _written([(" " * len(list(run)), style) for style, run in groupby(styles)]).rstrip(" ")


@lru_cache(maxsize=4096)
def _has_marked_spaces(row: str) -> bool:
    return any(" " in text and style.marks_blanks for text, style in styled_rows(row)[0])


@lru_cache(maxsize=1024)
def _without_bleeding(row: str, cells: bytes) -> str:
    """Empty if the row is right. Spaces are paired with cells in order, which needs no widths."""
    drawn = memoryview(cells).cast("Q")[: -(len(cells.rstrip(b"\0")) // -_CELL_BYTES)].tolist()
    if _UNTOUCHED not in drawn:
        return ""
    spaces = filter(_shows_a_space, drawn)
    runs, bled = [], False
    for text, style in styled_rows(row)[0]:
        marks = [letter == " " and next(spaces, None) == _UNTOUCHED for letter in text]
        if style.marks_blanks and any(marks):
            bled = True
            for blank, part in groupby(zip(marks, text, strict=True), lambda pair: pair[0]):
                runs.append(("".join(letter for _, letter in part), PLAIN if blank else style))
        else:
            runs.append((text, style))
    return _written(runs) if bled else ""


class Blanks:
    """Looks only at the rows that have changed, and at none until a style that shows on blanks is used."""

    def __init__(self, terminal: Any, used: bool = False) -> None:
        self._terminal = terminal
        state, self._iterator = new("GhosttyRenderState"), new("GhosttyRenderStateRowIterator")
        check(lib.ghostty_render_state_new(ffi.NULL, state), "render_state_new")
        weakref.finalize(self, lib.ghostty_render_state_free, state[0])
        check(lib.ghostty_render_state_row_iterator_new(ffi.NULL, self._iterator), "row_iterator_new")
        weakref.finalize(self, lib.ghostty_render_state_row_iterator_free, self._iterator[0])
        self._state = state[0]
        self._y, self._view = new("uint16_t"), new("GhosttyCellsView")
        self._mended: dict[int, str] = {}
        self.used, self._tail = used, b""

    def note(self, output: bytes) -> None:
        if not self.used:
            output = self._tail + output
            self.used, self._tail = bool(_MAY_MARK_BLANKS.search(output)), output[-_LONGEST_SGR:]

    def mend(self, styled: str, height: int) -> str:
        if not self.used:
            return styled
        rows = styled.split("\n")
        rows += [""] * (height - len(rows))
        self._update(rows)
        if not self._mended:
            return styled
        for y, row in self._mended.items():
            if y < height:
                rows[y] = row
        return "\n".join(rows).rstrip("\n")

    def _update(self, rows: list[str]) -> None:
        check(lib.ghostty_render_state_update(self._state, self._terminal), "render_state_update")
        lib.ghostty_render_state_get(self._state, lib.GHOSTTY_RENDER_STATE_DATA_ROW_ITERATOR, self._iterator)
        iterator, view, next_row = (
            self._iterator[0],
            self._view,
            lib.ghostty_render_state_row_iterator_next_dirty,
        )
        while next_row(iterator, self._y):
            y = self._y[0]
            self._mended.pop(y, None)
            if not (row := rows[y]) or ("\x1b" in row and _has_marked_spaces(row)):
                lib.ghostty_render_state_row_get(iterator, lib.GHOSTTY_RENDER_STATE_ROW_DATA_CELLS_RAW, view)
                cells = ffi.buffer(view.ptr, view.len * _CELL_BYTES)[:]
                if mended := _without_bleeding(row, cells) if row else _erased_row(cells):
                    self._mended[y] = mended
        lib.ghostty_render_state_clean(self._state)
