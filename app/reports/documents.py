"""The JSON documents that the commands print. Paths in them open from the current folder."""

import json
from dataclasses import asdict
from typing import Any

from playtroupe.model.actions import action_to_data
from playtroupe.model.reports import shows_as
from playtroupe.model.results.explored import Explored
from playtroupe.model.results.findings import Finding, Result, Route
from playtroupe.reports.coverage import coverage_document
from playtroupe.reports.opinions import claim_document, run_document, summary_document
from playtroupe.reports.paths import from_here

REPORT_FORMAT = 1


def as_json(document: dict[str, Any]) -> str:
    """ASCII only, so that no control character of a game's reaches a terminal."""
    return json.dumps(document, indent=2).replace("\x7f", "\\u007f") + "\n"


def finding_document(finding: Finding) -> dict[str, Any]:
    symptom, setup = finding.symptom, finding.replay.setup
    return {
        "id": finding.id,
        "kind": symptom.kind,
        "title": symptom.title,
        "signature": symptom.signature,
        "status": finding.status,
        "fixed": finding.replay.fixed,
        "known": finding.known,
        "actions": len(finding.replay.actions),
        "replay": from_here(finding.path),
        "screen": finding.screen,
        "screenshot": from_here(finding.screenshot),
        "game": finding.game,
        "steps": [action_to_data(action) for action in finding.replay.actions],
        "seed": setup.seed,
        "size": str(setup.size),
        "quorum": {"reproduced": finding.reproduced, "attempts": finding.attempts},
        "minimal": finding.minimal,
        "original_actions": finding.original_actions,
        "needs": finding.needs,
        "other_seeds": finding.replay.other_seeds and finding.replay.other_seeds._asdict(),
        "sightings": finding.sightings,
        "site": symptom.site,
        "other_sites": finding.other_sites,
        "trace": symptom.trace,
        "expected": symptom.expected,
        "observed": symptom.observed,
        "frame": finding.frame and finding.frame._asdict() | {"locals": dict(finding.frame.locals)},
        "remark": finding.remark,
        "reported_by": finding.reported_by,
        "shows": shows_as(symptom),
        "triage": asdict(finding.triage),
        "frequency": finding.frequency and finding.frequency._asdict(),
    }


def route_document(route: Route) -> dict[str, Any]:
    return {"name": route.name, "actions": len(route.replay.actions), "replay": from_here(route.path)}


def explored_document(explored: Explored) -> dict[str, Any]:
    views = [
        {"label": label, "actions": len(replay.actions), "visits": visits}
        for label, visits, replay in explored.views
    ]
    return explored._asdict() | {"views": views, "trails": [trail._asdict() for trail in explored.trails]}


def result_document(result: Result) -> dict[str, Any]:
    return {
        "format": REPORT_FORMAT,
        "job": result.job,
        "game": result.game,
        "seed": result.seed,
        "stop": result.stop,
        "could_not_test": result.obstacle and result.obstacle._asdict(),
        "stats": asdict(result.stats),
        "findings": [finding_document(finding) for finding in result.findings],
        "routes": [route_document(route) for route in result.routes],
        "claims": [claim_document(claim) for claim in result.claims],
        "impressions": [asdict(impression) for impression in result.impressions],
        "summary": summary_document(result.summary) if result.summary else None,
        "personas": [run_document(run) for run in result.personas],
        "coverage": result.coverage and coverage_document(result.coverage),
        "unmeasured": result.unmeasured or None,
        "explored": result.explored and explored_document(result.explored),
        "experiments": [each._asdict() for each in result.experiments],
        "proposed_rules": [each._asdict() for each in result.rules],
        "plan": [each._asdict() for each in result.plan],
        "balance": result.balance and result.balance.model_dump(mode="json"),
        "min_coverage": result.min_coverage,
        "search": {name: each._asdict() for name, each in sorted(result.yields.items())},
        "provenance": result.provenance,
        "not_tested": result.not_tested,
        "notes": result.notes,
        "conditions": result.conditions,
        "cleanup": {"confirmed": result.processes_left == 0, "processes_left": result.processes_left},
    }


def simulation_document(result: Result) -> dict[str, Any]:
    """The figures, with what a job's document says of the job and its findings."""
    job = result_document(result)
    kept = (
        "job",
        "game",
        "seed",
        "stop",
        "could_not_test",
        "stats",
        "findings",
        "notes",
        "conditions",
        "cleanup",
    )
    return (job["balance"] or {"format": REPORT_FORMAT, "plays": 0, "groups": []}) | {
        name: job[name] for name in kept
    }
