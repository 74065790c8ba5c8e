"""The options that `run` and `estimate` share."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import click

from playtroupe.cli.shared import json_option, trust_option
from playtroupe.project.options import STRATEGIES

F = TypeVar("F", bound=Callable[..., Any])
_SECONDS = click.FloatRange(0, 10**7)


def _names(_: click.Context, __: click.Parameter, values: tuple[str, ...]) -> tuple[str, ...]:
    names = tuple(name.strip() for value in values for name in value.split(",") if name.strip())
    if values and not names:
        raise click.BadParameter("name at least one; `playtroupe personas` lists them")
    return names


def _price(_: click.Context, __: click.Parameter, value: str | None) -> tuple[float, float] | None:
    try:
        rates = [float(rate) for rate in value.split(",")] if value is not None else []
    except ValueError:
        raise click.BadParameter("write it like 0, or 0.2,1.5") from None
    if len(rates) > 2:
        raise click.BadParameter("give one rate, or two")
    return (rates[0], rates[-1]) if rates else None


def _percent(_: click.Context, __: click.Parameter, value: str | None) -> float | None:
    try:
        return None if value is None else float(value.strip().removesuffix("%"))
    except ValueError:
        raise click.BadParameter("write it like 80, or 87.5") from None


def _option(*names: str, help: str, **details: Any) -> Callable[[F], F]:
    return click.option(*names, help=help, **details)


price_option = click.option(
    "--price", callback=_price, metavar="IN,OUT", help="That server's USD a million tokens; 0 if it is free."
)
_OPTIONS = (
    click.argument("game", required=False),
    _option("--seconds", type=_SECONDS, default=60, metavar="N", help="The bots' play time.  [default: 60]"),
    _option("--actions", type=click.IntRange(0), metavar="N", help="Stop the bots after this many actions."),
    _option("--seed", type=int, metavar="N", help="Seeds the bots and the game.  [default: random]"),
    _option(
        "--workers",
        type=click.IntRange(1, 256),
        metavar="N",
        help="Processes that play.  [default: by cores and memory]",
    ),
    _option("--cluster", metavar="ADDRESS", help="Play on the workers of this Dask scheduler."),
    _option("--size", metavar="COLSxROWS", help="Play at this terminal size only."),
    _option(
        "--goal",
        "goals",
        multiple=True,
        metavar="REGEX",
        help="Keep a route to a screen that matches. Repeatable.",
    ),
    _option("--stop-on-goal", is_flag=True, help="Stop the bots when a goal is reached."),
    _option(
        "--strategy",
        type=click.Choice(STRATEGIES),
        default="troupe",
        help="How bots choose.  [default: troupe]",
    ),
    _option(
        "--proof-seconds",
        type=_SECONDS,
        default=60,
        metavar="N",
        help="Time for proofs after play.  [default: 60]",
    ),
    _option(
        "--changed",
        is_flag=False,
        flag_value="HEAD",
        metavar="[GIT_REF]",
        help="Aim play at the lines that differ from this revision.  [default: HEAD]",
    ),
    _option(
        "--min-coverage",
        callback=_percent,
        metavar="PCT",
        help="Exit with 1 if less of the game's code has run.",
    ),
    _option(
        "--black-box", is_flag=True, help="Do not look inside the game: no coverage, and a weaker search."
    ),
    _option(
        "--no-plan", "plan", is_flag=True, flag_value=False, default=True, help="Leave out the test plan."
    ),
    _option(
        "--no-cheats",
        "cheats",
        is_flag=True,
        flag_value=False,
        default=True,
        help="The bots never set a variable.",
    ),
    _option("--fresh", is_flag=True, help="Forget what earlier runs learned about the game."),
    _option(
        "--baseline/--no-baseline",
        default=None,
        help="Fail only on findings that are not kept in playtroupe-kept/.  [default: on in CI]",
    ),
    _option(
        "--from",
        "start",
        metavar="REPLAY",
        help="Go on from a replay or route. With `frontier`, personas go on from where the bots got.",
    ),
    _option(
        "--personas",
        multiple=True,
        callback=_names,
        metavar="A,B",
        help="Names, files or `all`. They cost money.",
    ),
    _option(
        "--persona-actions",
        type=click.IntRange(1, 10_000),
        default=100,
        metavar="N",
        help="Each persona's limit.  [default: 100]",
    ),
    _option(
        "--supervisor", is_flag=True, help="A model advises the bots when they are stuck. It costs money."
    ),
    _option(
        "--brief", type=click.Path(path_type=Path), metavar="FILE", help="In place of the game's own brief."
    ),
    _option("--model", metavar="ID", help="The model that plays."),
    _option("--summary-model", metavar="ID", help="The model that writes the summary."),
    _option("--base-url", metavar="URL", help="A server other than Anthropic's, such as llama.cpp."),
    price_option,
    _option("--budget", type=click.FloatRange(0, 10**6), metavar="USD", help="A hard cap on spending."),
    _option(
        "--no-hub",
        "hub",
        is_flag=True,
        flag_value=False,
        default=True,
        help="Do not share it with the project's hub, and use your own key.",
    ),
    _option("--yes", "-y", is_flag=True, help="Agree to the price without being asked."),
    _option(
        "--out", type=click.Path(path_type=Path), metavar="DIR", help="Also put the reports and replays here."
    ),
    trust_option,
    json_option,
)


def run_options(command: F) -> F:
    for option in reversed(_OPTIONS):
        command = option(command)
    return command
