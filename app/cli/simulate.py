"""`playtroupe simulate`."""

import os
from pathlib import Path
from typing import Any

import click

from playtroupe.cli.shared import (
    WithCommand,
    json_option,
    on_interrupt,
    print_document,
    print_lines,
    trust_option,
)
from playtroupe.project.options import LONGEST_PLAY, MOST_PLAYS, USUAL_PLAY


@click.command(cls=WithCommand)
@click.argument("game", required=False)
@click.option("--plays", type=click.IntRange(1, MOST_PLAYS), metavar="N", help="How many.  [default: 1000]")
@click.option(
    "--seconds",
    type=click.FloatRange(0, 10**7),
    metavar="N",
    help="Stop after so long.  [default: 60, or no limit with --plays]",
)
@click.option(
    "--player", default="casual", metavar="NAME", help="casual (the default), skilled, or a plan's @player."
)
@click.option("--by", default="", metavar="NAME", help="Group by a value, or by the answer to a question.")
@click.option("--against", default="", metavar="GIT_REF", help="Also play that build, and say what moved.")
@click.option(
    "--actions",
    type=click.IntRange(1, LONGEST_PLAY),
    metavar="N",
    help=f"Cut a play short after so many.  [default: {USUAL_PLAY}]",
)
@click.option(
    "--no-choices", "choices", flag_value=False, default=True, help="Do not judge the options of questions."
)
@click.option("--seed", type=int, metavar="N", help="The same seed gives the same plays.  [default: random]")
@click.option(
    "--workers",
    type=click.IntRange(1, 256),
    metavar="N",
    help="Processes that play.  [default: by cores and memory]",
)
@click.option("--cluster", metavar="ADDRESS", help="Play on the workers of this Dask scheduler.")
@click.option("--no-plan", "plan", flag_value=False, default=True, help="Leave out the test plan.")
@click.option(
    "--baseline/--no-baseline",
    default=None,
    help="Fail only on findings that are not kept in playtroupe-kept/.  [default: on in CI]",
)
@click.option(
    "--csv",
    type=click.Path(path_type=Path, dir_okay=False),
    metavar="FILE",
    help="Also write the figures here.",
)
@click.option(
    "--out", type=click.Path(path_type=Path), metavar="DIR", help="Also put the reports and replays here."
)
@trust_option
@json_option
def simulate(as_json: bool, csv: Path | None, **options: Any) -> int:
    """Play thousands of whole games, and measure wins, deaths and numbers.

    Exits with 1 if a play crashes, or a figure is outside the test plan's BOUNDS.
    """
    from playtroupe import api
    from playtroupe.cli.progress import Progress
    from playtroupe.reports.balance import as_csv
    from playtroupe.reports.documents import simulation_document
    from playtroupe.reports.export import add_file, check_out_folder
    from playtroupe.reports.plain import simulation_lines

    if options["baseline"] is None:
        options["baseline"] = os.environ.get("CI", "").lower() not in ("", "0", "false")
    if csv:
        check_out_folder(csv.parent)
    stops: list[bool] = []
    with Progress(0) as progress, on_interrupt(lambda: stops.append(True)):
        result = api.simulate(**options, on_event=progress.show, should_stop=lambda: bool(stops))
    if as_json:
        print_document(simulation_document(result))
    else:
        print_lines(simulation_lines(result))
    if csv and result.balance:
        print_lines([f"Wrote {add_file(csv.parent, csv.name, as_csv(result.balance))}"], err=True)
    return result.exit_code
