"""What the commands have in common: options, output and Ctrl+C."""

import os
import signal
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, TypeVar

import click

from playtroupe.model.errors import ExitCode, PlaytroupeError
from playtroupe.model.secrets import redacted, redacted_throughout, secrets_of
from playtroupe.model.text import harmless

if TYPE_CHECKING:
    from playtroupe.model.game import Game

T = TypeVar("T")
# `timeout` and `uv run` pass a signal on, so that one may come twice.
_SECONDS_OF_AN_ECHO = 0.2

trust_option = click.option("--trust", is_flag=True, help="Allow the game to run where there is no sandbox.")
json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON document on stdout.")


def condition_options(command: Callable[..., T]) -> Callable[..., T]:
    """What makes a reported quote wrong."""
    for option in (
        click.option(
            "--rule", default="", metavar="RULE", help="It is wrong only while this rule is broken."
        ),
        click.option(
            "--without", multiple=True, metavar="TEXT", help="Only if the game has never shown this."
        ),
        click.option("--after", multiple=True, metavar="TEXT", help="Only once the game has shown this."),
    ):
        command = option(command)
    return command


class WithCommand(click.Command):
    """Hands what follows `--` to the command as `command`."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        split = args.index("--") if "--" in args else len(args)
        if args[split:] == ["--"]:
            raise click.UsageError("Nothing follows --. Put the game's command there.", ctx)
        command = tuple(args[split + 1 :])
        ctx.allow_extra_args = True
        if extra := super().parse_args(ctx, args[:split]):
            raise click.UsageError(f"Unexpected {extra[0]!r}. Put a game's command after --.", ctx)
        ctx.params["command"] = command
        return []

    def collect_usage_pieces(self, ctx: click.Context) -> list[str]:
        return [*super().collect_usage_pieces(ctx), "[-- COMMAND...]"]


def chosen_game(target: str | None, command: tuple[str, ...], trust: bool) -> "Game":
    from playtroupe.project.games import command_game, load_game

    if target and command:
        raise click.UsageError("Give a GAME or a command after --, not both.")
    return command_game(command, trust) if command else load_game(target, trust)


def finding_name(name: str, trust: bool = False, confirm: bool = False) -> str:
    """A confirmed claim goes by its finding."""
    from playtroupe.project.subjects import nearest_project
    from playtroupe.proving import claims

    return claims.finding_name(nearest_project(), name, trust, confirm)


def print_lines(lines: Iterable[str], *, err: bool = False) -> None:
    for line in lines:
        click.echo(harmless(redacted(line, *secrets_of({}))), err=err)


def print_document(document: dict[str, Any]) -> None:
    from playtroupe.reports.documents import as_json

    sys.stdout.write(as_json(redacted_throughout(document, secrets_of({}))))


def print_error(error: PlaytroupeError) -> None:
    print_lines([f"Error: {error}"], err=True)
    print_error_document(error)


def print_error_document(error: PlaytroupeError) -> None:
    """Under --json, stdout carries a document even when the command fails."""
    arguments = sys.argv[: sys.argv.index("--")] if "--" in sys.argv else sys.argv
    if "--json" in arguments:
        print_document({"error": error.cause, "next_step": error.next_step, "exit_code": error.exit_code})


@contextmanager
def on_interrupt(cancel: Callable[[], None]) -> Iterator[None]:
    """Ctrl+C, a closed terminal and `kill` all stop the work in good order. A second one ends it at once."""
    first: list[float] = []

    def heard(number: int, _: object) -> None:
        first.append(time.monotonic())
        if number != signal.SIGHUP and first[-1] - first[0] > _SECONDS_OF_AN_ECHO:
            # The store is safe at any moment, and the workers end when their sockets close.
            os.write(2, b"\nStopped at once. `playtroupe findings` lists what was found.\n")
            os._exit(ExitCode.CANCELLED)
        cancel()

    numbers = [
        n
        for n in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
        if n == signal.SIGINT or signal.getsignal(n) != signal.SIG_IGN
    ]
    before = [signal.signal(number, heard) for number in numbers]
    try:
        yield
    finally:
        for number, handler in zip(numbers, before, strict=True):
            signal.signal(number, handler)


def to_the_minute(moment: float) -> str:
    return time.strftime("%Y-%m-%d %H:%M", time.localtime(moment))
