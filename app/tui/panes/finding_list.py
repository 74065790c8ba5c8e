"""The game's findings: list, search and details. `triage.py` adds the keys that change them."""

from typing import NamedTuple

from textual import on
from textual.app import ComposeResult
from textual.binding import Binding
from textual.widgets import Input

from playtroupe.model.errors import PlaytroupeError
from playtroupe.model.results.events import Event, FindingChanged, Shrinking
from playtroupe.model.results.triage import Entry
from playtroupe.model.symptoms import Symptom
from playtroupe.project import keeping, triage
from playtroupe.tui.panes.finding_text import finding_paras, finding_row
from playtroupe.tui.panes.hub_requests import HubRequests
from playtroupe.tui.panes.pane import Pane
from playtroupe.tui.state.context import GameContext
from playtroupe.tui.state.finding_filter import FILTERS, ORDERS, Catalogue, FindingFilter, after
from playtroupe.tui.widgets.group import Group
from playtroupe.tui.widgets.page import Page, Para
from playtroupe.tui.widgets.rows import Moved, Picked, Rows
from playtroupe.tui.words import Line, plain

_NONE_YET = "No findings yet. Press s, and the bots will look for some."
_NONE_MATCH = "No finding matches. Esc shows them all."


class OfJob(NamedTuple):
    """Opens the pane on one job's findings."""

    job: str
    ids: frozenset[str]


class FindingBrowser(Pane):
    BINDINGS = [
        Binding("enter", "read", "Details", show=False, tooltip="Read the details"),
        Binding("slash", "search", "Search", tooltip="Search titles, ids, sites, marks and notes"),
        Binding(
            "a", "filter", "Filter", show=False, tooltip="Filter: all, to do, verified, unproven or closed"
        ),
        Binding("o", "order", "Sort", show=False, tooltip="Sort by status, severity, age, steps or title"),
    ]

    def __init__(self, context: GameContext) -> None:
        super().__init__(context)
        self._hub = HubRequests(self)
        self.rows = Rows("Findings", self._row, "Loading…", id="list")
        self.details = Page("Details", id="details")
        self.search = Input(placeholder="Search", compact=True, select_on_focus=False)
        self.search.display = False
        self.finding_filter = FindingFilter()
        self.catalogue = Catalogue()
        self.busy: dict[str, str] = {}
        """What is being done to a finding, for its row."""
        self._job, self._shown = "", ""
        self.proposed_rule = ""
        """That of the finding whose details are shown, if it is a suspicion."""
        self._wanted: str | None = None
        self._reload_waits = False

    def compose(self) -> ComposeResult:
        yield self.search
        yield Group(self.rows, self.details, classes="split listing")
        yield self.notice

    def _row(self, entry: Entry, width: int) -> Line:
        shrinking = self.context.job_state.shrinking.get(entry.id)
        busy = self.busy.get(entry.id, "" if shrinking is None else f"shrinking: {shrinking:,}")
        tag = self.catalogue.tags.get(entry.id, "")
        return finding_row(entry, width, busy, self.context.team.finder_of(entry.id), tag)

    def visit(self, at: object) -> None:
        if at is not None:
            self._widen()
        if isinstance(at, OfJob):
            self._job, self.finding_filter.only = at
        self._wanted = at if isinstance(at, str) else None
        self.remove_class("-reading")
        self.take_focus(self.rows)
        self.reload()
        self._hub.catch_up(self.reload)

    def hear(self, event: Event | None) -> None:
        if self.display and (event is None or isinstance(event, FindingChanged)):
            self.reload()
            if event is None and not self.context.job_state.running:
                self._hub.catch_up(self.reload)
        elif isinstance(event, Shrinking):
            self.rows.refresh()

    def reload(self) -> None:
        """However often it is asked for, one reading at most is waiting."""

        def read() -> Catalogue:
            self._reload_waits = False
            return Catalogue(triage.entries(self.context.game), self.finding_filter.order)

        if not self._reload_waits:
            self._reload_waits = True
            self.in_background(read, self._loaded)

    def _loaded(self, catalogue: Catalogue) -> None:
        self.catalogue = catalogue
        self.sift()

    def sift(self) -> None:
        finding_filter, rows = self.finding_filter, self.rows
        rows.empty = _NONE_MATCH if finding_filter.narrows else _NONE_YET
        rows.put(finding_filter.sift(self.catalogue), lambda entry: entry.id)
        if self._wanted and rows.find(lambda entry: entry.id == self._wanted):
            self._wanted = None
        count = f"{len(rows.items):,}" + f" of {len(self.catalogue):,}" * finding_filter.narrows
        job = f" · job {self._job}" * (finding_filter.only is not None)
        rows.border_title = plain(
            f"Findings ({count}) · a shows: {finding_filter.filter} · o sorts: {finding_filter.order}{job}"
        )
        self.refresh_bindings()
        self.show_details()

    @on(Moved)
    def show_details(self) -> None:
        game, entry = self.context.game, self.rows.current
        if entry is None or entry.id != self._shown:
            self.proposed_rule = ""
        if entry is None:
            self.details.border_title = "Details"
            self.details.show([])
            return

        def read() -> tuple[Symptom, list[Para]] | None:
            # The cursor may have moved on while this waited.
            if self.rows.current is not entry:
                return None
            kept, finding = keeping.kept_path(game, entry.id), triage.finding(game, entry.id)
            return finding.symptom, finding_paras(
                finding,
                str(kept.relative_to(game.project)) if kept else "",
                self.context.team.about(entry.id),
            )

        def show(details: tuple[Symptom, list[Para]] | None) -> None:
            if details and self.rows.current is entry:
                symptom, paras = details
                self.proposed_rule = symptom.rule_name if symptom.is_suspicion else ""
                self.refresh_bindings()
                self.details.border_title = f"Finding {entry.id}"
                self.details.show(paras, keep_place=self._shown == entry.id)
                self._shown = entry.id

        def failed(error: PlaytroupeError) -> None:
            # A running job may have merged it into its twin, and then the list is about to change.
            if not self.context.job_state.running:
                self.fail(error, self.reload)

        self.context.background.run(self, read, show, failed)

    def can(self, action: str) -> bool:
        if action == "back":
            return self.finding_filter.narrows or not self.rows.has_focus
        return bool(self.rows.items and self.rows.has_focus) if action == "read" else True

    @on(Picked)
    def action_read(self) -> None:
        self.add_class("-reading")
        self.take_focus(self.details)

    def action_search(self) -> None:
        self.remove_class("-reading")
        self.search.display = True
        self.take_focus(self.search)

    def on_input_changed(self, changed: Input.Changed) -> None:
        if changed.value != self.finding_filter.search:
            self.finding_filter.search = changed.value
            self.sift()

    def on_input_submitted(self) -> None:
        self.take_focus(self.rows)
        self.search.display = bool(self.finding_filter.search)

    def action_filter(self) -> None:
        self.finding_filter.filter = after(self.finding_filter.filter, FILTERS)
        self.sift()

    def action_order(self) -> None:
        self.finding_filter.order = after(self.finding_filter.order, ORDERS)
        self.sift()

    def _widen(self) -> None:
        self.finding_filter = FindingFilter(order=self.finding_filter.order)
        self.search.value, self.search.display = "", False

    def action_back(self) -> None:
        reading = self.details.has_focus
        self.remove_class("-reading")
        self.take_focus(self.rows)
        if not reading:
            self._widen()
            self.sift()
