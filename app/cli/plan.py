"""`playtroupe plan`."""

from typing import TYPE_CHECKING, Any

import click

from playtroupe.cli.run_options import price_option
from playtroupe.cli.shared import (
    WithCommand,
    chosen_game,
    json_option,
    on_interrupt,
    print_document,
    print_lines,
    trust_option,
)
from playtroupe.model.errors import Declined, ExitCode, UsageError

if TYPE_CHECKING:
    from playtroupe.model.game import Game


def _answer(lines: list[str], document: dict[str, Any], as_json: bool) -> None:
    if as_json:
        print_document(document)
    else:
        print_lines(lines)


def _list(game: "Game", as_json: bool) -> int:
    from playtroupe.workflows.planning.accepting import require_plan

    parts, lines = require_plan(game).parts.values(), []
    for each in parts:
        lines.append(f"{each.kind:<10}{each.name}{' (proposed)' if each.proposed else ''}")
        lines += [f"{'':<10}{row}" for row in each.doc.splitlines()[:1]]
    rows = [
        {
            "kind": each.kind,
            "name": each.name,
            "line": each.line,
            "doc": each.doc,
            "proposed": bool(each.proposed),
        }
        for each in parts
    ]
    _answer(lines or ["The plan is empty."], {"plan": rows}, as_json)
    return ExitCode.CLEAN


def _decide(game: "Game", accept: tuple[str, ...], reject: tuple[str, ...], as_json: bool) -> int:
    from playtroupe.workflows.planning import accepting

    rejected = accepting.reject(game, reject) if reject else []
    accepted, verified = accepting.accept(game, accept) if accept else ([], [])
    lines = [*(f"Took out {name}." for name in rejected), *(f"Accepted {name}." for name in accepted)]
    lines += [f"{each.id} is now verified: {each.symptom.title}" for each in verified]
    document = {"accepted": accepted, "rejected": rejected, "verified": [each.id for each in verified]}
    _answer(lines or ["Nothing in the plan is a proposal."], document, as_json)
    return ExitCode.CLEAN


def _try(game: "Game", as_json: bool) -> int:
    from playtroupe.workflows.trying_plans import tried_lines, try_plan

    stops: list[bool] = []
    with on_interrupt(lambda: stops.append(True)):
        tried = try_plan(game, lambda: bool(stops))
    document = {
        "steps": tried.steps,
        "state": dict(tried.samples),
        "plan": [each._asdict() for each in tried.results],
    }
    _answer([*tried_lines(tried), "This proves nothing. For findings: playtroupe run"], document, as_json)
    if tried.checks.faults:
        return ExitCode.ENVIRONMENT
    return ExitCode.CLEAN if tried.passed else ExitCode.FINDINGS


def _write(game: "Game", settings: dict[str, Any], yes: bool, as_json: bool) -> int:
    from playtroupe.cli.asking import ask_for_key, confirm_planner
    from playtroupe.cli.progress import Progress
    from playtroupe.personas.keys import checked_key
    from playtroupe.project.options import Options
    from playtroupe.workflows.planning.outcome import planned_document, planned_lines
    from playtroupe.workflows.planning.planner import Planned, Planner
    from playtroupe.workflows.planning.quote import no_key, quote_for

    options, stops = Options(**settings), list[bool]()
    quote = quote_for(game, options)
    if not quote.has_work:
        nothing = planned_document(Planned(game.config.test_plan, (), {}, "", None, 0, 0))
        _answer([f"No source differs from {options.changed}, so nothing was spent."], nothing, as_json)
        return ExitCode.CLEAN
    print_lines([*quote.file_lines(), ""], err=True)
    if not confirm_planner(quote.estimate, yes):
        raise Declined("Nothing was sent or spent.")
    if (key := quote.find_key()) is None:
        if not (typed := ask_for_key()):
            raise no_key()
        key = checked_key(typed)
    with Progress(options.seconds) as progress, on_interrupt(lambda: stops.append(True)):
        planned = Planner(quote, key, progress.show, lambda: bool(stops)).run()
    _answer(planned_lines(planned), planned_document(planned), as_json)
    return planned.exit_code


@click.command(cls=WithCommand)
@click.argument("game", required=False)
@click.option(
    "--changed", is_flag=False, flag_value="HEAD", metavar="[GIT_REF]",
    help="Update the plan for what differs from this revision.  [default: HEAD]",
)  # fmt: skip
@click.option(
    "--seconds", type=click.FloatRange(0.5, 3600), default=30, metavar="N",
    help="The bots' play time in each round.  [default: 30]",
)  # fmt: skip
@click.option("--seed", type=int, metavar="N", help="Seeds the bots and the game.  [default: random]")
@click.option("--workers", type=click.IntRange(1, 256), metavar="N", help="Processes that play.")
@click.option("--model", metavar="ID", help="The model that writes the plan.")
@click.option("--base-url", metavar="URL", help="A server other than Anthropic's, such as llama.cpp.")
@price_option
@click.option("--budget", type=click.FloatRange(0, 10**6), metavar="USD", help="A hard cap on spending.")
@click.option("--yes", "-y", is_flag=True, help="Agree to the price and the files without being asked.")
@click.option("--list", "lists", is_flag=True, help="List the plan's parts.")
@click.option("--try", "tries", is_flag=True, help="Try the plan for a moment, to see which rules apply.")
@click.option("--accept", multiple=True, metavar="NAME", help="Accept a proposed rule, or `all`. Repeatable.")
@click.option(
    "--reject", multiple=True, metavar="NAME", help="Take out a proposed rule, or `all`. Repeatable."
)
@trust_option
@json_option
def plan(
    game: str | None,
    command: tuple[str, ...],
    yes: bool,
    lists: bool,
    tries: bool,
    accept: tuple[str, ...],
    reject: tuple[str, ...],
    trust: bool,
    as_json: bool,
    **settings: Any,
) -> int:
    """Have a model read the game and write its test plan.

    It first shows the price and the files that would be sent, and asks. --list, --try, --accept and --reject
    call no model.
    """
    if sum(map(bool, (lists, tries, accept or reject, settings["changed"]))) > 1:
        raise UsageError(
            "--list, --try, --changed and --accept or --reject are separate tasks.", "Do one at a time."
        )
    chosen = chosen_game(game, command, trust)
    if lists:
        return _list(chosen, as_json)
    if tries:
        return _try(chosen, as_json)
    if accept or reject:
        return _decide(chosen, accept, reject, as_json)
    return _write(chosen, settings, yes, as_json)
