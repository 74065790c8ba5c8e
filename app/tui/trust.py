"""Asks before a game runs without a sandbox."""

from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal, VerticalScroll
from textual.screen import ModalScreen
from textual.widgets import Button, Static

from playtroupe.model.errors import TrustRequired
from playtroupe.tui.words import plain


class TrustDialog(ModalScreen[bool]):
    AUTO_FOCUS = "#cancel"
    BINDINGS = [Binding("escape", "dismiss(False)", "Cancel")]  # noqa: RUF012

    def __init__(self, refusal: TrustRequired) -> None:
        super().__init__()
        self._refusal = refusal

    def compose(self) -> ComposeResult:
        with VerticalScroll(classes="dialog question", can_focus=False) as box:
            box.border_title = "Run without a sandbox?"
            yield Static(plain(f"{self._refusal.cause}\n\n{self._refusal.next_step}"))
            with Horizontal(classes="buttons"):
                yield Button("Cancel", id="cancel")
                yield Button("I trust this game", id="trust", variant="warning")

    def on_button_pressed(self, pressed: Button.Pressed) -> None:
        self.dismiss(pressed.button.id == "trust")
