"""The fallback emulator, for platforms with no Ghostty wheel."""

import re
from collections.abc import Callable
from itertools import groupby
from typing import Any

from pyte import modes

from playtroupe.drivers.terminal.screens.pyte_grid import Grid
from playtroupe.drivers.terminal.screens.queries import colour_report, window_report
from playtroupe.drivers.terminal.screens.sequences import Tokenizer
from playtroupe.model.size import Size
from playtroupe.model.styled import PLAIN

_PARAMETERS = re.compile(r"([<=>?]?)([0-9;:]*)([ -/]*)")
_DEVICE = "\x1b[?62;22c"
_KNOWN_MODES = frozenset({1, 6, 7, 9, 25, 47, 1000, 1002, 1003, 1006, 1047, 1049})

# Commands that take a count, in which 0 means 1.
_COUNTED: dict[str, Callable[[Grid, int], None]] = {
    "@": Grid.insert_characters,
    "A": lambda grid, count: grid.move_rows(-count),
    "B": Grid.move_rows,
    "C": Grid.cursor_forward,
    "D": Grid.cursor_back,
    "G": Grid.cursor_to_column,
    "L": lambda grid, count: grid.shift_lines(-count),
    "M": Grid.shift_lines,
    "P": Grid.shift_characters,
    "X": lambda grid, count: grid.erase_columns(grid.cursor.x, grid.cursor.x + count),
    "`": Grid.cursor_to_column,
    "a": Grid.cursor_forward,
    "d": lambda grid, row: grid.cursor_position(row, grid.cursor.x + 1),
    "e": Grid.move_rows,
}


