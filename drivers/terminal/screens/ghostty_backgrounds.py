"""Rows that hold only an erased background colour, which Ghostty's formatter takes for empty."""

import re
import weakref
from functools import lru_cache
from itertools import groupby
from typing import Any

from pyghostty._ffi import check, ffi, lib

from playtroupe.model.styled import PLAIN, Style

_MAY_SET_BACKGROUND = re.compile(rb"[\[;]0*(?:4[0-8]|10[0-7])[;:m]")
_CELL_BYTES = ffi.sizeof("GhosttyCell")


def _cell_value(cell: int, field: int, kind: str) -> Any:
    value = ffi.new(f"{kind}*")
    check(lib.ghostty_cell_get(cell, field, value), "cell_get")
    return value


@lru_cache(maxsize=1024)
def _cell_style(cell: int) -> Style:
    content = _cell_value(cell, lib.GHOSTTY_CELL_DATA_CONTENT_TAG, "GhosttyCellContentTag")[0]
    if content == lib.GHOSTTY_CELL_CONTENT_BG_COLOR_PALETTE:
        return Style(background=_cell_value(cell, lib.GHOSTTY_CELL_DATA_COLOR_PALETTE, "uint8_t")[0])
    if content == lib.GHOSTTY_CELL_CONTENT_BG_COLOR_RGB:
        colour = _cell_value(cell, lib.GHOSTTY_CELL_DATA_COLOR_RGB, "GhosttyColorRgb")
        return Style(background=(colour.r, colour.g, colour.b))
    return PLAIN


@lru_cache(maxsize=256)
def _painted(cells: bytes) -> str:
    styles = map(_cell_style, memoryview(cells).cast("Q"))
    runs = ((style, " " * len(list(run))) for style, run in groupby(styles))
    return "".join(run if style == PLAIN else f"{style.sgr()}{run}\x1b[0m" for style, run in runs).rstrip(" ")


class Backgrounds:
    """Looks only at the rows that changed since the last call, and at none until a background is used."""

    def __init__(self, terminal: Any) -> None:
        self._terminal = terminal
        state, self._iterator = ffi.new("GhosttyRenderState*"), ffi.new("GhosttyRenderStateRowIterator*")
        check(lib.ghostty_render_state_new(ffi.NULL, state), "render_state_new")
        weakref.finalize(self, lib.ghostty_render_state_free, state[0])
        check(lib.ghostty_render_state_row_iterator_new(ffi.NULL, self._iterator), "row_iterator_new")
        weakref.finalize(self, lib.ghostty_render_state_row_iterator_free, self._iterator[0])
        self._state = state[0]
        self._y, self._cells = ffi.new("uint16_t*"), ffi.new("GhosttyCellsView*")
        self._rows: dict[int, str] = {}
        self._used, self._tail = False, b""

    def note(self, output: bytes) -> None:
        if not self._used:
            output = self._tail + output
            self._used, self._tail = bool(_MAY_SET_BACKGROUND.search(output)), output[-8:]

    def added_to(self, styled: str, height: int) -> str:
        if not self._used:
            return styled
        rows = styled.split("\n")
        if len(rows) == height and all(rows):
            return styled
        rows += [""] * (height - len(rows))
        self._update(rows)
        if not self._rows:
            return styled
        return "\n".join([row or self._rows.get(y, "") for y, row in enumerate(rows)]).rstrip("\n")

    def _update(self, rows: list[str]) -> None:
        check(lib.ghostty_render_state_update(self._state, self._terminal), "render_state_update")
        lib.ghostty_render_state_get(self._state, lib.GHOSTTY_RENDER_STATE_DATA_ROW_ITERATOR, self._iterator)
        iterator, cells = self._iterator[0], self._cells
        while lib.ghostty_render_state_row_iterator_next_dirty(iterator, self._y):
            y = self._y[0]
            self._rows.pop(y, None)
            if not rows[y]:
                lib.ghostty_render_state_row_get(iterator, lib.GHOSTTY_RENDER_STATE_ROW_DATA_CELLS_RAW, cells)
                if painted := _painted(ffi.buffer(cells.ptr, cells.len * _CELL_BYTES)[:]):
                    self._rows[y] = painted
        lib.ghostty_render_state_clean(self._state)
