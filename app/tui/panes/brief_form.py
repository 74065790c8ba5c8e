"""The brief's fields as boxes to type in."""

from textual.app import ComposeResult
from textual.containers import VerticalScroll
from textual.widgets import TextArea

from playtroupe.model.formats.brief import FIELDS, Brief, BriefField
from playtroupe.model.schema import validated
from playtroupe.model.text import harmless
from playtroupe.tui.words import content

_NEEDS = {
    "personas": ("personas need this", "warn"),
    "complete": ("to do", "muted"),
    "optional": ("optional", "muted"),
}


class FieldBox(TextArea):
    def __init__(self, field: BriefField) -> None:
        hint = field.hint + " One a line." * field.is_list
        super().__init__(id=field.name, classes="box", placeholder=hint, highlight_cursor_line=False)
        self.field, self.hint, self.cursor_blink = field, hint, False
        self._stored: str | tuple[str, ...] = ""
        self._loaded = ""
        self._filled: bool | None = None

    def put(self, value: str | tuple[str, ...]) -> None:
        self._stored = value
        self._loaded = harmless(value if isinstance(value, str) else "\n".join(value))
        if self.text != self._loaded:
            self.load_text(self._loaded)
        self.retitle()

    @property
    def value(self) -> str | tuple[str, ...]:
        """A field that was not touched goes back exactly as it came."""
        return self._stored if self.text == self._loaded else self.text

    @property
    def filled(self) -> bool:
        return bool(self.text.strip())

    def retitle(self) -> None:
        if self.filled != self._filled:
            self._filled = self.filled
            need, tone = _NEEDS[self.field.need]
            state = (
                [("✔ ", "good"), (self.field.label, "")]
                if self.filled
                else [(f"○ {self.field.label} ", ""), (f"({need})", tone)]
            )
            self.border_title = content(*state)


class BriefForm(VerticalScroll):
    def __init__(self) -> None:
        super().__init__()
        self.boxes = [FieldBox(field) for field in FIELDS]

    def compose(self) -> ComposeResult:
        yield from self.boxes

    def put(self, brief: Brief) -> None:
        for box in self.boxes:
            box.put(getattr(brief, box.field.name))

    def values(self) -> dict[str, object]:
        return {box.field.name: box.value for box in self.boxes}

    def missing(self, *needs: str) -> list[FieldBox]:
        return [box for box in self.boxes if box.field.need in needs and not box.filled]


def brief_of(values: dict[str, object], status: str) -> Brief:
    return validated(Brief, values | {"status": status}, "The brief")
