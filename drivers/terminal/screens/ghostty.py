"""The default emulator. It calls libghostty directly where the wrapper would cost most of a step."""

import re
import weakref
from typing import Any

from pyghostty import Terminal
from pyghostty._ffi import check, ffi, lib
from pyghostty.core import init_sized

from playtroupe.drivers.terminal.screens.ghostty_blanks import Blanks
from playtroupe.drivers.terminal.screens.ghostty_types import c_type, new
from playtroupe.drivers.terminal.screens.queries import BACKGROUND, CELL_HEIGHT, CELL_WIDTH, FOREGROUND
from playtroupe.model.size import Size

# The formatter keeps blanks that were printed, and would pass on a C1 control that came as a character.
_C1_CONTROLS = re.compile("[\x7f-\x9f]")
# Keys are sent as xterm sends them, so a game must not be offered kitty's keyboard protocol.
_KEYBOARD_PROTOCOL_REPLY = re.compile(rb"\x1b\[\?\d+u")


def _options(output_format: int, trim: bool) -> Any:
    options = init_sized("GhosttyFormatterTerminalOptions")
    options.emit, options.trim = output_format, trim
    return options


_PLAIN = _options(lib.GHOSTTY_FORMATTER_FORMAT_PLAIN, trim=True)
_STYLED = _options(lib.GHOSTTY_FORMATTER_FORMAT_VT, trim=False)


def _report_size(terminal: Any, _: Any, report: Any) -> bool:
    value = new("uint16_t")
    lib.ghostty_terminal_get(terminal, lib.GHOSTTY_TERMINAL_DATA_COLS, value)
    report.columns = value[0]
    lib.ghostty_terminal_get(terminal, lib.GHOSTTY_TERMINAL_DATA_ROWS, value)
    report.rows = value[0]
    report.cell_width, report.cell_height = CELL_WIDTH, CELL_HEIGHT
    return True


_SIZE_CALLBACK = ffi.callback(c_type("GhosttyTerminalSizeFn"), _report_size)


def _decoded(saved: bytes) -> Terminal:
    """The wrapper has no way to take a terminal that it did not make."""
    decoder, terminal = new("GhosttySnapshotDecoder"), Terminal.__new__(Terminal)
    check(lib.ghostty_snapshot_decoder_new_buf(ffi.NULL, decoder, saved, len(saved)), "decoder_new")
    terminal._t, terminal._cb_err = new("GhosttyTerminal"), None
    try:
        check(lib.ghostty_snapshot_decoder_decode(decoder[0], terminal._t), "decode")
    finally:
        lib.ghostty_snapshot_decoder_free(decoder[0])
    weakref.finalize(terminal, lib.ghostty_terminal_free, terminal._t[0])
    return terminal


class GhosttyScreen:
    def __init__(self, size: Size, saved: bytes | None = None) -> None:
        """`saved` is from another one of the same size."""
        if saved is None:
            self._terminal = Terminal(size.cols, size.rows, scrollback=0, fg=FOREGROUND, bg=BACKGROUND)
        else:
            self._terminal = _decoded(saved[1:])
        self._handle = self._terminal._t[0]
        self._replies: list[bytes] = []
        self._terminal.on_reply(self._replies.append)
        self._set(lib.GHOSTTY_TERMINAL_OPT_SCROLLBACK_MAX_BYTES, new("size_t"))
        self._set(lib.GHOSTTY_TERMINAL_OPT_SIZE, _SIZE_CALLBACK)
        self._set(lib.GHOSTTY_TERMINAL_OPT_KITTY_IMAGE_STORAGE_LIMIT, new("uint64_t"))
        self._plain = self._formatter(_PLAIN)
        self._styled = self._formatter(_STYLED)
        self._blanks, self._height = Blanks(self._handle, used=bool(saved and saved[0])), size.rows
        self._buffer = ffi.new("uint8_t[]", 1 << 14)
        self._length = new("size_t")
        self._number = new("uint16_t")
        self._screen = new("GhosttyTerminalScreen")
        self._mode = new("GhosttyTerminalModeConfig")

    def _set(self, option: int, value: Any) -> None:
        check(lib.ghostty_terminal_set(self._handle, option, value), "terminal_set")

    def _formatter(self, options: Any) -> Any:
        formatter = new("GhosttyFormatter")
        check(lib.ghostty_formatter_terminal_new(ffi.NULL, formatter, self._handle, options[0]), "formatter")
        weakref.finalize(self, lib.ghostty_formatter_free, formatter[0])
        return formatter[0]

    def _format(self, formatter: Any) -> str:
        if lib.ghostty_formatter_format_buf(formatter, self._buffer, len(self._buffer), self._length):
            self._buffer = ffi.new("uint8_t[]", self._length[0] * 2)
            check(
                lib.ghostty_formatter_format_buf(formatter, self._buffer, len(self._buffer), self._length),
                "format",
            )
        text = str(ffi.buffer(self._buffer, self._length[0]), "utf-8", "replace")
        return text if text.isascii() and "\x7f" not in text else _C1_CONTROLS.sub(" ", text)

    def feed(self, output: bytes) -> bytes:
        lib.ghostty_terminal_vt_write(self._handle, output, len(output))
        self._blanks.note(output)
        if not self._replies:
            return b""
        replies = b"".join(self._replies)
        self._replies.clear()
        return _KEYBOARD_PROTOCOL_REPLY.sub(b"", replies)

    def saved(self) -> bytes | None:
        """None in the middle of a control sequence."""
        for _ in range(2):
            if not lib.ghostty_snapshot_encode_buf(
                self._handle, self._buffer, len(self._buffer), self._length
            ):
                return bytes([self._blanks.used]) + ffi.buffer(self._buffer, self._length[0])[:]  # type: ignore[no-any-return]
            self._buffer = ffi.new("uint8_t[]", max(self._length[0], len(self._buffer)))
        return None

    def resize(self, size: Size) -> None:
        self._terminal.resize(size.cols, size.rows, CELL_WIDTH, CELL_HEIGHT)
        self._height = size.rows

    def text(self) -> str:
        text = self._format(self._plain)
        if " \n" in text:
            text = "\n".join(row.rstrip(" ") for row in text.split("\n"))
        return text.rstrip(" \n")

    def styled(self) -> str:
        styled = self._format(self._styled)
        if styled.startswith("\x1b]"):  # The formatter leads with the two default colours.
            styled = styled.split("\x1b\\", 2)[-1]
        return self._blanks.mend(styled.replace("\r", ""), self._height)

    def cursor(self) -> tuple[int, int]:
        lib.ghostty_terminal_get(self._handle, lib.GHOSTTY_TERMINAL_DATA_CURSOR_X, self._number)
        column = self._number[0]
        lib.ghostty_terminal_get(self._handle, lib.GHOSTTY_TERMINAL_DATA_CURSOR_Y, self._number)
        return column, self._number[0]

    def mode(self, number: int) -> bool:
        self._mode.mode = number
        known = lib.ghostty_terminal_get(self._handle, lib.GHOSTTY_TERMINAL_DATA_MODE, self._mode) == 0
        return known and bool(self._mode.value)

    def alternate(self) -> bool:
        lib.ghostty_terminal_get(self._handle, lib.GHOSTTY_TERMINAL_DATA_ACTIVE_SCREEN, self._screen)
        return bool(self._screen[0])
