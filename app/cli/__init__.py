"""The command line. Each command imports what it needs when it runs, so that `--help` is instant."""

import gc
import os
import sys
from contextlib import suppress

import click

from playtroupe import __version__
from playtroupe.cli.agents import mcp, play
from playtroupe.cli.bench import bench
from playtroupe.cli.briefs import brief, profile
from playtroupe.cli.coverage import coverage
from playtroupe.cli.doctor import doctor
from playtroupe.cli.evidence import findings, minimize, replay, verify
from playtroupe.cli.gate import check, keep
from playtroupe.cli.godot import godot
from playtroupe.cli.jobs import compare, jobs, prune, resume
from playtroupe.cli.personas import claims, estimate, login, logout, personas
from playtroupe.cli.plan import plan
from playtroupe.cli.playing import init, run, tui
from playtroupe.cli.reports import export, report
from playtroupe.cli.rules import rules
from playtroupe.cli.shared import print_error, print_error_document
from playtroupe.cli.simulate import simulate
from playtroupe.cli.triage import triage
from playtroupe.model.errors import ExitCode, Interrupted, PlaytroupeError, UsageError
from playtroupe.model.platforms import refuse_native_windows


class _Commands(click.Group):
    """Anything that is not a command is a game for the TUI."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        first = args[0] if args else ""
        is_game = first in ("", "--", "--trust") or ":" in first or os.path.exists(first)  # noqa: PTH110
        return super().parse_args(ctx, ["tui", *args] if is_game and first not in self.commands else args)


class _Hub(click.Group):
    """One person on one machine never loads its commands."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        from playtroupe.cli.hub import COMMANDS

        self.commands = {str(command.name): command for command in COMMANDS}
        return super().list_commands(ctx)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return self.commands[cmd_name] if cmd_name in self.list_commands(ctx) else None


@click.group(
    cls=_Commands,
    commands=[
        run,
        plan,
        simulate,
        replay,
        verify,
        minimize,
        findings,
        triage,
        keep,
        check,
        play,
        mcp,
        coverage,
        rules,
        report,
        export,
        jobs,
        compare,
        resume,
        prune,
        doctor,
        init,
        bench,
        tui,
        estimate,
        profile,
        brief,
        personas,
        claims,
        login,
        logout,
        godot,
        _Hub("hub", help="Share briefs, findings and a model allowance with a team."),
    ],
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.version_option(__version__, prog_name="playtroupe")
def commands() -> None:
    """Bots play your game and return bugs proven by replay.

    \b
    playtroupe [GAME]              watch them in the full-screen TUI
    playtroupe run demo:dungeon    try it on a demo
    playtroupe run -- nethack      or on any terminal program
    """
    refuse_native_windows()


def run_command() -> int:
    """Runs what `sys.argv` says, and returns the exit code."""
    try:
        return int(commands.main(prog_name="playtroupe", standalone_mode=False) or 0)
    except click.UsageError as error:
        error.show()
        print_error_document(UsageError(error.format_message()))
        return ExitCode.USAGE
    except PlaytroupeError as error:
        print_error(error)
        return error.exit_code
    except (click.Abort, KeyboardInterrupt, Interrupted):
        return ExitCode.CANCELLED
    except Exception:
        import traceback

        # Python's own exit code, 1, would read as "the game has bugs".
        print_error(
            PlaytroupeError(f"Playtroupe itself failed.\n{traceback.format_exc()}", "Please report this.")
        )
        return ExitCode.ENVIRONMENT


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        with suppress(AttributeError):
            stream.reconfigure(errors="replace")  # type: ignore[union-attr]
    # At the usual rate, collections take a tenth of the start and hold up the TUI's keys.
    gc.set_threshold(30_000, 20, 50)
    code = run_command()
    # Everything is closed by now, and the collections at exit would take as long again.
    gc.freeze()
    sys.exit(code)
