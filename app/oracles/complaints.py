"""Errors that an engine reports in structured form."""

from playtroupe.model.observation import Complaint
from playtroupe.model.symptoms import SUSPECTED, Kind, Symptom
from playtroupe.oracles.masking import as_title, without_values
from playtroupe.oracles.tracebacks import reported_error

_LONGEST_TRACE = 8000


def as_symptom(complaint: Complaint) -> Symptom:
    if not complaint.site and (parsed := reported_error(complaint.trace)):
        return parsed
    message = " ".join(complaint.message.split())
    # Which file is missing is the whole of that fault.
    identity = "missing" if complaint.kind is Kind.MISSING_ASSET else without_values(message)
    trace = "\n".join(filter(None, (complaint.doubt, complaint.trace[:_LONGEST_TRACE])))
    return Symptom(
        complaint.kind,
        as_title(message),
        SUSPECTED * bool(complaint.doubt) + identity,
        complaint.site,
        trace=trace,
    )


class Complaints:
    """One that repeats every frame counts once an episode, at the step that set it off."""

    def __init__(self) -> None:
        self._heard: set[str] = set()

    def examine(self, complaints: tuple[Complaint, ...], explained: bool) -> list[Symptom]:
        fresh = []
        for symptom in (as_symptom(each) for each in complaints if not (each.fallback and explained)):
            if symptom.signature not in self._heard:
                self._heard.add(symptom.signature)
                fresh.append(symptom)
        return fresh
