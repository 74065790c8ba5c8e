"""Past jobs, each with its report."""

from dataclasses import replace

from textual import on
from textual.app import ComposeResult
from textual.binding import Binding
from textual.events import DescendantFocus

from playtroupe.model.results.events import Event
from playtroupe.model.results.findings import Result
from playtroupe.model.results.money import dollars
from playtroupe.model.results.runs import PastJob
from playtroupe.model.results.triage import Entry
from playtroupe.model.text import counted
from playtroupe.project import history, resuming
from playtroupe.project.options import Options
from playtroupe.reports.plain import cleanup_line, conditions_line, headline
from playtroupe.reports.steps import steps_line
from playtroupe.tui.panes.finding_list import OfJob
from playtroupe.tui.panes.hub_requests import HubRequests
from playtroupe.tui.panes.pane import Pane, Start, Visit
from playtroupe.tui.state.context import GameContext
from playtroupe.tui.widgets.group import Group
from playtroupe.tui.widgets.job_list import JobAsked, JobList
from playtroupe.tui.widgets.page import GAP, Page, Para, bullet, labelled, say, section, verbatim
from playtroupe.tui.widgets.rows import Moved, Picked, Rows
from playtroupe.tui.widgets.team_jobs import TeamJobList, job_paras
from playtroupe.tui.words import plain, when


def report_paras(result: Result) -> list[Para]:
    stats = result.stats
    counts = map(counted, (stats.actions, stats.episodes, stats.states), ("action", "episode", "state"))
    findings = (bullet(f"{f.standing} {f.symptom.kind}: {f.symptom.title}", f.id) for f in result.findings)
    return [
        say(headline(result), "bold"),
        *([*verbatim(stuck.screen, "muted"), say(stuck.next_step)] if (stuck := result.obstacle) else []),
        GAP,
        labelled("Bots", f"{', '.join(counts)} in {stats.play_seconds:.0f} s, seed {result.seed}"),
        *(
            labelled("Persona", f"{r.persona}, {counted(r.actions, 'action')}: {r.ending}")
            for r in result.personas
        ),
        labelled("Cost", dollars(stats.cost_usd) if stats.cost_usd else "free"),
        labelled(
            "In force", f"{conditions_line(result.conditions)}. {cleanup_line(result)}".removeprefix(". ")
        ),
        *section(
            "The personas' answer, a model's opinion", [say(result.summary.answer)] if result.summary else []
        ),
        *section("Findings", findings),
        *section("Routes", (bullet(f"{route.name}: {steps_line(route.replay)}") for route in result.routes)),
        *section("Not tested", map(bullet, result.not_tested)),
        *section("Notes", map(bullet, result.notes)),
    ]


def comparison_paras(compared: history.Comparison) -> list[Para]:
    def listed(heading: str, sign: str, tone: str, entries: list[Entry]) -> list[Para]:
        return section(
            f"{heading} ({len(entries)})", (bullet(e.title, f"{sign} {e.id}", tone) for e in entries)
        )

    earlier, later = compared.earlier, compared.later
    groups = [
        *listed("New", "+", "bad", compared.new),
        *listed("Persisting", "=", "warn", compared.persisting),
        *listed("Gone: their replays no longer show them", "-", "good", compared.gone),
        *listed(
            "Not seen in the later job, which does not prove them fixed", "?", "muted", compared.not_seen
        ),
    ]
    return [
        say(f"From {when(earlier.started_at)} to {when(later.started_at)}", "bold"),
        GAP,
        labelled("Actions", f"{earlier.stats.actions:,} → {later.stats.actions:,}"),
        labelled("States", f"{earlier.stats.states:,} → {later.stats.states:,}"),
        labelled("Findings", f"{earlier.findings:,} → {later.findings:,}"),
        *(groups or [GAP, say("Neither job has a finding.", "muted")]),
    ]


