"""Text to read: paragraphs that wrap, and screens and traces that scroll sideways."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from rich.segment import Segment
from rich.text import Text
from textual.binding import Binding
from textual.geometry import Region, Size
from textual.scroll_view import ScrollView
from textual.strip import Strip

from playtroupe.model.text import harmless
from playtroupe.tui.theme import rich_style
from playtroupe.tui.widgets.canvas import Canvas, paint
from playtroupe.tui.words import Line, Span, fit, plain


class Para(NamedTuple):
    line: Line = ()
    label: Span = ("", "")
    """Stands to the left. The text hangs beside it."""
    wraps: bool = True


GAP = Para()


def say(text: str, tone: str = "") -> Para:
    return Para([(text, tone)])


def labelled(label: str, text: str, tone: str = "", width: int = 10) -> Para:
    return Para([(text, tone)], (fit(label, width), "muted"))


def bullet(text: str, mark: str = "•", tone: str = "muted") -> Para:
    return Para([(text, "")], (f"{mark} ", tone))


def section(heading: str, body: Iterable[Para]) -> list[Para]:
    """Nothing, if there is nothing to put under it."""
    paras = list(body)
    return [GAP, say(heading, "bold key"), *paras] if paras else []


def verbatim(text: str, tone: str = "") -> list[Para]:
    return [Para([(row, tone)], wraps=False) for row in text.split("\n")] if text else []


class Page(ScrollView, can_focus=True):
    BINDINGS = [Binding("j", "scroll_down", show=False), Binding("k", "scroll_up", show=False)]

    def __init__(self, title: str = "", paras: Iterable[Para] = (), *, id: str | None = None) -> None:
        super().__init__(id=id, classes="box")
        self.border_title = plain(title)
        self._paras = list(paras)
        self._strips: list[Strip] = []
        self._laid_out_for: tuple[int, str] | None = None

    @property
    def text(self) -> str:
        return "\n".join(para.label[0] + "".join(text for text, _ in para.line) for para in self._paras)

    def show(self, paras: Iterable[Para], keep_place: bool = False) -> None:
        self._paras, self._laid_out_for = list(paras), None
        self._lay_out()
        if not keep_place:
            self.scroll_to(0, 0, animate=False, immediate=True)

    def on_mount(self) -> None:
        self.app.theme_changed_signal.subscribe(self, lambda _: self._lay_out())

    def on_resize(self) -> None:
        self._lay_out()

    def _lay_out(self) -> None:
        # The scroll bar's column is always left free, so that its coming does not change the wrapping.
        width, theme = self.size.width - 1, self.app.theme
        if width > 0 and self._laid_out_for != (width, theme):
            self._laid_out_for = (width, theme)
            self._strips = [row for para in self._paras for row in self._rows(para, width, theme)]
            self.virtual_size = Size(
                max((row.cell_length for row in self._strips), default=0), len(self._strips)
            )
            self.refresh()

    def _rows(self, para: Para, width: int, theme: str) -> Iterator[Strip]:
        spans = [(harmless(text).expandtabs(4), rich_style(theme, tone)) for text, tone in para.line]
        label = Segment(harmless(para.label[0]), rich_style(theme, para.label[1]))
        whole = Strip([label, *(Segment(*span) for span in spans)])
        if "\n" not in whole.text and (not para.wraps or whole.cell_length <= width):
            yield whole
            return
        for row in Text.assemble(*spans).wrap(self.app.console, max(8, width - label.cell_length)):
            row.rstrip()
            yield Strip([label, *row.render(self.app.console)])
            label = Segment(" " * label.cell_length)

    def render_lines(self, crop: Region) -> list[Strip]:
        return paint(self, crop, self._line, super().render_lines)

    def _line(self, y: int, canvas: Canvas) -> Strip:
        if (y := y + canvas.top) >= len(self._strips):
            return canvas.strip(())
        return (
            self._strips[y]
            .apply_style(canvas.base)
            .crop_extend(canvas.left, canvas.left + canvas.width, canvas.base)
        )
