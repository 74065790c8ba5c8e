"""A game's runs as a tree. Any step of any run can be the start of a new branch."""

from collections.abc import Iterator, Mapping
from contextlib import closing
from typing import NamedTuple

from playtroupe.model.game import Game
from playtroupe.model.replay import Goal, Replay
from playtroupe.model.results.events import player_name
from playtroupe.model.results.findings import Finding
from playtroupe.model.results.opinions import PersonaRun
from playtroupe.model.results.runs import Feedback, Run
from playtroupe.store.runs import Runs
from playtroupe.store.store import Store

FINDING, ROUTE, CLAIM = "finding", "route", "claim"


class Node(NamedTuple):
    run: Run
    last: tuple[bool, ...]
    """For each level below the root, whether the way here takes that level's last branch."""


class Place(NamedTuple):
    run: Run
    step: int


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


def adopt_lives(store: Store, game: Game, job: str, run: PersonaRun) -> list[Run]:
    player, lives = player_name(run.persona, persona=True), len(run.lives)
    labels = [*(f"life {number}" for number in range(1, lives)), f"{run.ending}: {run.reason}".rstrip(": ")]
    return [
        Runs(store, game).add(life, player, label, job)
        for life, label in zip(run.lives, labels, strict=False)
    ]


def locate(game: Game, job: str, run: PersonaRun, step: int) -> Place:
    """A persona counts its steps across its lives, and each life is a run."""
    with closing(Store(game.project)) as store:
        return Place(adopt_lives(store, game, job, run)[run.moments[step].life], run.moments[step].depth)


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
