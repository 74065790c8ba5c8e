"""What is known of a linked project's hub."""

from typing import TYPE_CHECKING

from playtroupe.model.text import counted

if TYPE_CHECKING:
    from playtroupe.remote.wire import SharedFinding
    from playtroupe.team.overview import News, TeamJob


class Team:
    """As the hub last told it. For a project with no hub, it stays empty and asks nothing."""

    def __init__(self) -> None:
        self.jobs: list[TeamJob] = []
        self.findings: dict[str, SharedFinding] = {}
        self.allowance = ""
        self.unshared: set[str] = set()
        """Findings whose marks an outage has held back."""

    def take(self, news: "News") -> None:
        if news.jobs is not None:
            self.jobs, self.findings = news.jobs, {}
        self.findings |= {finding.id: finding for finding in news.findings}

    def finder_of(self, finding: str) -> str:
        return shared.found_by if (shared := self.findings.get(finding)) else ""

    def about(self, finding: str) -> str:
        if not (shared := self.findings.get(finding)):
            return ""
        marked = f", last marked by {shared.triaged_by}" if shared.triaged_by else ""
        return f"found by {shared.found_by}, met in {counted(len(shared.jobs), 'job')}{marked}"

    def findings_in(self, job: str) -> "list[SharedFinding]":
        return [finding for finding in self.findings.values() if job in finding.jobs]
