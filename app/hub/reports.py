"""An uploaded report is only ever data: the hub checks it, and writes the HTML and Markdown itself."""

import hashlib
import json
from contextlib import suppress
from pathlib import Path

from pydantic import ValidationError

from playtroupe.hub.context import Hub
from playtroupe.hub.findings import Findings, Found
from playtroupe.hub.records import Row
from playtroupe.hub.uploads import Uploads, secret_in
from playtroupe.model.errors import InputError
from playtroupe.model.formats.replay_format import parse_replay
from playtroupe.model.symptoms import Symptom
from playtroupe.model.text import harmless
from playtroupe.proving.reporting import written
from playtroupe.remote.allowlist import JOB_REPORT, holds_a_secret
from playtroupe.remote.errors import ApiError, details
from playtroupe.remote.wire import Facts
from playtroupe.reports.model import Finding, Report


def _invalid(problems: dict[str, str]) -> ApiError:
    cause = "The report does not follow the schema."
    return ApiError(422, "invalid_report", cause, "Write it again with this Playtroupe.", details(problems))


def report_in(file: Path) -> Report:
    try:
        return Report.model_validate(json.loads(file.read_bytes()))
    except ValidationError as error:
        problems = {"".join(f"/{part}" for part in each["loc"]): each["msg"] for each in error.errors()[:20]}
        raise _invalid(problems) from None
    except (ValueError, RecursionError):
        raise _invalid({"": "is not JSON"}) from None


def rendered(report: Report, kind: str) -> str:
    try:
        return written(report, kind)
    except Exception:  # The schema leaves room for values that no drawing can be made of.
        raise _invalid({"": "cannot be shown"}) from None


def _found(hub: Hub, uploads: Uploads, finding: Finding) -> Found | None:
    with suppress(ValueError, RecursionError, InputError):
        facts = Facts.model_validate(dict(finding) | dict(finding.quorum))
        if file := uploads.find(name := f"replays/{facts.id}.json"):
            replay = parse_replay(json.loads(text := file.read_bytes().decode()), name).replay
            # These are compressed, so the search of the file did not see them.
            if holds_a_secret(json.dumps(replay.screens).encode(), [hub.settings.key]):
                raise secret_in(name)
            if isinstance(replay.expects, Symptom):
                return Found(facts, text, hashlib.sha256(text.encode()).hexdigest())
    return None


def accept_job_report(hub: Hub, job: Row) -> list[str]:
    """Its findings become the team's. Returns those that cannot, for want of a replay."""
    uploads = Uploads(hub, job)
    if not (file := uploads.find(JOB_REPORT)):
        raise _invalid({f"/manifest/{JOB_REPORT}": "is required"})
    rendered(report := report_in(file), "html")
    found = {finding.id: _found(hub, uploads, finding) for finding in report.findings}
    with hub.records.transaction():
        update = "UPDATE jobs SET headline = ? WHERE n = ? AND NOT deleted"
        if hub.records.change(update, harmless(report.headline)[:300], job["n"]):
            for each in filter(None, found.values()):
                Findings(hub, job["game"]).add(job, each)
    return [name[:40] for name, each in found.items() if not each]
