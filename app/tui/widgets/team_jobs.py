"""The jobs that a team has shared on its hub."""

from typing import TYPE_CHECKING

from textual.binding import Binding

from playtroupe.model.results.money import in_dollars
from playtroupe.model.text import counted
from playtroupe.tui.widgets.page import GAP, Para, bullet, labelled, say, section
from playtroupe.tui.widgets.rows import Picked, Rows
from playtroupe.tui.words import Line, fit, when

if TYPE_CHECKING:
    from playtroupe.remote.wire import SharedFinding
    from playtroupe.team.overview import TeamJob


def job_paras(listed: "TeamJob", found: "list[SharedFinding]") -> list[Para]:
    job = listed.job
    cost = in_dollars(job.charged_cents) + ("" if job.ended_at else ", held until it ends")
    facts = {
        "Ended": "" if job.state == "succeeded" else job.reason,
        "Personas": ", ".join(job.personas),
        "Charged": cost if job.price_cents else "nothing",
        "Report": listed.page if job.has_report else "",
    }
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
