"""A pane that is a list, with the details of the chosen row beside it."""

from collections.abc import Callable
from typing import Generic, TypeVar

from textual import on
from textual.app import ComposeResult
from textual.binding import Binding

from playtroupe.tui.panes.pane import Pane
from playtroupe.tui.state.context import GameContext
from playtroupe.tui.widgets.group import Group
from playtroupe.tui.widgets.page import Page, Para
from playtroupe.tui.widgets.rows import Moved, Rows
from playtroupe.tui.words import Line

T = TypeVar("T")
TO_DETAILS = Binding("tab", "app.focus_next", "Details", tooltip="Go to the details, to scroll them")


class ListPane(Pane, Generic[T]):
    def __init__(self, context: GameContext, row: Callable[[T, int], Line], empty: str) -> None:
        super().__init__(context)
        self.rows, self.details = Rows(self.HEADING, row, empty), Page("Details", id="details")

    def compose(self) -> ComposeResult:
        yield Group(self.rows, self.details, classes="split listing")
        yield self.notice

    def visit(self, at: object) -> None:
        self.take_focus(self.rows)
        self.reload()

    def reload(self) -> None:
        raise NotImplementedError

    def describe(self, item: T) -> list[Para]:
        raise NotImplementedError

    @on(Moved)
    def _moved(self) -> None:
        self.show_details(keep_place=False)

    def show_details(self, keep_place: bool) -> None:
        item = self.rows.current
        self.details.show([] if item is None else self.describe(item), keep_place)
        self.refresh_bindings()
