"""The commands that start from a game: run, init and the TUI."""

import sys
from pathlib import Path
from typing import Any

import click

from playtroupe.cli.shared import (
    WithCommand,
    chosen_game,
    json_option,
    on_interrupt,
    print_document,
    print_lines,
    trust_option,
)
from playtroupe.jobs.options import STRATEGIES
from playtroupe.model.errors import UsageError

_SECONDS = click.FloatRange(0, 10**7)


@click.command(cls=WithCommand)
@click.argument("game", required=False)
@click.option("--seconds", type=_SECONDS, default=60, metavar="N", help="The bots' play time.  [default: 60]")
@click.option("--actions", type=click.IntRange(0), metavar="N", help="Stop after this many actions.")
@click.option("--seed", type=int, metavar="N", help="Seeds the bots and the game.  [default: random]")
@click.option(
    "--workers",
    type=click.IntRange(1, 256),
    metavar="N",
    help="Processes that play.  [default: by cores and memory]",
)
@click.option("--size", metavar="COLSxROWS", help="Play at this terminal size only.")
@click.option(
    "--goal",
    "goals",
    multiple=True,
    metavar="REGEX",
    help="Keep a route to a screen that matches. Repeatable.",
)
@click.option("--stop-on-goal", is_flag=True, help="Stop playing when a goal is reached.")
@click.option(
    "--strategy", type=click.Choice(STRATEGIES), default="troupe", help="How bots choose.  [default: troupe]"
)
@click.option(
    "--proof-seconds",
    type=_SECONDS,
    default=60,
    metavar="N",
    help="Time for proofs after play.  [default: 60]",
)
@click.option("--fresh", is_flag=True, help="Forget what earlier runs learned about the game.")
@click.option(
    "--out", type=click.Path(path_type=Path), metavar="DIR", help="Also put the report and replays here."
)
@trust_option
@json_option
def run(game: str | None, command: tuple[str, ...], trust: bool, as_json: bool, **options: Any) -> int:
    """Playtest a game without the TUI.

    GAME is a playtroupe.toml or its folder, a Playtestr manifest, or demo:NAME. By default it is the
    current folder's config. Exits with 1 if there are verified findings.
    """
    from playtroupe.api import playtest
    from playtroupe.cli.progress import Progress
    from playtroupe.reports.documents import result_document
    from playtroupe.reports.plain import result_lines

    if game and command:
        raise click.UsageError("Give a GAME or a command after --, not both.")
    stops: list[bool] = []
    with Progress(options["seconds"]) as progress, on_interrupt(lambda: stops.append(True)):
        result = playtest(
            game,
            command=command,
            trust=trust,
            on_event=progress.show,
            should_stop=lambda: bool(stops),
            **options,
        )
    if as_json:
        print_document(result_document(result))
    else:
        print_lines(result_lines(result))
    return result.exit_code


@click.command(cls=WithCommand)
@trust_option
def init(command: tuple[str, ...], trust: bool) -> None:
    """Try a game and write a commented playtroupe.toml for it."""
    from playtroupe.jobs.starter_config import write_starter_config

    if not command:
        raise click.UsageError("Name the game's command: playtroupe init -- python3 game.py")
    path, seen = write_starter_config(chosen_game(None, command, trust))
    print_lines([*seen, f"Wrote {path.name}. Next: playtroupe run"])


@click.command(cls=WithCommand, hidden=True)
@click.argument("game", required=False)
@trust_option
def tui(game: str | None, command: tuple[str, ...], trust: bool) -> int:
    """Watch the bots play in the full-screen TUI."""
    chosen = chosen_game(game, command, trust) if game or command else None
    if not (sys.stdin.isatty() and sys.stdout.isatty()):
        raise UsageError("The TUI needs a terminal.", "In a script or in CI, use: playtroupe run")
    from playtroupe.reports.plain import result_lines
    from playtroupe.tui.app import PlaytroupeApp

    app = PlaytroupeApp(chosen, trust)
    app.run()
    if app.last_result:
        print_lines(result_lines(app.last_result))
    return app.return_code or 0
