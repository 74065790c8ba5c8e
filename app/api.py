"""The Python API."""

import os
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

from playtroupe.jobs.games import command_game, load_game
from playtroupe.jobs.job import Job
from playtroupe.jobs.options import Options
from playtroupe.model.errors import UsageError
from playtroupe.model.events import Event
from playtroupe.model.findings import Result

PathLike = str | os.PathLike[str]


def playtest(
    game: PathLike | None = None,
    *,
    command: Sequence[str] = (),
    seconds: float = 60,
    actions: int | None = None,
    seed: int | None = None,
    workers: int | None = None,
    size: str | None = None,
    goals: Sequence[str] = (),
    stop_on_goal: bool = False,
    strategy: str = "troupe",
    proof_seconds: float = 60,
    fresh: bool = False,
    out: PathLike | None = None,
    adapter: PathLike | None = None,
    trust: bool = False,
    on_event: Callable[[Event], None] = lambda _: None,
    should_stop: Callable[[], bool] = lambda: False,
) -> Result:
    """Has the bots play a game, proves what they find, and returns it. The arguments are `playtroupe run`'s.

    `game` is a `playtroupe.toml`, its folder, a Playtestr manifest or `demo:NAME`; `command` is any program,
    run from the current folder. `on_event` may be called from any thread. Once `should_stop` returns True,
    the job ends and what it has found is returned. Raises `PlaytroupeError` if play cannot begin.
    """
    if game is not None and command:
        raise UsageError("Both a game and a command were given.", "Give one of them.")
    if isinstance(command, str) or isinstance(goals, str):
        raise UsageError("command and goals are lists.", 'Write command=["python3", "game.py"].')
    chosen = command_game(command, trust) if command else load_game(game, trust)
    if adapter is not None:
        path = os.path.relpath(Path(adapter).resolve(), chosen.project)
        chosen = replace(chosen, config=chosen.config.model_copy(update={"adapter": path}))
    options = Options(
        seconds, actions, seed, workers, size, tuple(goals), stop_on_goal, strategy, proof_seconds,
        Path(out) if out else None, fresh,
    )  # fmt: skip
    return Job(chosen, options, on_event, should_stop).run()
