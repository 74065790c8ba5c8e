"""The findings as they arrive, and one of them in full."""

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import VerticalScroll
from textual.screen import ModalScreen
from textual.widgets import Footer, OptionList, Static
from textual.widgets.option_list import Option

from playtroupe.model.findings import Finding, Status
from playtroupe.model.text import counted
from playtroupe.reports.plain import finding_lines
from playtroupe.tui.words import plain

_MARKS = {
    Status.VERIFIED: ("✔", "bold red"),
    Status.FLAKY: ("~", "yellow"),
    Status.UNCONFIRMED: ("?", "yellow"),
}


def _row(finding: Finding, shrinking_to: int | None) -> Text:
    mark, style = _MARKS[finding.status]
    size = (
        counted(len(finding.replay.actions), "action")
        if shrinking_to is None
        else f"shrinking: {shrinking_to}"
    )
    parts = (
        plain(f"{mark} {finding.symptom.title}\n", style),
        plain(f"  {finding.status} {finding.symptom.kind}, {size}", "dim"),
    )
    return Text.assemble(*parts, no_wrap=True, overflow="ellipsis")


class FindingList(OptionList):
    def __init__(self) -> None:
        super().__init__()
        self.findings: dict[str, Finding] = {}
        self.reset()

    def reset(self) -> None:
        self.findings.clear()
        self.clear_options()
        self.add_option(Option("None yet.", id="none", disabled=True))
        self.border_title, self.border_subtitle = "Findings", ""

    def put(self, finding: Finding, replaces: str | None = None) -> None:
        if not self.findings:
            self.clear_options()
        if replaces and self.findings.pop(replaces, None):
            self.remove_option(replaces)
        if finding.id in self.findings:
            self.replace_option_prompt(finding.id, _row(finding, None))
        else:
            self.add_option(Option(_row(finding, None), id=finding.id))
        self.findings[finding.id] = finding
        self.highlighted = self.highlighted or 0
        self.border_title, self.border_subtitle = f"Findings ({len(self.findings)})", "Enter opens"

    def show_shrinking(self, finding_id: str, actions: int) -> None:
        if finding := self.findings.get(finding_id):
            self.replace_option_prompt(finding_id, _row(finding, actions))


class Details(ModalScreen[None]):
    """A title and some sections of plain text."""

    BINDINGS = [Binding("escape,q,enter", "dismiss", "Close", key_display="esc")]  # noqa: RUF012

    def __init__(self, title: str, sections: list[tuple[str, str]]) -> None:
        super().__init__()
        self._title, self._sections = title, sections

    @classmethod
    def of(cls, finding: Finding) -> "Details":
        head, *rows = finding_lines(finding)
        summary = "\n".join([head.removeprefix(finding.id).strip(), "", *(row.strip() for row in rows)])
        watch = f"playtroupe replay --watch {finding.id}"
        sections = [
            ("", summary),
            ("Watch it", watch),
            ("Trace", finding.symptom.trace),
            ("Last screen", finding.screen),
        ]
        return cls(f"Finding {finding.id}", sections)

    def compose(self) -> ComposeResult:
        with VerticalScroll(classes="dialog") as box:
            box.border_title = self._title
            for heading, text in self._sections:
                if text and heading:
                    yield Static(heading, classes="heading")
                if text:
                    yield Static(plain(text))
        yield Footer()
