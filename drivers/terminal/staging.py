"""Chooses where a game runs: a container, bubblewrap or, with trust, the open."""

from collections.abc import Callable
from typing import NamedTuple

from playtroupe.drivers.terminal import program
from playtroupe.drivers.terminal.bubblewrap import NoSandbox, find_bubblewrap
from playtroupe.drivers.terminal.launcher import Launcher
from playtroupe.drivers.terminal.open_stage import OpenStage
from playtroupe.drivers.terminal.sandbox import Sandbox
from playtroupe.drivers.terminal.stage import Stage
from playtroupe.model.errors import TrustRequired
from playtroupe.model.game import Game
from playtroupe.model.observation import Observation

Excuse = Callable[[Observation, bool], Observation]
"""Takes out of a step what was the stage's doing. It is told whether the step is the first."""


class Staging(NamedTuple):
    stage: Stage
    launcher: Launcher
    env: dict[str, str]
    conditions: dict[str, str]
    caveats: list[str]
    build: Callable[[], str]
    watchable: bool = True
    """We are allowed to see what the game's processes wait for."""
    excuse: Excuse | None = None


def staging_for(game: Game, *, portable: bool, needs_trust: bool = True, in_place: bool = False) -> Staging:
    """The caller closes its launcher."""
    if game.config.container:
        from playtroupe.drivers.container.stage import container_staging

        return container_staging(game)
    env = program.environment(game)
    command = program.command_line(game, env["PATH"])
    sandbox, caveats = find_bubblewrap(), []
    if isinstance(sandbox, NoSandbox):
        if needs_trust and not (game.trusted or game.demo):
            raise TrustRequired(
                f"There is no sandbox to run {game.name} in: {sandbox.reason}. "
                "Bots type into every prompt, and without one the game can reach your files and the network.",
                f"{sandbox.repair}. Or, if you trust this game, pass --trust.",
            )
        caveats.append(f"The game ran without a sandbox: {sandbox.reason}.")
    launcher = Launcher(portable)
    try:
        place = (game, command, env, launcher.scratch, in_place)
        stage: Stage = OpenStage(*place) if isinstance(sandbox, NoSandbox) else Sandbox(sandbox, *place)
    except BaseException:
        launcher.close()
        raise
    conditions = {"sandbox": stage.description}
    return Staging(
        stage, launcher, env, conditions, caveats, lambda: program.build_hash(command, game.folder)
    )
