"""The ways to where a session may start. Each comes with a remark on where it ends."""

import re
from collections.abc import Callable
from contextlib import closing, suppress

from playtroupe.jobs.job import Job
from playtroupe.model.errors import InputError, Interrupted
from playtroupe.model.game import Game
from playtroupe.model.replay import Goal, Replay
from playtroupe.model.results.findings import Finding, Result, Stop, ranked
from playtroupe.perception.outline import outline_of
from playtroupe.project.options import Options
from playtroupe.project.subjects import stored_findings
from playtroupe.proving.line_routes import line_named, route_to
from playtroupe.store.coverage import Coverages
from playtroupe.store.store import Store

_SECONDS_TO_LOOK = 15
Place = tuple[Replay, str]


def findings_of(game: Game) -> list[Finding]:
    if not Store.exists(game.project):
        return []
    with closing(Store(game.project)) as store:
        return list(ranked(store.findings_of(game)))


def finding_named(game: Game, name: str) -> Finding:
    """Only by id, and only this game's: a replay file could name any command."""
    own = {each.id for each in findings_of(game)}
    if len(found := [each for each, _ in stored_findings(game.project, name) if each.id in own]) == 1:
        return found[0]
    raise InputError(f"{name[:40]!r} does not name one of this game's findings.", "findings lists the ids.")


def before_finding(game: Game, name: str) -> Place:
    replay = finding_named(game, name).replay
    last = f"Its last action is still to be played: {replay.actions[-1]}" if replay.actions else ""
    return replay.until(max(0, len(replay.actions) - 1)), last


def _routes(game: Game) -> dict[str, Replay]:
    with closing(Store(game.project)) as store:
        return {each.expects.name: each for each in store.routes_of(game) if isinstance(each.expects, Goal)}


def end_of_route(game: Game, name: str) -> Place:
    if name not in (routes := _routes(game)):
        raise InputError(
            f"There is no route named {name[:60]!r}.",
            f"There are: {', '.join(routes)}" if routes else "A search for a goal finds one.",
        )
    return routes[name], ""


def _look(game: Game, seed: int, should_stop: Callable[[], bool], goal: str = "", line: str = "") -> Result:
    options = Options(
        seconds=_SECONDS_TO_LOOK, seed=seed, goals=(goal,) * bool(goal), stop_on_goal=bool(goal),
        lines=(line,) * bool(line), proof_seconds=_SECONDS_TO_LOOK, hub=False,
    )  # fmt: skip
    if (result := Job(game, options, should_stop=should_stop).run()).stop is Stop.CANCELLED:
        raise Interrupted
    return result


def at_text(game: Game, text: str, seed: int, should_stop: Callable[[], bool]) -> Place:
    goal = r"\s+".join(map(re.escape, text.split()))
    for route in _look(game, seed, should_stop, goal=goal).routes if goal else ():
        if route.name == goal:
            return route.replay, ""
    raise InputError(
        f"The bots did not see that text in {_SECONDS_TO_LOOK} s.",
        "Start at a line near it, or search for longer.",
    )


def near_line(game: Game, place: str, seed: int, should_stop: Callable[[], bool]) -> Place:
    """If no play has run it, the bots try. Failing that, it is the last line before it that has run."""
    with closing(Store(game.project)) as store:
        files = Coverages(store, game).files()
    with suppress(InputError):
        return route_to(game, *line_named(files, place), should_stop).replay, ""
    if not (coverage := _look(game, seed, should_stop, line=place).coverage):
        raise InputError("The game's code cannot be seen.", "Start at a text instead.")
    file, wanted = line_named([each.source for each in coverage.files], place)
    ran, outline = next(each.lines_run for each in coverage.files if each.source is file), outline_of(file)
    line = wanted
    while line and line not in ran:
        line = outline.lines[line].after
    if not line:
        raise InputError(f"Nothing in the function around {place} has run.", "Start at a line that calls it.")
    remark = f"{place} has never run. The last step ran line {line}: {outline.source(line).strip()}"
    return route_to(game, file, line, should_stop).replay, remark * (line != wanted)
