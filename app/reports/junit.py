"""Reports and gate results as JUnit XML. What did not run, or is only suspected, is skipped and never passed."""

import re
from collections.abc import Iterable, Sequence
from typing import Literal, NamedTuple
from xml.etree import ElementTree

from playtroupe.model.results.checks import Check, Standing
from playtroupe.model.results.coverage import meets
from playtroupe.model.text import harmless
from playtroupe.reports.model import Report

_NOT_XML = re.compile("[\ufffe\uffff]")
_Outcome = Literal["", "failure", "error", "skipped"]
_OF_A_BOUND: dict[str, _Outcome] = {
    "inside": "",
    "unsure": "skipped",
    "outside": "failure",
    "not measured": "error",
}


class _Case(NamedTuple):
    group: str
    name: str
    outcome: _Outcome = ""
    message: str = ""
    text: str = ""
    seconds: float = 0.0


def _clean(text: str) -> str:
    return _NOT_XML.sub("\ufffd", harmless(text))


def _xml(name: str, cases: Sequence[_Case], seconds: float) -> str:
    counts = {
        plural: str(sum(case.outcome == outcome for case in cases))
        for outcome, plural in (("failure", "failures"), ("error", "errors"), ("skipped", "skipped"))
    }
    root = ElementTree.Element("testsuites")
    suite = ElementTree.SubElement(
        root, "testsuite", counts, name=_clean(name), tests=str(len(cases)), time=f"{seconds:.3f}"
    )
    for case in cases:
        element = ElementTree.SubElement(
            suite, "testcase", classname=case.group, name=_clean(case.name), time=f"{case.seconds:.3f}"
        )
        if case.outcome:
            ElementTree.SubElement(element, case.outcome, message=_clean(case.message)).text = _clean(
                case.text
            )
    ElementTree.indent(root)
    return f'<?xml version="1.0" encoding="utf-8"?>\n{ElementTree.tostring(root, encoding="unicode")}\n'


def _cases(report: Report) -> Iterable[_Case]:
    played = _Case("play", f"{report.game} is played")
    if obstacle := report.could_not_test:
        text = f"{obstacle.screen}\n\n{obstacle.next_step}".strip()
        played = played._replace(outcome="error", message=f"Could not test: {obstacle.cause}", text=text)
    elif report.stop in ("cancelled", "failed", "unplayable"):
        played = played._replace(outcome="error", message=f"Play ended: {report.stop}")
    yield played
    if least := report.min_coverage:
        seen = report.coverage
        enough = seen and not obstacle and meets(least, seen.covered, seen.total, seen.lines_left_out)
        yield _Case(
            "coverage", f"at least {least:g}% of the code ran", "" if enough else "failure", report.headline
        )
    for bound in report.balance.bounds if report.balance and not report.personas else ():
        case = _Case("balance", f"{bound.name} ({bound.group}) is within its bounds", message=bound.verdict)
        yield case._replace(outcome=_OF_A_BOUND[bound.verdict])
    for each in report.findings:
        why = "already kept" if each.known else each.standing
        text = "\n\n".join(
            filter(None, (f"Steps: {each.steps_in_words}", f"Replay: {each.replay}", each.screen, each.trace))
        )
        yield _Case(
            f"findings.{each.kind}",
            f"{each.title} [{each.id}]",
            "failure" if each.is_bug else "skipped",
            each.title if each.is_bug else why,
            text,
        )
    yield from (_Case("routes", route.name) for route in report.routes)
    yield from (
        _Case("claims", claim.title, "skipped", claim.label)
        for claim in report.claims
        if claim.status != "dropped"
    )
    yield from (_Case("not-tested", text, "skipped", "not tested") for text in report.not_tested)


def junit(report: Report) -> str:
    return _xml(f"playtroupe: {report.game}", list(_cases(report)), report.stats.play_seconds)


def junit_of_checks(checks: Sequence[Check], allow_known: bool) -> str:
    cases = []
    for each in checks:
        case = _Case("kept", f"{each.title} [{each.path.name}]", "", each.standing, each.detail, each.seconds)
        if each.standing is Standing.NOT_JUDGED:
            case = case._replace(outcome="error")
        elif not each.passed:
            case = case._replace(
                outcome="skipped" if allow_known and each.standing is Standing.STILL_FAILING else "failure"
            )
        cases.append(case)
    return _xml("playtroupe check", cases, sum(each.seconds for each in checks))
