"""Questions, small forms and things to read, over the screen that asked."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Generic, NamedTuple, TypeVar

from rich.cells import cell_len
from textual import on
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal, Vertical, VerticalScroll
from textual.screen import ModalScreen
from textual.widgets import Button, Input, Static

from playtroupe.model.errors import PlaytroupeError, TrustRequired
from playtroupe.tui.background import Background
from playtroupe.tui.widgets.bars import Hints
from playtroupe.tui.widgets.notice import Notice
from playtroupe.tui.widgets.page import Page, Para, verbatim
from playtroupe.tui.widgets.rows import Picked, Rows
from playtroupe.tui.words import fit, flat, plain

T = TypeVar("T")
CANCEL = "cancel"


class Dialog(ModalScreen[T | None], Generic[T]):
    BINDINGS = [Binding("escape", "close", "Close")]

    def leave(self, answer: T | None) -> None:
        """Keys can come faster than a screen closes."""
        if self.is_active and self.app.screen is self:
            self.dismiss(answer)

    def action_close(self) -> None:
        self.leave(None)


def buttons(choices: Mapping[str, str]) -> Horizontal:
    row = [Button(plain(label), id=name, compact=True) for name, label in choices.items()]
    for button in row:
        button.active_effect_duration = 0
    return Horizontal(*row, classes="buttons")


class Question(Dialog[str]):
    """Returns the chosen key of `choices`, or None. The focus starts on the way out, so Enter commits to nothing."""

    AUTO_FOCUS = f"#{CANCEL}"
    BINDINGS = [
        Binding("right,down,tab", "app.focus_next", "Next choice", key_display="←→"),
        Binding("left,up", "app.focus_previous", show=False),
    ]

    def __init__(self, title: str, text: str, choices: Mapping[str, str], way_out: str = "Cancel") -> None:
        super().__init__()
        self.heading, self.text, self.choices = title, text, {CANCEL: way_out, **choices}

    def compose(self) -> ComposeResult:
        with Vertical(classes="dialog") as box:
            box.border_title = plain(self.heading)
            yield VerticalScroll(Static(plain(self.text)), can_focus=False)
            yield buttons(self.choices)
        yield Hints()

    def on_button_pressed(self, pressed: Button.Pressed) -> None:
        self.leave(None if pressed.button.id == CANCEL else pressed.button.id)


class LongQuestion(Question):
    BINDINGS = [
        Binding("pagedown", "page(1)", "Scroll", key_display="PgUp PgDn"),
        Binding("pageup", "page(-1)", show=False),
    ]

    def action_page(self, by: int) -> None:
        text = self.query_one(VerticalScroll)
        text.scroll_relative(y=by * (text.size.height - 1), animate=False)


def trust_question(refusal: TrustRequired) -> Question:
    repair = refusal.next_step.partition(" Or, if you trust")[0]
    return Question("Run without a sandbox?", f"{refusal.cause}\n\n{repair}", {"trust": "I trust this game"})


class Field(NamedTuple):
    label: str
    value: str = ""
    hint: str = ""
    secret: bool = False


class Form(Dialog[T]):
    """Hands its answers to `work` in a thread. If that fails, the form stays, with what was typed."""

    AUTO_FOCUS = "Input, #save"
    BINDINGS = [
        Binding("tab,down", "app.focus_next", "Next field"),
        Binding("up", "app.focus_previous", show=False),
    ]

    def __init__(
        self,
        background: Background,
        title: str,
        text: str,
        fields: Sequence[Field],
        work: Callable[[list[str]], T],
        verb: str = "Save",
        screen: str = "",
    ) -> None:
        """`screen` is a game's, which stays in sight above the fields."""
        super().__init__(classes="-quoting" * bool(screen))
        self._quoted = screen.strip("\n")
        self._background, self.heading, self._text, self._work, self._verb = (
            background,
            title,
            text,
            work,
            verb,
        )
        self._fields = fields
        self._inputs = [
            Input(flat(field.value), flat(field.hint), password=field.secret, compact=True)
            for field in fields
        ]
        self.notice, self._working = Notice(), False
        self.abandoned = False
        """Slow work watches this, and ends."""

    def compose(self) -> ComposeResult:
        with Vertical(classes="dialog") as box:
            box.border_title = plain(self.heading)
            if self._quoted:
                yield Page("The game's screen", verbatim(self._quoted))
            with VerticalScroll(can_focus=False):
                if self._text:
                    yield Static(plain(self._text), classes="intro")
                for field, box_for_it in zip(self._fields, self._inputs, strict=True):
                    yield Static(plain(field.label), classes="label")
                    yield box_for_it
            yield self.notice
            yield buttons({"save": self._verb, CANCEL: "Cancel"})
        yield Hints()

    def on_mount(self) -> None:
        for page in self.query(Page):
            page.call_after_refresh(page.scroll_end, animate=False, x_axis=False)

    def on_unmount(self) -> None:
        self.abandoned = True

    def on_input_submitted(self, submitted: Input.Submitted) -> None:
        submitted.stop()
        if submitted.input is self._inputs[-1]:
            self._submit()
        else:
            self.focus_next()

    def on_button_pressed(self, pressed: Button.Pressed) -> None:
        if pressed.button.id == CANCEL:
            self.leave(None)
        else:
            self._submit()

    def _submit(self) -> None:
        if not self._working:
            self._working, answers = True, [each.value for each in self._inputs]
            self.notice.say("Working…", "muted")
            self._background.run(self, lambda: self._work(answers), self.leave, self._failed, slow=True)

    def _failed(self, error: PlaytroupeError) -> None:
        self._working = False
        self.notice.fail(error)


class Reader(Dialog[None]):
    BINDINGS = [Binding("q,enter,question_mark,f1", "close", show=False)]

    def __init__(self, title: str, paras: Iterable[Para]) -> None:
        super().__init__()
        self.page = Page(title, paras)

    def compose(self) -> ComposeResult:
        yield self.page
        yield Hints()


class Picker(Dialog[str]):
    BINDINGS = [Binding("enter", "pick", "Choose")]

    def __init__(self, title: str, choices: Mapping[str, str]) -> None:
        """`choices` are names, each with a description."""
        super().__init__()
        widest = max(map(cell_len, choices), default=0)
        self.rows: Rows[str] = Rows(
            title, lambda name, _: [(fit(name, widest + 2), "bold"), (choices[name], "muted")]
        )
        self.rows.put(list(choices))

    def compose(self) -> ComposeResult:
        yield self.rows
        yield Hints()

    @on(Picked)
    def action_pick(self) -> None:
        self.leave(self.rows.current)
