"""The brief's history, and what to do when two people have changed it."""

from textual import on
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Container, Vertical
from textual.widgets import Static

from playtroupe.project.briefs import StaleBrief, diff
from playtroupe.store.briefs import BriefVersion
from playtroupe.tui.widgets.bars import Hints
from playtroupe.tui.widgets.dialogs import Dialog, Question, buttons
from playtroupe.tui.widgets.page import Page, Para, say
from playtroupe.tui.widgets.rows import Moved, Picked, Rows
from playtroupe.tui.words import Line, plain, when

_TONES = {"+": "good", "-": "bad"}


def diff_paras(old: str, new: str, old_name: str, new_name: str) -> list[Para]:
    """Only the lines that differ, so that a small box shows them all."""
    changes = [
        say(line, _TONES[line[0]]) for line in diff(old, new, old_name, new_name)[2:] if line[:1] in _TONES
    ]
    key = say(f"- {old_name}   + {new_name}", "muted")
    return [key, *changes] if changes else [say("They are the same.", "muted")]


class History(Dialog[int]):
    """Returns the number of the version to restore."""

    BINDINGS = [
        Binding("r,enter", "restore", "Restore", key_display="r"),
        Binding("d", "switch", "Other diff"),
        Binding("tab", "app.focus_next", "Scroll the diff"),
    ]

    def __init__(self, versions: list[BriefVersion]) -> None:
        super().__init__()
        self._versions, self._against_now = versions[::-1], False
        self.rows, self.page = Rows("Versions", self._row), Page()

    def _row(self, version: BriefVersion, width: int) -> Line:
        now = "  now" * (version is self._versions[0])
        return [(f"{version.number:>4}  ", "bold"), (when(version.saved_at), ""), (now, "good")]

    def compose(self) -> ComposeResult:
        yield Container(self.rows, self.page, classes="split")
        yield Hints()

    def on_mount(self) -> None:
        self.rows.put(self._versions)
        self._show()

    @on(Moved)
    def _show(self) -> None:
        version, name = self._versions[self.rows.cursor], f"version {self._versions[self.rows.cursor].number}"
        if self._against_now:
            self.page.border_title = f"What restoring {name} would change"
            self.page.show(diff_paras(self._versions[0].text, version.text, "now", name))
        else:
            before = "".join(older.text for older in self._versions[self.rows.cursor + 1 :][:1])
            self.page.border_title = f"What {name} changed"
            self.page.show(diff_paras(before, version.text, "before", name))

    def action_switch(self) -> None:
        self._against_now = not self._against_now
        self._show()

    @on(Picked)
    def action_restore(self) -> None:
        self.leave(self._versions[self.rows.cursor].number)


class Conflict(Question):
    def __init__(self, stale: StaleBrief) -> None:
        text = "Neither text is lost: the file's stays in the history, and yours is in .playtroupe/briefs."
        choices = {"mine": "Keep mine", "theirs": "Take the file's"}
        super().__init__("The brief's file changed while you typed", text, choices, way_out="Decide later")
        self.page = Page(
            "From the file's to yours", diff_paras(stale.theirs, stale.ours, "the file's", "yours")
        )

    def compose(self) -> ComposeResult:
        with Vertical(classes="dialog") as box:
            box.border_title = self.heading
            yield Static(plain(self.text))
            yield self.page
            yield buttons(self.choices)
        yield Hints()
