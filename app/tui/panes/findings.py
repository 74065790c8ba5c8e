"""The keys that decide about a finding, prove it again, or turn it into a file."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TypeVar

from textual.app import ComposeResult
from textual.binding import Binding

from playtroupe.evidence.verify import Verdict
from playtroupe.model.errors import PlaytroupeError, StaleRevision
from playtroupe.model.game import Game
from playtroupe.model.replay import Replay
from playtroupe.model.results.findings import Finding
from playtroupe.model.results.triage import Entry, Mark, Severity, Triage
from playtroupe.model.text import counted
from playtroupe.project import keeping, timeline, triage
from playtroupe.project.plans import with_current_plan
from playtroupe.project.subjects import Subject, finding_subject
from playtroupe.proving import replays
from playtroupe.tui.background import post
from playtroupe.tui.panes import proposals
from playtroupe.tui.panes.finding_list import FindingBrowser
from playtroupe.tui.panes.pane import Visit
from playtroupe.tui.state.context import GameContext
from playtroupe.tui.widgets.bars import Buttons, Target, hint
from playtroupe.tui.widgets.dialogs import Field, Form

T = TypeVar("T")
_SHRINK_SECONDS = 120
_MARK_KEYS = (
    ("c", "Confirmed", "Confirm"),
    ("i", "Intended", "Intended"),
    ("d", "Duplicate", "Dupe"),
    ("x", "Not reproducible", "No repro"),
    ("f", "Fixed", "Fixed"),
    ("+", "Severity", "Rate"),
    ("n", "Note", "Note"),
    ("u", "Undo", "Undo"),
)
_NEEDS_NO_FINDING = ("read", "search", "filter", "order", "back")


class FindingsPane(FindingBrowser):
    HEADING = "Findings"
    ABOUT = (
        "● verified: it showed in every replay. ◐ flaky: in some. ○ unconfirmed: in none yet, or only you can "
        "judge it. Pressing a mark's key again takes the mark off. A finding marked intended stays out of later "
        "jobs' results, and the personas are told that it is by design."
    )
    BINDINGS = [
        Binding("A", "accept", "Accept rule", tooltip="Accept the proposed rule that found it"),
        Binding("m", "minimize", "Minimize", tooltip="Minimize: shrink it to the inputs that matter"),
        Binding("v", "verify", "Verify", tooltip="Verify: replay it three times"),
        Binding("escape", "halt", "Stop it", tooltip="Stop verifying or minimizing"),
        Binding("escape", "back", "Back", tooltip="Back to the list, or to all findings"),
        Binding("t", "travel", "Steps", tooltip="Time travel: step through it"),
        Binding("c", "mark('confirmed')", "Confirm", show=False, tooltip="Mark as confirmed"),
        Binding("i", "mark('intended')", "Intended", show=False, tooltip="Mark as intended"),
        Binding("d", "mark('duplicate')", "Duplicate", show=False, tooltip="Mark as a duplicate"),
        Binding(
            "x",
            "mark('not-reproducible')",
            "Not reproducible",
            show=False,
            tooltip="Mark as not reproducible",
        ),
        Binding("f", "mark('fixed')", "Fixed", show=False, tooltip="Mark as fixed"),
        Binding(
            "plus,equals_sign",
            "rate(1)",
            "Severity",
            show=False,
            key_display="+",
            tooltip="Raise the severity",
        ),
        Binding("minus", "rate(-1)", "Lower", show=False, tooltip="Lower the severity"),
        Binding("n", "note", "Note", show=False, tooltip="Add a note"),
        Binding("u", "undo", "Undo", show=False, tooltip="Undo the last mark, severity or note"),
        Binding("r", "keep", "Keep", tooltip="Keep as a regression test"),
        Binding("y", "copy", "Copy", tooltip="Copy a bug report"),
        Binding("w", "write", "Report", tooltip="Save a bug report"),
    ]

    def __init__(self, context: GameContext) -> None:
        super().__init__(context)
        self._written: dict[str, Triage] = {}
        """Only the background thread uses this: keys can come faster than their changes are shown."""
        self._marks = Buttons(self._mark_keys, id="marks")
        self._undoable: list[str] = []
        self._halted: set[str] = set()

    def compose(self) -> ComposeResult:
        yield from super().compose()
        yield self._marks

    def _mark_keys(self, width: int) -> list[Target]:
        keys = _MARK_KEYS if self.rows.items else ()
        return [
            (hint(key, full if width >= 100 else short), partial(self.app.simulate_key, key))
            for key, full, short in keys
        ]

    def sift(self) -> None:
        super().sift()
        self._marks.refresh()

    def can(self, action: str) -> bool:
        entry = self.rows.current
        if action == "accept":
            return bool(self.proposed_rule)
        if action == "halt":
            return entry is not None and entry.id in self.busy
        if action == "back" and self.can("halt"):
            return False
        if action == "undo" and self._undoable:
            return True
        return super().can(action) if action in _NEEDS_NO_FINDING else entry is not None

    def _latest(self, entry: Entry) -> Triage:
        return max(entry.triage, self._written.get(entry.id, entry.triage), key=lambda each: each.revision)

    def _decide(self, entry: Entry, change: Callable[[Triage], Triage], undoing: bool = False) -> None:
        def write() -> Triage:
            before = self._latest(entry)
            self._written[entry.id] = after = change(before)
            return after

        def failed(error: PlaytroupeError) -> None:
            self.fail(error)
            if isinstance(error, StaleRevision):
                self.reload()

        self.context.background.run(self, write, partial(self._decided, entry, undoing), failed)

    def _decided(self, entry: Entry, undoing: bool, decided: Triage | None) -> None:
        known = self.catalogue.get(entry.id)
        if decided is None or known is None or decided == known.triage:
            return
        self.catalogue.put(known._replace(triage=decided))
        state = f"{entry.id} is {decided.mark.replace('-', ' ')}"
        state += f", severity {decided.severity}" * bool(decided.severity.rank)
        if seen := self.context.job_state.findings.get(entry.id):
            self.context.job_state.findings[entry.id] = replace(seen, triage=decided)
            self.screen.query_one("#status").refresh()
        if undoing:
            self._wanted = entry.id
            self.notice.done(f"Undone: {state}, with {counted(len(decided.notes), 'note')}.")
        else:
            self._undoable.append(entry.id)
            self.notice.done(f"{state}. u undoes.")
        self.sift()
        self._hub.share_marks(entry.id, self.reload)

    def action_accept(self) -> None:
        if self.proposed_rule:
            proposals.accept(self, self.proposed_rule, self.reload)

    def action_mark(self, name: str) -> None:
        if entry := self.rows.current:
            mark, game = Mark(name), self.context.game
            self._decide(
                entry,
                lambda seen: triage.change(
                    game, entry.id, seen, mark=Mark.OPEN if seen.mark is mark else mark
                ),
            )

    def action_rate(self, by: int) -> None:
        def rated(entry: Entry, seen: Triage) -> Triage:
            rank = max(0, min(seen.severity.rank + by, len(Severity) - 1))
            return triage.change(self.context.game, entry.id, seen, severity=list(Severity)[rank])

        if entry := self.rows.current:
            self._decide(entry, partial(rated, entry))

    def action_note(self) -> None:
        def noted(entry: Entry, answers: list[str]) -> Triage:
            # A note adds to whatever is there, so it is safe to make it from the latest revision.
            return triage.change(game, entry.id, triage.current(game, entry.id), note=answers[0])

        if entry := self.rows.current:
            game = self.context.game
            form = Form(
                self.context.background,
                f"Note on {entry.id}",
                entry.title,
                [Field("Note")],
                partial(noted, entry),
            )
            self.app.push_screen(form, partial(self._decided, entry, False))

    def action_undo(self) -> None:
        """The last change made here, wherever the cursor is. After those, the history of the finding under it."""
        if entry := self.catalogue.get(self._undoable.pop()) if self._undoable else self.rows.current:
            self._decide(entry, partial(triage.undo, self.context.game, entry.id), undoing=True)

    def _prove(
        self,
        entry: Entry,
        doing: str,
        work: Callable[[Subject, Callable[[], bool]], T],
        then: Callable[[T], None],
    ) -> None:
        def run() -> T:
            game = with_current_plan(self.context.game)
            subject = finding_subject(game, triage.finding(game, entry.id))
            return work(subject, lambda: self.context.should_stop() or entry.id in self._halted)

        def ended(report: Callable[[], None]) -> None:
            del self.busy[entry.id]
            report()
            self.reload()

        if entry.id in self.busy or entry.id in self.context.job_state.shrinking:
            self.notice.say(f"{entry.id} is being worked on already.")
            return
        self._halted.discard(entry.id)
        self.busy[entry.id] = f"{doing}…"
        self.notice.say(f"{doing.capitalize()} {entry.id}… Esc stops.")
        self.rows.refresh()
        again = partial(self._prove, entry, doing, work, then)
        self.context.background.run(
            self,
            run,
            lambda done: ended(lambda: then(done)),
            lambda error: ended(lambda: self.fail(error, again)),
            True,
        )

    def action_halt(self) -> None:
        if entry := self.rows.current:
            self._halted.add(entry.id)

    def action_verify(self) -> None:
        def verified(verdict: Verdict) -> None:
            hint = "" if verdict.reproduced else " If you have mended it, f marks it as fixed."
            self.notice.done(f"{verdict.reproduced} of {verdict.attempts} replays show it.{hint}")

        if entry := self.rows.current:
            self._prove(entry, "verifying", replays.verify_subject, verified)

    def _shrunk_to(self, entry: Entry, count: int) -> None:
        if entry.id in self.busy:
            self.busy[entry.id] = f"shrinking: {count:,}"
            self.notice.say(
                f"Minimizing {entry.id}: {entry.actions:,} → {counted(count, 'step')}… Esc stops."
            )
            self.rows.refresh()

    def action_minimize(self) -> None:
        def shrink(entry: Entry, subject: Subject, should_stop: Callable[[], bool]) -> replays.Minimized:
            def progress(best: Replay) -> None:
                post(self, partial(self._shrunk_to, entry, len(best.actions)))

            return replays.minimize_subject(subject, _SHRINK_SECONDS, progress, should_stop)

        def shrunk(done: replays.Minimized) -> None:
            verdict, count = done.verdict, len(done.verdict.replay.actions)
            if verdict.reproduced < verdict.attempts:
                self.notice.say(
                    f"Left as it was: {verdict.reproduced} of {verdict.attempts} replays show it.", "warn"
                )
            elif count == done.before and done.finished:
                self.notice.done(f"It is minimal already, at {counted(count, 'step')}.")
            else:
                more = "" if done.finished else " Time ran out, so m may shrink it further."
                self.notice.done(f"Minimized from {counted(done.before, 'step')} to {count:,}.{more}")

        if entry := self.rows.current:
            self._prove(entry, "minimizing", partial(shrink, entry), shrunk)

    def _with_finding(self, work: Callable[[Game, Finding], T], then: Callable[[T], object]) -> None:
        if entry := self.rows.current:
            game = self.context.game
            self.in_background(lambda: work(game, triage.finding(game, entry.id)), then)

    def action_travel(self) -> None:
        self._with_finding(timeline.adopt_finding, lambda run: self.post_message(Visit("timeline", run)))

    def action_keep(self) -> None:
        def kept(done: tuple[Path, bool]) -> None:
            path, minimal = done
            more = "" if minimal else " It has not finished shrinking: m goes on, and r keeps it again."
            self.notice.done(
                f"Kept as a regression test.{more} Commit it; `playtroupe check` plays it:\n{path}"
            )
            self.show_details()

        self._with_finding(lambda game, finding: (keeping.keep(game, finding), finding.minimal), kept)

    def action_copy(self) -> None:
        def copy(text: str) -> None:
            self.app.copy_to_clipboard(text)
            self.notice.done(
                "Sent the bug report to the terminal's clipboard. If that has none, w saves a file."
            )

        self._with_finding(keeping.report_text, copy)

    def action_write(self) -> None:
        self._with_finding(
            keeping.save_report, lambda path: self.notice.done(f"Saved the bug report:\n{path}")
        )
