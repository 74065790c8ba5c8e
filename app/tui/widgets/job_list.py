"""A game's past jobs, on the start screen and in the game's own."""

from dataclasses import dataclass

from textual import on
from textual.binding import Binding
from textual.message import Message

from playtroupe.model.results.money import dollars
from playtroupe.model.results.runs import PastJob
from playtroupe.model.text import counted
from playtroupe.tui.widgets.rows import Picked, Rows
from playtroupe.tui.words import Line, fit, when

_STATES = {"time": "finished", "actions": "finished", "goal": "at its goal", "cancelled": "cut short"}


@dataclass
class JobAsked(Message):
    verb: str
    job: PastJob
    other: PastJob | None = None


class JobList(Rows[PastJob]):
    HEADING = "Past jobs"
    BINDINGS = [
        Binding("enter", "reopen", "Reopen", tooltip="Reopen this job"),
        Binding(
            "c", "compare", "Compare", tooltip="Compare with the pinned job, or else with the one before"
        ),
        Binding("space", "pin", "Pin", tooltip="Pin this job, to compare another with it"),
        Binding("r", "resume", "Resume", tooltip="Resume: play what is left of this job's budget"),
    ]

    def __init__(self, empty: str) -> None:
        super().__init__("Past jobs", self._row, empty, id="jobs")
        self._pinned = ""

    def _row(self, job: PastJob, width: int) -> Line:
        actions = job.stats.actions + job.stats.persona_actions
        state = "resumed" if job.resumed_by else _STATES.get(job.state, job.state)
        return [
            ("◆" if job.id == self._pinned else " ", "key"),
            (f"{when(job.started_at)}  ", ""),
            (fit(state, 12), "warn" if job.can_resume else "muted"),
            (f"{counted(job.findings, 'finding'):>12}", "bold" if job.findings else "muted"),
            (
                f"{counted(actions, 'action'):>17}{job.stats.play_seconds:>5.0f} s",
                "muted",
            ),
            (f"  {dollars(job.stats.cost_usd) if job.stats.cost_usd else 'free'}", "muted"),
        ]

    def _other(self) -> PastJob | None:
        others = [job for job in self.items if job is not self.current]
        pinned = [job for job in others if job.id == self._pinned]
        return next(iter(pinned or others[self.cursor :] or others[-1:]), None)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        job = self.current
        if action in ("compare", "pin"):
            return len(self.items) > 1
        return bool(job and job.can_resume) if action == "resume" else job is not None

    def action_move(self, by: int) -> None:
        super().action_move(by)
        self.refresh_bindings()

    def _ask(self, verb: str, other: PastJob | None = None) -> None:
        if self.current:
            self.post_message(JobAsked(verb, self.current, other))

    @on(Picked)
    def _picked(self, picked: Picked) -> None:
        picked.stop()
        self.action_reopen()

    def action_reopen(self) -> None:
        self._ask("reopen")

    def action_compare(self) -> None:
        self._ask("compare", self._other())

    def action_resume(self) -> None:
        self._ask("resume")

    def action_pin(self) -> None:
        if job := self.current:
            self._pinned = "" if self._pinned == job.id else job.id
            self.refresh()
