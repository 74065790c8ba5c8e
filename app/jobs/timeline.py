"""A game's runs as a tree. Any step of any run can be the start of a new branch."""

from collections.abc import Iterator, Mapping
from contextlib import closing
from typing import NamedTuple

from playtroupe.model.findings import Finding
from playtroupe.model.game import Game
from playtroupe.model.replay import Goal, Replay
from playtroupe.model.runs import Feedback, Run
from playtroupe.store.runs import Runs
from playtroupe.store.store import Store

FINDING, ROUTE = "finding", "route"


class Node(NamedTuple):
    run: Run
    last: tuple[bool, ...]
    """For each level below the root, whether the way here takes that level's last branch."""


def _walk(roots: list[Run], children: Mapping[str | None, list[Run]]) -> Iterator[Node]:
    waiting = [Node(run, ()) for run in roots]
    while waiting:
        yield (node := waiting.pop())
        below = sorted(children.get(node.run.id, []), key=lambda run: run.fork)
        waiting += [Node(run, (*node.last, run is below[-1])) for run in reversed(below)]


def tree(game: Game) -> list[Node]:
    """Newest root first, each followed by its branches in the order that they leave it."""
    if not Store.exists(game.project):
        return []
    with closing(Store(game.project)) as store:
        runs = Runs(store, game).all()
    known = {run.id for run in runs}
    children: dict[str | None, list[Run]] = {}
    for run in runs:
        children.setdefault(run.parent if run.parent in known else None, []).append(run)
    return list(_walk(children.get(None, []), children))


def replay_of(game: Game, run: str) -> Replay:
    with closing(Store(game.project)) as store:
        return Runs(store, game).replay(run)


def adopt(game: Game, replay: Replay, player: str, label: str) -> Run:
    with closing(Store(game.project)) as store:
        return Runs(store, game).add(replay, player, label)


def adopt_finding(game: Game, finding: Finding) -> Run:
    """A copy, so that its branches still hold when the finding is shrunk."""
    return adopt(game, finding.replay, FINDING, f"{finding.id} {finding.symptom.title}")


def adopt_routes(store: Store, game: Game, routes: list[Replay]) -> None:
    for route in routes:
        if isinstance(route.expects, Goal):
            Runs(store, game).add(route, ROUTE, route.expects.name)


def branch_job(game: Game, job: str, run: str, step: int) -> None:
    """The job's runs will hang from this step. Its options need `start=replay.until(step)`."""
    with closing(Store(game.project)) as store:
        Runs(store, game).branch_job(job, run, step)


def save_feedback(game: Game, run: str, answers: Mapping[str, str]) -> int:
    """Returns how many questions were answered."""
    given = {question: answer.strip() for question, answer in answers.items() if answer.strip()}
    with closing(Store(game.project)) as store:
        Runs(store, game).add_feedback(run, given)
    return len(given)


def feedback(game: Game) -> list[Feedback]:
    if not Store.exists(game.project):
        return []
    with closing(Store(game.project)) as store:
        return Runs(store, game).feedback()
