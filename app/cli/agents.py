"""For coding agents: `playtroupe mcp`, and the same tools as `playtroupe play`."""

import json
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from playtroupe.cli.shared import (
    WithCommand,
    chosen_game,
    condition_options,
    on_interrupt,
    print_lines,
    trust_option,
)
from playtroupe.model.errors import InputError

if TYPE_CHECKING:
    from playtroupe.model.game import Game

_GOES_ON = ("act", "rewind", "search", "report_bug")


@click.command(cls=WithCommand)
@click.argument("game", required=False)
@trust_option
def mcp(game: str | None, command: tuple[str, ...], trust: bool) -> None:
    """Serve the game to a coding agent, over MCP on stdio."""
    from playtroupe.mcp.server import serve

    serve(partial(chosen_game, game, command, trust))


@click.group()
@click.option("--game", metavar="GAME", help="By default, the current folder's.")
@trust_option
@click.pass_context
def play(context: click.Context, game: str | None, trust: bool) -> None:
    """Play step by step from the shell, as an agent would."""
    context.obj = partial(chosen_game, game, (), trust)


def _run(name: str, picture_file: Path | None = None, /, **arguments: Any) -> int:
    """Nothing stays running between commands: each plays the way so far again."""
    from contextlib import closing

    from playtroupe.model.formats.replay_format import parse_replay, replay_text
    from playtroupe.project.files import read_json
    from playtroupe.reports.export import add_file
    from playtroupe.store.store import Store
    from playtroupe.workflows.playing.session import Session
    from playtroupe.workflows.playing.tools import TOOLS

    load: Callable[[], Game] = click.get_current_context().obj
    game, stops = load(), list[bool]()
    with (
        closing(Store(game.project)) as store,
        on_interrupt(lambda: stops.append(True)),
        Session(load, lambda: bool(stops)) as session,
    ):
        path = store.path("agent", f"{game.key}.json")
        if name in _GOES_ON and path.is_file():
            session.resume(parse_replay(read_json(path), str(path)).replay)
        elif name in _GOES_ON and name != "search":
            raise InputError("No game has been started.", "Run: playtroupe play start")
        answer = TOOLS[name](**arguments).run(session, lambda _: None)
        if name in ("start", "act", "rewind"):
            store.write_file(path, replay_text(session.replay, game), game)
    print_lines(answer.text.split("\n"))
    if picture_file and answer.picture:
        print_lines([f"Wrote {add_file(picture_file.parent, picture_file.name, answer.picture)}"])
    return int(not answer.passed)


@play.command()
@click.option("--finding", default="", metavar="ID", help="One action short of this finding.")
@click.option("--route", default="", metavar="NAME", help="At the end of this route.")
@click.option("--line", default="", metavar="FILE:LINE", help="As near to this line as the bots get.")
@click.option("--text", default="", metavar="TEXT", help="Where the bots see these words.")
@click.option(
    "--seed", type=click.IntRange(0, 2**31 - 1), default=1, metavar="N", help="For its random numbers."
)
def start(**arguments: Any) -> int:
    """Start the game, or go to a place in it."""
    return _run("start", **arguments)


def _spelled(word: str) -> list[Any]:
    if not word.lstrip().startswith(("{", "[")):
        return [{"line": word}]
    try:
        data = json.loads(word)
    except ValueError as error:
        raise click.UsageError(
            f'{word[:60]!r} is not JSON: {error}. Write it like \'{{"key": "Up"}}\'.'
        ) from None
    return [
        each if isinstance(each, dict) else {"key": str(each)}
        for each in (data if isinstance(data, list) else [data])
    ]


@play.command(context_settings={"ignore_unknown_options": True})
@click.argument("actions", nargs=-1)
@click.option("--screen", is_flag=True, help="Show the whole screen.")
@click.option(
    "--picture", type=click.Path(path_type=Path, dir_okay=False), metavar="FILE", help="Save a PNG of it."
)
@click.option(
    "--variables", default="", metavar="PART", help="Show those with this in their names, or * for all."
)
@click.option(
    "--evaluate", multiple=True, metavar="EXPRESSION", help="Show its value in the game. Repeatable."
)
def act(actions: tuple[str, ...], picture: Path | None, **arguments: Any) -> int:
    """Play actions. Each is a line to type, or JSON as in a replay: '{"key": "Up"}'."""
    spelled = [each for word in actions for each in _spelled(word)]
    return _run("act", picture, actions=spelled, picture=bool(picture), **arguments)


@play.command()
@click.argument("step", type=int)
def rewind(step: int) -> int:
    """Go back to an earlier step."""
    return _run("rewind", step=step)


@play.command()
@click.option("--seconds", type=float, default=20, metavar="N", help="How long.  [default: 20]")
@click.option("--from-start", is_flag=True, help="Not from the step that play has reached.")
@click.option("--goal", default="", metavar="REGEX", help="Stop when a screen matches.")
@click.option("--line", default="", metavar="FILE:LINE", help="Aim at this line.")
@click.option("--changed", is_flag=True, help="Aim at the uncommitted changes.")
def search(**arguments: Any) -> int:
    """Let the bots play on from here."""
    return _run("search", **arguments)


@play.command("try-plan")
def try_plan() -> int:
    """Try the test plan on recorded play."""
    return _run("try_plan")


@play.command("report-bug")
@click.argument("title")
@click.argument("quote", default="")
@click.option("--expected", default="", metavar="TEXT", help="What should have happened.")
@condition_options
def report_bug(**arguments: Any) -> int:
    """Prove, shrink and store what QUOTE shows, or else the latest symptom."""
    return _run("report_bug", **arguments)


@play.command()
@click.argument("id", default="")
@click.option("--keep", is_flag=True, help="Write it as a regression test, to commit.")
def findings(**arguments: Any) -> int:
    """List the findings, or show one."""
    return _run("findings", **arguments)


@play.command()
@click.argument("id", default="")
def check(**arguments: Any) -> int:
    """Say whether a finding is fixed, or else each that is kept."""
    return _run("check", **arguments)