class PyteScreen:
    def __init__(self, size: Size) -> None:
        self._grid = Grid(size.cols, size.rows)
        self._tokenizer = Tokenizer()
        self._modes = {7, 25}

    def feed(self, output: bytes) -> bytes:
        replies = []
        for kind, body, final in self._tokenizer.tokens(output):
            if kind == "text":
                self._grid.draw(body)
            elif kind == "control":
                self._control(body)
            elif kind == "escape":
                replies.append(self._escape(body, final))
            elif kind == "osc":
                replies.append(colour_report(body, final))
            elif match := _PARAMETERS.fullmatch(body):
                replies.append(self._csi(match[1] + match[3] + final, match[2]))
        return "".join(replies).encode()

    def _leave_margin(self) -> None:
        """pyte parks the cursor past the last column while a wrap is pending."""
        self._grid.cursor.x = min(self._grid.cursor.x, self._grid.columns - 1)

    def _control(self, character: str) -> None:
        grid = self._grid
        if character == "\r":
            grid.carriage_return()
        elif character in "\n\v\f":
            self._leave_margin()
            grid.linefeed()
        elif character == "\b":
            grid.backspace()
        elif character == "\t" and grid.cursor.x < grid.columns:
            grid.tab()
        elif character in "\x0e\x0f":
            grid.shifted = int(character == "\x0e")

    def _escape(self, intermediate: str, final: str) -> str:
        grid = self._grid
        if intermediate in ("(", ")"):
            grid.charsets[intermediate == ")"] = final
        elif intermediate:
            pass
        elif final in "DEM":
            self._leave_margin()
            (grid.reverse_index if final == "M" else grid.index)()
            if final == "E":
                grid.carriage_return()
        elif final in "78H":
            {"7": grid.save_cursor, "8": grid.restore_cursor, "H": grid.set_tab_stop}[final]()
        elif final == "c":
            grid.reset()
            self._modes = {7, 25}
        return _DEVICE if (intermediate, final) == ("", "Z") else ""

    def _csi(self, command: str, parameters: str) -> str:
        grid = self._grid
        if command == "m":
            grid.set_style(parameters)
            return ""
        if ":" in parameters:
            return ""
        numbers = [min(int(field[-9:] or 0), 65535) for field in parameters.split(";")]
        first, second = [*numbers, 0][:2]
        if command in _COUNTED or command in ("E", "F", "H", "f", "I", "Z", "J", "K", "?J", "?K"):
            self._leave_margin()
        match command:
            case _ if command in _COUNTED:
                _COUNTED[command](grid, first or 1)
            case "E" | "F":
                grid.move_rows((first or 1) * (1 if command == "E" else -1))
                grid.carriage_return()
            case "H" | "f":
                grid.cursor_position(first, second)
            case "I":
                for _ in range(min(first or 1, grid.columns)):
                    grid.tab()
            case "Z":
                stops = sorted({0} | {stop for stop in grid.tabstops if stop < grid.cursor.x})
                grid.cursor.x = stops[-min(first or 1, len(stops))]
            case "J" | "?J":
                grid.erase_screen(first)
            case "K" | "?K":
                grid.erase_row(first)
            case "S" | "T":
                grid.scroll((first or 1) * (1 if command == "S" else -1))
            case "b":
                grid.draw(grid.last_drawn * (first or 1))
            case "g":
                grid.clear_tab_stop(first)
            case "r":
                grid.set_region(first, second)
            case "s" | "u":
                (grid.save_cursor if command == "s" else grid.restore_cursor)()
            case "h" | "l":
                known = [mode for mode in numbers if mode in (modes.IRM, modes.LNM)]
                (grid.set_mode if command == "h" else grid.reset_mode)(*known)
            case "?h" | "?l":
                for mode in numbers:
                    self._set_private_mode(mode, command == "?h")
            case _:
                return self._reply(command, first)
        return ""

    def _reply(self, command: str, number: int) -> str:
        match command, number:
            case "n", 5:
                return "\x1b[0n"
            case "n", 6:
                x, y = self.cursor()
                return f"\x1b[{y + 1 - (self._grid.region().top if self.mode(6) else 0)};{x + 1}R"
            case "c", 0:
                return _DEVICE
            case ">c", 0:
                return "\x1b[>1;0;0c"
            case "?$p", _:
                return (
                    f"\x1b[?{number};{0 if number not in _KNOWN_MODES else 1 if self.mode(number) else 2}$y"
                )
            case "t", _:
                return window_report(number, Size(self._grid.columns, self._grid.lines))
        return ""

    def _set_private_mode(self, mode: int, on: bool) -> None:
        grid = self._grid
        (self._modes.add if on else self._modes.discard)(mode)
        if mode in (6, 7):
            (grid.set_mode if on else grid.reset_mode)(mode, private=True)
        if on and mode in (1048, 1049):
            grid.save_cursor()
        if mode in (47, 1047, 1049):
            grid.show_alternate(on)
        if on and mode == 1049:
            grid.erase_screen(2)
        if not on and mode in (1048, 1049):
            grid.restore_cursor()

    def resize(self, size: Size) -> None:
        self._grid.change_size(size.cols, size.rows)

    def _rows(self) -> list[list[Any]]:
        lines = (self._grid.buffer[y] for y in range(self._grid.lines))
        return [
            [line[x] for x in range(min(max(line, default=-1) + 1, self._grid.columns))] for line in lines
        ]

    def text(self) -> str:
        return "\n".join("".join([cell.data for cell in row]).rstrip(" ") for row in self._rows()).rstrip(
            "\n"
        )

    def styled(self) -> str:
        rows = []
        for row in self._rows():
            runs = [
                (style, "".join(cell.data for cell in cells)) for style, cells in groupby(row, lambda c: c.fg)
            ]
            rows.append(
                "".join(text if style == PLAIN else f"{style.sgr()}{text}\x1b[0m" for style, text in runs)
            )
        return "\n".join(row.rstrip(" ") for row in rows).rstrip("\n")

    def cursor(self) -> tuple[int, int]:
        return min(self._grid.cursor.x, self._grid.columns - 1), self._grid.cursor.y

    def mode(self, number: int) -> bool:
        return number in self._modes

    def alternate(self) -> bool:
        return self._grid.primary is not None
