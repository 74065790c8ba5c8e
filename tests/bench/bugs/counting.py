"""From findings to distinct bugs, and from the rows of many runs to the tables."""

import json
import math
import random
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from statistics import fmean, median
from typing import Any, NamedTuple

from tests.bench.bugs.games import Game
from tests.bench.bugs.seeding import edits_named

REPORTED, SEEDED, KNOWN, OTHER = "Reported", "Seeded", "First found by bots", "Not listed"
FAILURES = ("crash", "exception", "hang", "output-flood", "resource-limit")
LISTABLE = (*FAILURES, "logged-error", "missing-asset", "softlock")
"""Those that are not failures count only as a listed bug."""
_RESAMPLES = 2000

Finding = dict[str, Any]


class Row(NamedTuple):
    """One run: one build plays one game on one seed."""

    key: str
    """A hash of all that the result depends on."""
    build: str
    game: str
    seed: int
    cpu_seconds: float
    actions: int
    sought: dict[str, int]
    """How many bugs of each origin the game had."""
    found: dict[str, list[str]]
    """The names of those that were proven, by origin."""
    problem: str = ""
    lines: float | None = None
    """The share of the game's lines that ran, cheats included."""


def text_of(finding: Finding) -> str:
    """What a bug's pattern is matched against."""
    parts = [finding.get(field) or "" for field in ("site", "trace", "screen", "size")]
    return "\n".join([f"{finding.get('kind')}: {finding.get('title')}", *parts, json.dumps(finding["steps"])])


def sought(game: Game, live: Collection[int]) -> dict[str, int]:
    if game.edit:
        return {SEEDED: len(live)}
    reported = sum(1 for bug in game.bugs if bug.report)
    counts = {REPORTED: reported, KNOWN: len(game.bugs) - reported}
    return {origin: count for origin, count in counts.items() if count} | {OTHER: 0}


def bugs_shown(game: Game, live: Collection[int], finding: Finding, text: str) -> set[tuple[str, str]]:
    """The origin and name of each bug that a finding shows. In a seeded game, only a live edit counts."""
    if game.edit:
        return {(SEEDED, f"edit {number}") for number in edits_named(text) if number in live}
    listed = {(REPORTED if bug.report else KNOWN, bug.name) for bug in game.bugs if bug.matches(text)}
    if listed or finding["kind"] not in FAILURES:
        return listed
    return {(OTHER, f"{finding['kind']} {finding['site']}".strip())}


def proven_bugs(
    findings: list[Finding],
    shown_by: Callable[[Finding], set[tuple[str, str]]],
    verifies: Callable[[Finding], bool],
) -> dict[str, list[str]]:
    """The distinct bugs, by origin. A sought one that the run had no time to replay counts if `verifies` says so."""
    proven: set[tuple[str, str]] = set()
    for finding in findings:
        if finding["status"] == "verified":
            proven |= shown_by(finding)
    for finding in findings:
        if finding["kind"] not in LISTABLE or finding["quorum"]["attempts"]:
            continue
        new = {bug for bug in shown_by(finding) - proven if bug[0] != OTHER}
        if new and verifies(finding):
            proven |= new
    by_origin = defaultdict(list)
    for origin, name in sorted(proven):
        by_origin[origin].append(name)
    return dict(by_origin)


def ratio_interval(games: Sequence[Sequence[tuple[int, int]]]) -> tuple[float, float]:
    """Where 90% of the ratios of second to first lie, when games and then their seeds are drawn again."""
    chance, ratios = random.Random(0), []
    for _ in range(_RESAMPLES):
        pairs = [
            pair for game in chance.choices(games, k=len(games)) for pair in chance.choices(game, k=len(game))
        ]
        before, after = map(sum, zip(*pairs, strict=True))
        if before:
            ratios.append(after / before)
        else:
            ratios.append(math.inf if after else 1)
    ratios.sort()
    return ratios[_RESAMPLES // 20], ratios[-1 - _RESAMPLES // 20]


def _count(row: Row, origin: str) -> int:
    return len(row.found.get(origin, []))


def _summary(games: list[list[tuple[Row, Row]]], origin: str) -> list[object]:
    """Each game has a pair of rows for each seed."""
    counts = [[(_count(before, origin), _count(after, origin)) for before, after in game] for game in games]
    seeds = list(zip(*counts, strict=True))
    totals = [[sum(pair[side] for pair in seed) for seed in seeds] for side in (0, 1)]
    ratio = "–"
    if sum(totals[0]):
        ratio = "{:.2f} ({:.2f} to {:.2f})".format(sum(totals[1]) / sum(totals[0]), *ratio_interval(counts))
    bugs = sum(game[0][0].sought[origin] for game in games)
    return [
        len(games),
        bugs or "–",
        *(f"{fmean(side):.1f} ({min(side)} to {max(side)})" for side in totals),
        ratio,
    ]


def totals(games: list[Game], pairs: dict[str, list[tuple[Row, Row]]]) -> Iterator[list[object]]:
    """A line for each origin, part and class of game, and one for all the classes together."""
    for origin in (REPORTED, SEEDED, KNOWN, OTHER):
        for part, set_aside in (("Tuned on", False), ("Set aside", True)):
            groups: dict[str, list[list[tuple[Row, Row]]]] = defaultdict(list)
            for game in sorted(games, key=lambda game: game.group):
                if game.set_aside == set_aside and origin in pairs[game.name][0][0].sought:
                    groups[game.group].append(pairs[game.name])
            if len(groups) > 1:
                groups["All"] = [game for group in groups.values() for game in group]
            for group, played in groups.items():
                yield [origin, part, group, *_summary(played, origin)]


def reach(games: list[Game], pairs: dict[str, list[tuple[Row, Row]]]) -> Iterator[list[object]]:
    """For each part: the median share of lines of each build, and the median ratio of their actions."""
    for part, set_aside in (("Tuned on", False), ("Set aside", True)):
        played = [pair for game in games if game.set_aside == set_aside for pair in pairs[game.name]]
        shares = [[row.lines for row in side if row.lines is not None] for side in zip(*played, strict=True)]
        ratios = [after.actions / before.actions for before, after in played if before.actions]
        if ratios:
            yield [
                part,
                *(f"{median(side):.0%}" if side else "–" for side in shares),
                f"{median(ratios):.1f}",
            ]


def details(games: list[Game], pairs: dict[str, list[tuple[Row, Row]]]) -> Iterator[list[object]]:
    """A line for each real bug and each seeded game. The games that are set aside are seen only in totals."""
    for game in games:
        if game.set_aside:
            continue
        sides = list(zip(*pairs[game.name], strict=True))
        actions = [round(fmean(row.actions for row in side)) for side in sides]
        if game.edit:
            found = [", ".join(str(_count(row, SEEDED)) for row in side) for side in sides]
            yield [game.name, f"{sides[0][0].sought[SEEDED]} edits", *found, *actions]
        for bug in game.bugs:
            origin = REPORTED if bug.report else KNOWN
            seeds = [sum(bug.name in row.found.get(origin, []) for row in side) for side in sides]
            yield [game.name, bug.name, *(f"{count} of {len(sides[0])}" for count in seeds), *actions]
