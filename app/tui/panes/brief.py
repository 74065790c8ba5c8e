"""The brief as a form that saves itself."""

from collections.abc import Callable
from functools import partial

from textual import events
from textual.app import ComposeResult
from textual.binding import Binding
from textual.timer import Timer
from textual.widgets import TextArea

from playtroupe.model.errors import InputError, PlaytroupeError
from playtroupe.project.briefs import Briefs, Edition, StaleBrief, brief_text
from playtroupe.store.briefs import BriefVersion
from playtroupe.tui.panes.brief_form import BriefForm, FieldBox, brief_of
from playtroupe.tui.panes.brief_versions import Conflict, History
from playtroupe.tui.panes.editor import run_editor
from playtroupe.tui.panes.pane import Pane
from playtroupe.tui.state.context import GameContext
from playtroupe.tui.widgets.bars import Bar
from playtroupe.tui.words import Line, meter, spread
from playtroupe.workflows.profile import Profile, profile

AUTOSAVE_SECONDS, WATCH_SECONDS, PROFILE_SECONDS = 2.0, 1.0, 5.0


class BriefPane(Pane):
    HEADING = "Brief"
    ABOUT = (
        "Say what you want to learn. Bots need no brief; personas need goals, success criteria, how to start "
        "and controls. It saves itself to a file that you can commit, and every version is kept."
    )
    BINDINGS = [
        Binding("enter", "edit", "Edit", tooltip="Edit the first field that is missing"),
        Binding("escape", "done", "Done", tooltip="Leave the field, and save"),
        Binding("tab", "app.focus_next", "Next field", tooltip="Go to the next field"),
        Binding("d", "draft", "Draft", tooltip="Draft the empty fields from a short play, free of charge"),
        Binding("h", "history", "History", tooltip="History: compare and restore versions"),
        Binding("e", "editor", "$EDITOR", tooltip="Open the file in $EDITOR"),
        Binding("c", "complete", "Complete", tooltip="Call the brief complete, or a draft again"),
    ]

    def __init__(self, context: GameContext) -> None:
        super().__init__(context)
        self.form, self._gauge, self._hint = BriefForm(), Bar(self._completeness), Bar(self._hint_line)
        self._briefs = Briefs(context.game)
        self._base: Edition | None = None
        """What the next save is made from. Only the background thread changes it."""
        self._seen: str | None = None
        self.edition: Edition | None = None
        self._saved: tuple[dict[str, object], str] | None = None
        self._status = "draft"
        self._timer: Timer | None = None
        self._conflict: StaleBrief | None = None
        self._drafting = self._unreadable = False

    def compose(self) -> ComposeResult:
        yield self._gauge
        yield self.form
        yield self._hint
        yield self.notice

    def on_mount(self) -> None:
        self._lock(True)
        self.set_interval(WATCH_SECONDS, self._watch)

    def visit(self, at: object) -> None:
        self.take_focus(self.form)
        self._watch()

    def _lock(self, locked: bool) -> None:
        for box in self.form.boxes:
            box.read_only = locked

    @property
    def unsaved(self) -> bool:
        return self._saved is not None and self._saved != (self.form.values(), self._status)

    def _completeness(self, width: int) -> Line:
        wanted = sum(box.field.need != "optional" for box in self.form.boxes)
        done, blocking = (
            wanted - len(self.form.missing("personas", "complete")),
            self.form.missing("personas"),
        )
        state = (f"personas need {len(blocking)} more", "warn") if blocking else ("personas can play", "good")
        status = self._status if done == wanted else "draft"
        left = [(" ", ""), *meter(done / wanted, 12), (f" {done} of {wanted}, {status} · ", ""), state]
        version = f"saved as version {self.edition.version}" if self.edition and self.edition.version else ""
        saving = ("not saved yet ", "warn") if self.unsaved else (f"{version} ", "muted")
        return spread(left, [(f"{self._briefs.path.name}  " * (width > 100), "muted"), saving], width)

    def _hint_line(self, width: int) -> Line:
        box = self.screen.focused
        return [
            (
                f" {box.hint}"
                if isinstance(box, FieldBox)
                else f" It saves itself to {self._briefs.path.name}.",
                "muted",
            )
        ]

    def on_descendant_focus(self, _: events.DescendantFocus) -> None:
        self._hint.refresh()

    def _watch(self) -> None:
        """Takes in changes that were made elsewhere, unless there is typing to lose."""

        def read() -> Edition | None:
            if (text := self._briefs.current_text()) == self._seen:
                return None
            self._seen = text
            return self._briefs.peek()

        def changed(edition: Edition | None) -> None:
            if edition is None or (
                self.edition and self.edition.text == edition.text and not self._unreadable
            ):
                return
            self._unreadable = False
            if not self.unsaved:
                news = "The file changed, and this is its new text." if self.edition else ""
                self._adopt(edition, news)
            else:
                self.save()

        def unreadable(error: PlaytroupeError) -> None:
            self._unreadable = True
            self._lock(not self.unsaved)
            self.notice.fail(InputError(error.cause, "e opens it in your editor, and h restores a version."))

        if self.display and not self._conflict:
            self.context.background.run(self, read, changed, unreadable)

    def _adopt(self, edition: Edition, news: str) -> None:
        def rebase() -> None:
            self._base, self._seen = edition, edition.text

        self.form.put(edition.brief)
        self.edition, self._status, self._conflict = edition, edition.brief.status, None
        self._saved = (self.form.values(), self._status)
        self._lock(False)
        self.notice.say(news)
        self._gauge.refresh()
        self.in_background(rebase, lambda _: None)

    def on_text_area_changed(self, changed: TextArea.Changed) -> None:
        if isinstance(changed.text_area, FieldBox):
            changed.text_area.retitle()
        self._gauge.refresh()
        if self._timer:
            self._timer.stop()
        self._timer = self.set_timer(AUTOSAVE_SECONDS, self.save)

    def settle(self) -> None:
        self.save(last_chance=True)

    def save(self, last_chance: bool = False) -> None:
        """While a conflict waits, typing is only put aside when the pane is left."""
        if self.unsaved and (last_chance or not self._conflict):
            self._write(lambda: None)

    def _write(self, then: Callable[[], object]) -> None:
        typed = (self.form.values(), self._status)

        def write() -> Edition:
            assert self._base is not None
            self._base = self._briefs.save(brief_of(*typed), self._base)
            self._seen = self._base.text
            return self._base

        def written(edition: Edition) -> None:
            self.edition, self._saved, self._conflict = edition, typed, None
            if self.notice.retry:
                self.notice.clear()
            self._gauge.refresh()
            then()

        self.context.background.run(self, write, written, self._refused)

    def _refused(self, error: PlaytroupeError) -> None:
        if not isinstance(error, StaleBrief):
            self.fail(error, self.save)
            return
        known, self._conflict = self._conflict, error
        self.notice.fail(InputError("The file changed while you typed, so this is not saved."), self._ask)
        if not known and not self.context.should_stop():
            self._ask()

    def _ask(self) -> None:
        def keep_mine(typed: tuple[dict[str, object], str], theirs: str) -> Edition:
            assert self._base is not None
            return self._briefs.save_text(brief_text(brief_of(*typed), self._base.text), theirs)

        def decided(choice: str | None) -> None:
            if choice == "mine" and self._conflict:
                work = partial(keep_mine, (self.form.values(), self._status), self._conflict.theirs)
                self._conflict = None
                self.context.background.run(
                    self, work, partial(self._adopt, news="Kept yours."), self._refused
                )
            elif choice:
                self.save(last_chance=True)
                self.in_background(self._briefs.load, partial(self._adopt, news="Took the file's."))

        if self._conflict:
            self.app.push_screen(Conflict(self._conflict), decided)

    def can(self, action: str) -> bool:
        typing = isinstance(self.screen.focused, FieldBox)
        return (
            typing
            if action == "done"
            else not typing and (self.edition is not None or action in ("editor", "history"))
        )

    def action_edit(self) -> None:
        self.screen.set_focus(
            (self.form.missing("personas") or self.form.missing("complete") or self.form.boxes)[0]
        )

    def action_done(self) -> None:
        self.take_focus(self.form)
        self.save()

    def action_complete(self) -> None:
        if missing := self.form.missing("personas", "complete"):
            self.notice.say(
                f"It still lacks: {', '.join(box.field.label.lower() for box in missing)}.", "warn"
            )
        else:
            self._status = "draft" if self._status == "complete" else "complete"
            self.save()

    def action_draft(self) -> None:
        def drafted(report: Profile) -> None:
            self._drafting, filled = False, []
            for box in self.form.boxes:
                if not box.filled and (value := getattr(report.draft, box.field.name)):
                    box.put(value)
                    filled.append(box.field.label.lower())
            what = f"Drafted {', '.join(filled)}." if filled else "No empty field could be drafted."
            self.notice.done(f"{what} The game takes {report.input_style}. {report.determinism}")
            self.save()

        def failed(error: PlaytroupeError) -> None:
            self._drafting = False
            self.fail(error, self.action_draft)

        if not self._drafting:
            self._drafting, context = True, self.context
            self.notice.say(f"Playing for {PROFILE_SECONDS:g} seconds, to draft the empty fields…", "muted")
            context.background.run(
                self,
                partial(profile, context.game, PROFILE_SECONDS, context.should_stop),
                drafted,
                failed,
                True,
            )

    def action_history(self) -> None:
        def restore(number: int | None) -> None:
            if number is not None:
                self.in_background(
                    partial(self._briefs.restore, number),
                    partial(self._adopt, news=f"Restored version {number}."),
                )

        def show(versions: list[BriefVersion]) -> None:
            if versions:
                self.app.push_screen(History(versions), restore)
            else:
                self.notice.say("The brief has no versions yet. Enter starts one.")

        self.save()
        self.in_background(self._briefs.history, show)

    def action_editor(self) -> None:
        if self.unsaved or (self.edition and not self._briefs.path.exists()):
            self._write(self._run_editor)
        else:
            self._run_editor()

    def _run_editor(self) -> None:
        run_editor(self, self._briefs.path)
        self._watch()
