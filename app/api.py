"""The Python API."""

import os
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TypedDict, Unpack

from playtroupe.jobs.personas.pricing import Pricer
from playtroupe.jobs.simulation import Simulation
from playtroupe.jobs.starting import start_job
from playtroupe.model.errors import UsageError
from playtroupe.model.game import Game
from playtroupe.model.replay import Replay
from playtroupe.model.results.checks import Check
from playtroupe.model.results.events import Event
from playtroupe.model.results.findings import Result
from playtroupe.model.results.money import Estimate
from playtroupe.model.symptoms import Symptom
from playtroupe.project.games import command_game, load_game
from playtroupe.project.options import Options, Sampling
from playtroupe.project.subjects import load_subject
from playtroupe.proving import gate
from playtroupe.workflows.playing.session import Session

PathLike = str | os.PathLike[str]
_FRONTIER, _NO_LIMIT = "frontier", 1e7


class Settings(TypedDict, total=False):
    """The options of `playtroupe run`."""

    command: Sequence[str]
    seconds: float
    actions: int | None
    seed: int | None
    workers: int | None
    cluster: str | None
    size: str | None
    goals: Sequence[str]
    stop_on_goal: bool
    strategy: str
    proof_seconds: float
    fresh: bool
    plan: bool
    baseline: bool
    start: PathLike | None
    out: PathLike | None
    adapter: PathLike | None
    trust: bool
    personas: Sequence[str]
    persona_actions: int
    supervisor: bool
    brief: PathLike | None
    model: str | None
    summary_model: str | None
    base_url: str | None
    price: tuple[float, float] | None
    budget: float | None
    hub: bool
    black_box: bool
    cheats: bool
    changed: str | None
    min_coverage: float | None


def _game(target: PathLike | None, settings: Settings) -> Game:
    command, trust = settings.get("command", ()), settings.get("trust", False)
    if target is not None and command:
        raise UsageError("Both a game and a command were given.", "Give one of them, not both.")
    game = command_game(command, trust) if command else load_game(target, trust)
    if (adapter := settings.get("adapter")) is None:
        return game
    path = os.path.relpath(Path(adapter).resolve(), game.project)
    return replace(game, config=game.config.model_copy(update={"adapter": path}))


def _start(name: str) -> Replay:
    """A finding's last action would end the game, so play starts just short of it."""
    replay = load_subject(name).replay
    return Replay(
        replay.setup, replay.actions[:-1] if isinstance(replay.expects, Symptom) else replay.actions
    )


def _options(settings: Settings) -> Options:
    if unknown := settings.keys() - Settings.__annotations__.keys():
        raise TypeError(f"unexpected keyword argument {min(unknown)!r}")
    if any(isinstance(settings.get(name), str) for name in ("command", "goals", "personas")):
        raise UsageError("command, goals and personas are lists.", 'Write command=["python3", "game.py"].')
    plain = {name: value for name, value in settings.items() if name not in ("command", "trust", "adapter")}
    start, out, brief = settings.get("start"), settings.get("out"), settings.get("brief")
    converted = {
        "goals": tuple(settings.get("goals", ())),
        "personas": tuple(settings.get("personas", ())),
        "out": Path(out) if out else None,
        "brief": Path(brief) if brief else None,
        "from_frontier": start == _FRONTIER,
        "start": _start(os.fspath(start)) if start and start != _FRONTIER else None,
    }
    return Options(**plain | converted)  # type: ignore[arg-type]


def estimate(game: PathLike | None = None, **settings: Unpack[Settings]) -> Estimate:
    """What `playtest` would cost with the same arguments. It needs no key, and spends nothing."""
    options = _options(settings)
    return Pricer(_game(game, settings)).estimate(options)


def playtest(
    game: PathLike | None = None,
    *,
    confirm: Callable[[Estimate], bool] | None = None,
    ask_for_key: Callable[[], str | None] = lambda: None,
    on_event: Callable[[Event], None] = lambda _: None,
    should_stop: Callable[[], bool] = lambda: False,
    **settings: Unpack[Settings],
) -> Result:
    """Has the troupe play a game, proves what it finds, and returns that.

    `game` is a `playtroupe.toml`, its folder, a Playtestr manifest or `demo:NAME`; `command` is any program,
    run from the current folder. No model is called unless `confirm` returns True for the estimate; it is asked
    again if the price then changes. `on_event` may be called from any thread. Once `should_stop` returns True,
    the job ends and what it has found is returned. Raises `PlaytroupeError` if play cannot begin.
    """
    options = _options(settings)
    return start_job(
        _game(game, settings),
        options,
        confirm=confirm,
        ask_for_key=ask_for_key,
        on_event=on_event,
        should_stop=should_stop,
    )


def simulate(
    game: PathLike | None = None,
    *,
    command: Sequence[str] = (),
    plays: int | None = None,
    seconds: float | None = None,
    player: str = "casual",
    by: str = "",
    against: str = "",
    actions: int | None = None,
    choices: bool = True,
    seed: int | None = None,
    workers: int | None = None,
    cluster: str | None = None,
    plan: bool = True,
    baseline: bool = False,
    out: PathLike | None = None,
    trust: bool = False,
    on_event: Callable[[Event], None] = lambda _: None,
    should_stop: Callable[[], bool] = lambda: False,
) -> Result:
    """Plays whole games on independent seeds. The figures are in the result's `balance`."""
    settings: Settings = {
        "command": command,
        "trust": trust,
        "seed": seed,
        "workers": workers,
        "cluster": cluster,
    }
    settings |= {"plan": plan, "baseline": baseline, "out": out}
    sampling = Sampling(
        Sampling().plays if plays is None else plays, player, by.strip(), against, actions, choices
    )
    if seconds is None:
        seconds = Options().seconds if plays is None else _NO_LIMIT
    options = replace(_options(settings), seconds=seconds, sampling=sampling, hub=False)
    return Simulation(_game(game, settings), options, on_event, should_stop).run()


def play(
    game: PathLike | None = None, *, command: Sequence[str] = (), trust: bool = False, seed: int = 1
) -> Session:
    """Starts a game to play step by step. Use it in a `with` block, which ends the game."""
    if isinstance(command, str):
        raise UsageError("command is a list.", 'Write command=["python3", "game.py"].')
    session = Session(partial(_game, game, {"command": command, "trust": trust}))
    session.start(seed=seed)
    return session


def check(
    *paths: PathLike,
    game: PathLike | None = None,
    trust: bool = False,
    record: bool = False,
    update: bool = False,
) -> list[Check]:
    """Replays kept files, or all that a project keeps in `playtroupe-kept/`; by default, the current project's."""
    files = [Path(path) for path in paths] or [Path()]
    return list(gate.check(files, None if game is None else os.fspath(game), trust, record, update=update))
