"""The user's decision on what a model has proposed."""

from collections.abc import Collection, Sequence
from contextlib import closing
from dataclasses import replace
from difflib import get_close_matches

from playtroupe.model.errors import InputError
from playtroupe.model.game import Game
from playtroupe.model.plan import Part, Plan, parse_plan
from playtroupe.model.results.findings import Finding, Status
from playtroupe.model.results.triage import Mark
from playtroupe.project.plans import editing, with_current_plan
from playtroupe.proving.proof import PROPOSED
from playtroupe.store.store import Store

ALL = "all"


def _parts(plan: Plan, names: Sequence[str]) -> list[Part]:
    if ALL in names:
        return [each for each in plan.parts.values() if each.proposed]
    for name in names:
        if name not in plan.parts:
            nearest = get_close_matches(name, plan.parts, n=1)
            raise InputError(
                f"{plan.name} has no {name!r}. Nothing was changed.",
                f"Did you mean {nearest[0]}?" if nearest else "`playtroupe plan --list` gives the names.",
            )
    return [plan.parts[name] for name in dict.fromkeys(names)]


def require_plan(game: Game) -> Plan:
    if not (plan := with_current_plan(game).config.test_plan):
        raise InputError(
            f"There is no {game.config.plan or 'test plan'}.", "Write one, or run: playtroupe plan"
        )
    return plan


def _is_proven_by(finding: Finding, part: Part) -> bool:
    """By the rule as it is now. A finding's trace starts with the rule that it broke."""
    is_current = " ".join(finding.symptom.trace.split()).startswith(" ".join(part.source.split()))
    return is_current and finding.always_replays and finding.remark.startswith(PROPOSED)


def accept(game: Game, names: Sequence[str]) -> tuple[list[str], list[Finding]]:
    """Returns the names, and the suspicions that are now verified findings."""
    require_plan(game)
    with editing(game) as text:
        parts = {each.name: each for each in _parts(parse_plan(text.file), names)}
        for name in parts:
            text.accept(name)
    if not Store.exists(game.project):
        return list(parts), []
    verified = []
    with closing(Store(game.project)) as store:
        for each in store.findings_of(game):
            if (part := parts.get(each.symptom.rule_name)) and _is_proven_by(each, part):
                proven = replace(each, symptom=each.symptom.undoubted, status=Status.VERIFIED, remark="")
                verified.append(store.save_finding(proven, game))
    return list(parts), verified


def forget_suspicions(game: Game, names: Collection[str], but: Collection[str] = ()) -> None:
    """Those of these rules, unless a person has marked them or their ids are spared."""
    if not Store.exists(game.project):
        return
    with closing(Store(game.project)) as store:
        for each in store.findings_of(game):
            is_untouched = each.symptom.is_suspicion and each.triage.mark is Mark.OPEN
            if each.symptom.rule_name in names and is_untouched and each.id not in but:
                store.forget_finding(each.id)


def reject(game: Game, names: Sequence[str]) -> list[str]:
    """Takes proposed parts out of the plan, with their suspicions."""
    require_plan(game)
    with editing(game) as text:
        parts = _parts(parse_plan(text.file), names)
        for part in parts:
            if not part.proposed:
                raise InputError(
                    f"{part.name} is not a proposal. Nothing was changed.",
                    f"Delete it from {text.file.name} yourself.",
                )
            text.remove(part.name)
    forget_suspicions(game, rejected := [each.name for each in parts])
    return rejected
