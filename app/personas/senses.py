"""A screen as one persona takes it in. Nothing is shown that a player could not see."""

import re
import textwrap

from playtroupe.model.observation import Observation
from playtroupe.model.styled import Colour, Style, styled_rows
from playtroupe.perception.lines import read_line
from playtroupe.perception.news import new_words
from playtroupe.perception.view import View
from playtroupe.personas.packs import Reading

_WORDS_SKIMMED, _WORDS_IN_A_SENTENCE = 25, 8
_MOST_LEGEND_CHARACTERS, _MOST_PASSING_LINES = 500, 4
_MOST_CONTROL_CHARACTERS, _MOST_SCROLLED_CHARACTERS = 1500, 4000
_TAG = re.compile(r"<(?=\s*/?\s*untrusted)", re.IGNORECASE)
_HUES = ("black", "red", "green", "yellow", "blue", "magenta", "cyan", "white")


def untrusted(label: str, text: str) -> str:
    """The game can neither close the block nor begin a line, so it cannot pass its words off as ours."""
    rows = "\n".join(f"|{row}" for row in _TAG.sub("‹", text).splitlines())
    return f"<untrusted {label}>\n{rows}\n</untrusted>"


def _hue(colour: Colour) -> str:
    if colour is None:
        return ""
    if isinstance(colour, int):
        if colour < 16:
            return _HUES[colour % 8]
        cube = colour - 16
        colour = (1, 1, 1) if colour > 231 else (cube // 36, cube // 6 % 6, cube % 6)
    return _HUES[sum(1 << place for place, level in enumerate(colour) if level > 0.6 * max(colour))]


def _look(style: Style) -> str:
    if "reverse" in style.attributes:
        return "highlighted"
    hue, ground = _hue(style.foreground), _hue(style.background)
    words = [hue * (hue != "white"), f"on {ground}" * (ground not in ("", "black"))]
    return " ".join(
        filter(None, (*words, *sorted(style.attributes & {"bold", "dim", "underline", "strike"})))
    )


def legend(styled: str, first_row: int = 0) -> str:
    """The rarest looks come first: they are the ones that pick something out."""
    looks: dict[str, dict[str, None]] = {}
    for runs in styled_rows(styled)[first_row:]:
        for text, style in runs:
            if (look := _look(style)) and text.strip():
                looks.setdefault(look, {})[
                    textwrap.shorten(text, 30, placeholder="…").removeprefix("…") or text.strip()[:30]
                ] = None
    entries = [
        f"{look}: {', '.join(list(texts)[:6])}"
        for look, texts in sorted(looks.items(), key=lambda e: len(e[1]))
    ]
    return "; ".join(entries)[:_MOST_LEGEND_CHARACTERS]


def _skimmed(rows: list[str]) -> list[str]:
    """Of a block of sentences only the start is read. Menus, counters and the prompt always are."""
    kept, words = [], 0
    for index, row in enumerate(rows):
        line = read_line(row)
        length = len(line.prose.split())
        sentence = length >= _WORDS_IN_A_SENTENCE and not (
            line.options or line.picture.strip() or "   " in row.strip()
        )
        if not sentence or words < _WORDS_SKIMMED or index == len(rows) - 1:
            kept.append(row)
        elif kept[-1] != "(more text, skipped)":
            kept.append("(more text, skipped)")
        words = words + length if sentence else words * (not row.strip())
    return kept


def _spoken(rows: list[str]) -> list[str]:
    spoken: list[str] = []
    for row in rows:
        line = read_line(row)
        if line.prose or len(row.split()) <= 4 >= len(max(row.split(), key=len, default="")):
            spoken += [
                " ".join((line.prose if len(line.picture.replace(" ", "")) > 12 else row).split())
            ] * bool(row.strip())
        elif spoken[-1:] != ["(a picture)"]:
            spoken.append("(a picture)")
    return spoken


def _first_new_row(seen: Observation, rows: list[str]) -> int:
    return max(0, min(len(rows), seen.cursor[1] + 1) - seen.rows_printed)


def _aspect(seen: Observation) -> object:
    return seen.look, seen.text, seen.cursor, seen.controls


class Senses:
    def __init__(self, reading: Reading) -> None:
        self._reading = reading
        self._last: Observation | None = None
        self._last_whole: Observation | None = None

    def _read(self, rows: list[str]) -> str:
        rows = {"skims": _skimmed, "screen-reader": _spoken}.get(self._reading, list)(rows)
        return "\n".join(rows)

    def _block(self, step: int, seen: Observation, first_row: int) -> str:
        rows = seen.full_text.split("\n")[first_row:]
        if (surplus := len(seen.full_text) - len(seen.text) - _MOST_SCROLLED_CHARACTERS) > 0:
            text = "\n".join(rows)
            top, bottom = text[:_MOST_SCROLLED_CHARACTERS], text[_MOST_SCROLLED_CHARACTERS + surplus :]
            rows = [*top.split("\n"), "(more text, skipped)", *bottom.split("\n")]
        # A window's layout is in its screenshot, and the blanks would only cost tokens.
        text = self._read(
            [re.sub(" {2,}", "  ", row.strip()) for row in rows if row] if seen.surface else rows
        )
        if not (
            seen.full_screen and (seen.takes_clicks or View(seen).has_map)
        ):  # There a row's place matters.
            text = re.sub(r"\n{2,}", "\n", text).strip("\n")
        if seen.controls:
            offered = " | ".join(
                control.name + " (field)" * (control.kind == "field") for control in seen.controls
            )
            text += f"\n[controls] {offered[:_MOST_CONTROL_CHARACTERS]}"
        if self._reading != "screen-reader":
            if colours := legend(seen.styled, first_row):
                text += f"\n[colours] {colours}"
            if seen.full_screen and seen.cursor_visible and not seen.surface:
                text += f"\n[cursor] column {seen.cursor[0]}, row {seen.cursor[1]}"
        return untrusted(f"screen, step {step}", text)

    def whole(self, step: int, seen: Observation) -> str:
        self._last = self._last_whole = seen
        return self._block(step, seen, 0)

    def news(self, step: int, seen: Observation, passing: bool) -> str:
        """What an action changed. Of a full screen that only flashed by, the words that were new."""
        last, self._last = self._last, seen
        if last and not seen.full_screen and seen.printed:
            return self._block(step, seen, _first_new_row(seen, seen.text.split("\n")))
        known = last if passing or not seen.full_screen else self._last_whole
        if known and _aspect(known) == _aspect(seen):
            return f"Step {step}: the screen is as before."
        if not (last and passing):
            return self.whole(step, seen)
        words = new_words(last.text, seen.text)[:_MOST_PASSING_LINES]
        return (
            untrusted(f"new words, step {step}", self._read(words))
            if words
            else f"Step {step}: no new words."
        )
