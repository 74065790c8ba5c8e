"""What the panes show of a linked project's hub. Every request is a slow errand, so no key waits for one."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, TypeVar

from textual.binding import Binding

from playtroupe.model.errors import PlaytroupeError, StaleRevision
from playtroupe.model.money import in_dollars
from playtroupe.model.text import counted
from playtroupe.tui.page import GAP, Para, bullet, labelled, say, section
from playtroupe.tui.rows import Picked, Rows
from playtroupe.tui.words import Line, fit, when

if TYPE_CHECKING:
    from playtroupe.jobs.team.overview import News, TeamJob
    from playtroupe.remote.wire import SharedFinding
    from playtroupe.tui.pane import Pane

T = TypeVar("T")


class Team:
    """As the hub last told it. For a project with no hub, it stays empty and asks nothing."""

    def __init__(self) -> None:
        self.jobs: list[TeamJob] = []
        self.findings: dict[str, SharedFinding] = {}
        self.allowance = ""
        self._unshared: set[str] = set()
        self._complaints: dict[Pane, str] = {}

    def _ask(self, pane: "Pane", work: Callable[[], T], then: Callable[[T], object], meanwhile: str) -> None:
        def answered(answer: T) -> None:
            if self._complaints.pop(pane, None) == pane.notice.text:
                pane.notice.clear()
            then(answer)

        def failed(error: PlaytroupeError) -> None:
            next_step = meanwhile if getattr(error, "is_retryable", False) else error.next_step
            pane.fail(
                PlaytroupeError(error.cause, next_step), partial(self._ask, pane, work, then, meanwhile)
            )
            self._complaints[pane] = pane.notice.text

        if pane.desk.game.config.hub:
            pane.desk.errands.run(pane, work, answered, failed, slow=True)

    def _take(self, pane: "Pane", then: Callable[[], object], news: "News") -> None:
        if news.jobs is not None:
            self.jobs, self.findings = news.jobs, {}
        self.findings |= {finding.id: finding for finding in news.findings}
        if news.problems:
            pane.fail(StaleRevision(news.problems[0]))
        then()

    def catch_up(self, pane: "Pane", then: Callable[[], object]) -> None:
        def work() -> "News":
            from playtroupe.jobs.team.overview import everything

            return everything(pane.desk.game, pane.desk.should_stop)

        self._ask(pane, work, partial(self._take, pane, then), "This is what you have here.")

    def share_marks(self, pane: "Pane", finding: str, then: Callable[[], object]) -> None:
        """With any that an outage has held back."""

        def work() -> "News":
            from playtroupe.jobs.team.overview import marks_of

            return marks_of(pane.desk.game, findings)

        def shared(news: "News") -> None:
            self._unshared -= findings
            self._take(pane, then, news)

        self._unshared.add(finding)
        findings = frozenset(self._unshared)
        self._ask(pane, work, shared, "Your marks are kept here.")

    def ask_allowance(self, pane: "Pane", then: Callable[[], object]) -> None:
        def work() -> str:
            from playtroupe.jobs.team.terms import allowance_line

            return allowance_line(pane.desk.game)

        def told(line: str) -> None:
            self.allowance = line
            then()

        self.allowance = ""
        self._ask(pane, work, told, "Bots can play without it.")

    def finder_of(self, finding: str) -> str:
        return shared.found_by if (shared := self.findings.get(finding)) else ""

    def about(self, finding: str) -> str:
        if not (shared := self.findings.get(finding)):
            return ""
        marked = f", last marked by {shared.triaged_by}" if shared.triaged_by else ""
        return f"found by {shared.found_by}, met in {counted(len(shared.jobs), 'job')}{marked}"

    def findings_in(self, job: str) -> "list[SharedFinding]":
        return [finding for finding in self.findings.values() if job in finding.jobs]

    def job_paras(self, listed: "TeamJob") -> list[Para]:
        job = listed.job
        cost = in_dollars(job.charged_cents) + ("" if job.ended_at else ", held until it ends")
        facts = {
            "Ended": "" if job.state == "succeeded" else job.reason,
            "Personas": ", ".join(job.personas),
            "Charged": cost if job.price_cents else "nothing",
            "Report": listed.page if job.has_report else "",
        }
        found = self.findings_in(job.job_id)
        return [
            say(f"{job.user}: {job.headline or job.state}", "bold"),
            GAP,
            *(labelled(label, text) for label, text in facts.items() if text),
            *section("Findings", (bullet(f"{f.status} {f.kind}: {f.title}", f.id) for f in found)),
        ]


def _job_row(listed: "TeamJob", width: int) -> Line:
    job = listed.job
    return [
        (f" {when(job.created_at)}  ", ""),
        (fit(job.state, 12), "muted" if job.ended_at else "warn"),
        (f"{counted(job.findings, 'finding'):>12}", "bold" if job.findings else "muted"),
        (f"  {fit(job.user, 22)}", "info"),
        (f"  {in_dollars(job.charged_cents) if job.price_cents else 'free'}", "muted"),
    ]


class TeamJobList(Rows["TeamJob"]):
    HEADING = "The team's jobs"
    BINDINGS = [Binding("enter", "pick", "Findings", tooltip="List this job's findings, to triage them")]

    def __init__(self) -> None:
        super().__init__(self.HEADING, _job_row, "None so far.", id="shared")

    def action_pick(self) -> None:
        self.post_message(Picked(self))