class JobsPane(Pane):
    HEADING = "Jobs"
    ABOUT = (
        "Each job's report says what was in force and what was not tested. Reopening one lists its findings."
    )
    BINDINGS = [
        Binding("tab", "to_team", "The team's", tooltip="Go to the team's jobs, in a project with a hub"),
        Binding("tab", "app.focus_next", "Report", tooltip="Go to the report, to scroll it"),
    ]

    def __init__(self, context: GameContext) -> None:
        super().__init__(context)
        self._hub = HubRequests(self)
        self.jobs = JobList("No job has run yet. Press s to start one.")
        self.shared = TeamJobList()
        self._last_list: object = self.jobs
        self.report = Page("Report")

    def compose(self) -> ComposeResult:
        lists = Group(self.jobs, self.shared, id="job-lists") if self.context.game.config.hub else self.jobs
        yield Group(lists, self.report, classes="split")
        yield self.notice

    @property
    def job(self) -> str:
        return self.jobs.current.id if self.jobs.current else ""

    def visit(self, at: object) -> None:
        self.take_focus(self.jobs)
        self._reload(at if isinstance(at, JobAsked) else None)

    def hear(self, event: Event | None) -> None:
        if event is None and self.display:
            self._reload()

    def _reload(self, asked: JobAsked | None = None) -> None:
        def loaded(jobs: list[PastJob]) -> None:
            self.jobs.put(jobs)
            self.refresh_bindings()
            if asked:
                self.jobs.find(lambda job: job.id == asked.job.id)
            self._show_report()
            if asked:
                self.on_job_asked(asked)

        self.in_background(lambda: history.past_jobs(self.context.game), loaded)
        self._hub.catch_up(self._heard_from_the_hub)

    def can(self, action: str) -> bool:
        return action != "to_team" or (self.shared.is_mounted and self.jobs.has_focus)

    def action_to_team(self) -> None:
        self.take_focus(self.shared)

    def _heard_from_the_hub(self) -> None:
        self.shared.put(self.context.team.jobs, lambda listed: listed.job.job_id)
        if self._shows_shared:
            self._show_report()

    @property
    def _shows_shared(self) -> bool:
        return self._last_list is self.shared or not self.jobs.items

    def on_descendant_focus(self, focus: DescendantFocus) -> None:
        if isinstance(focus.widget, Rows) and focus.widget is not self._last_list:
            self._last_list = focus.widget
            self._show_report()

    @on(Picked, "#shared")
    def _open_shared(self) -> None:
        if listed := self.shared.current:
            found = frozenset(each.id for each in self.context.team.findings_in(listed.job.job_id))
            if found:
                self.post_message(Visit("findings", OfJob(listed.job.job_id, found)))
            else:
                self.notice.say("That job has shared no findings.")

    @on(Moved)
    def _show_report(self) -> None:
        def show(result: Result | None) -> None:
            if result and not (self._shows_shared and self.shared.current):
                self.report.border_title = f"Report of {result.job}"
                self.report.show(report_paras(result))

        if self._shows_shared and (listed := self.shared.current):
            self.report.border_title = plain(f"The team's job {listed.job.job_id}")
            self.report.show(job_paras(listed, self.context.team.findings_in(listed.job.job_id)))
        elif job := self.jobs.current:
            self.in_background(
                lambda: history.reopen(self.context.game, job) if self.jobs.current is job else None, show
            )

    def on_job_asked(self, asked: JobAsked) -> None:
        game, job, other = self.context.game, asked.job, asked.other
        if asked.verb == "resume":
            self.in_background(lambda: resuming.remaining(game, job), self._resume)
        elif other:
            self.in_background(lambda: history.compare(game, job, other), self._compared)
        else:
            self.in_background(lambda: history.reopen(game, job), self._reopened)

    def _resume(self, left: Options) -> None:
        server = self.context.options
        self.post_message(
            Start(replace(left, base_url=server.base_url, price=server.price) if server.base_url else left)
        )

    def _compared(self, compared: history.Comparison) -> None:
        self.report.border_title = "Comparison"
        self.report.show(comparison_paras(compared))

    def _reopened(self, result: Result) -> None:
        self.context.reopened = result
        if result.findings:
            self.post_message(Visit("findings", OfJob(result.job, frozenset(f.id for f in result.findings))))
        else:
            self.notice.done("Reopened. It has no findings; 6 and 7 show its claims and impressions.")
