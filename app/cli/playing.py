"""The commands that start from a game: run, init and the TUI."""

import os
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from playtroupe.cli.run_options import run_options
from playtroupe.cli.shared import (
    WithCommand,
    chosen_game,
    on_interrupt,
    print_document,
    print_lines,
    trust_option,
)
from playtroupe.model.errors import UsageError

if TYPE_CHECKING:
    from playtroupe.model.results.findings import Result


@click.command(cls=WithCommand)
@run_options
def run(as_json: bool, yes: bool, **options: Any) -> int:
    """Playtest a game without the TUI.

    GAME is a playtroupe.toml or its folder, a Playtestr manifest, or demo:NAME. By default it is the
    current folder's config. Exits with 1 if there are verified findings.
    """
    from playtroupe.api import playtest

    if options["baseline"] is None:
        options["baseline"] = os.environ.get("CI", "").lower() not in ("", "0", "false")
    start = partial(playtest, **options)
    return play_with_progress(start, options["seconds"], yes, as_json, partial(_allow_origin, options))


def _allow_origin(options: dict[str, Any], origin: str) -> Callable[..., "Result"] | None:
    from playtroupe.api import playtest
    from playtroupe.cli.asking import agrees
    from playtroupe.project.config_edits import allow, offer_to_allow

    if not agrees(offer_to_allow(origin), "Allow it, and play?"):
        return None
    options["game"] = allow(chosen_game(str(options["game"] or "."), (), options["trust"]), origin)
    return partial(playtest, **options)


def play_with_progress(
    start: Callable[..., "Result"],
    seconds: float,
    yes: bool,
    as_json: bool,
    allowing: Callable[[str], Callable[..., "Result"] | None] = lambda _: None,
) -> int:
    """`allowing` is given a blocked site that the game needs, and may return another start."""
    from playtroupe.cli.asking import ask_for_key, confirm_price
    from playtroupe.cli.progress import Progress
    from playtroupe.reports.documents import result_document
    from playtroupe.reports.plain import result_lines

    stops: list[bool] = []
    with Progress(seconds) as progress, on_interrupt(lambda: stops.append(True)):
        result = start(
            confirm=lambda estimate: confirm_price(estimate, yes),
            ask_for_key=ask_for_key,
            on_event=progress.show,
            should_stop=lambda: bool(stops),
        )
    if result.obstacle and result.obstacle.origin and (again := allowing(result.obstacle.origin)):
        return play_with_progress(again, seconds, yes, as_json, allowing)
    if as_json:
        print_document(result_document(result))
    else:
        print_lines(result_lines(result))
    return result.exit_code


@click.command(cls=WithCommand)
@click.argument("game", required=False)
@click.option(
    "--github", is_flag=True, help="Also write a GitHub Actions workflow. A config that exists is kept."
)
@trust_option
def init(game: str | None, command: tuple[str, ...], github: bool, trust: bool) -> None:
    """Try a game and write a commented playtroupe.toml for it.

    GAME is a web game's folder, page, .zip or URL, a story, or a Godot project.
    The command of a game in a terminal or a window goes after --.
    """
    from playtroupe.model.config import CONFIG_NAME
    from playtroupe.project.games import configured_game
    from playtroupe.reports.paths import from_here
    from playtroupe.workflows.github.workflow import workflow_path, write_workflow
    from playtroupe.workflows.starter_config import write_starter_config

    if not (game or command or (github and Path(CONFIG_NAME).exists())):
        raise click.UsageError(
            "Name the game's command: playtroupe init -- python3 game.py. Or its folder: playtroupe init ./dist"
        )
    chosen = chosen_game(game, command, trust)
    configured = None
    if github:
        workflow_path(chosen)  # If it is refused, no config is written either.
        configured = configured_game(chosen.project / CONFIG_NAME)
    if configured and configured.key == chosen.key:
        chosen = configured
    else:
        path, seen = write_starter_config(chosen)
        print_lines([*seen, f"Wrote {path.name}. Next: playtroupe run"])
    if github:
        path, to_fill_in = write_workflow(chosen)
        next_step = "Before you commit it, see to these:" if to_fill_in else f"Commit it, with {CONFIG_NAME}."
        print_lines([f"Wrote {from_here(path)}. {next_step}", *(f"- {each}" for each in to_fill_in)])


@click.command(cls=WithCommand, hidden=True)
@click.argument("game", required=False)
@trust_option
def tui(game: str | None, command: tuple[str, ...], trust: bool) -> int:
    """Watch the bots play in the full-screen TUI."""
    chosen = chosen_game(game, command, trust) if game or command else None
    if not (sys.stdin.isatty() and sys.stdout.isatty()):
        raise UsageError("The TUI needs a terminal.", "In a script or in CI, use: playtroupe run")
    from playtroupe.project.choices import Choice
    from playtroupe.reports.plain import result_lines
    from playtroupe.tui.app import PlaytroupeApp

    choice = Choice.of_target(game) if game else Choice.of_command(command)
    app = PlaytroupeApp(chosen, trust, choice)
    app.run()
    if app.last_result:
        print_lines(result_lines(app.last_result))
    return app.return_code or 0
