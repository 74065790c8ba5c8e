"""`playtroupe coverage`."""

import click

from playtroupe.cli.shared import json_option, print_document, print_lines, trust_option
from playtroupe.model.errors import InputError

_MOST_PARTS = 30


@click.command()
@click.argument("place", metavar="[FILE:LINE]", required=False)
@trust_option
@json_option
def coverage(place: str | None, trust: bool, as_json: bool) -> None:
    """Say which of the game's code has run. With FILE:LINE, make a replay that reaches that line."""
    from playtroupe.model.results.coverage import share
    from playtroupe.model.text import counted
    from playtroupe.project import history, resuming
    from playtroupe.project.subjects import nearest_project
    from playtroupe.proving.line_routes import file_named, route_to
    from playtroupe.reports import coverage as words
    from playtroupe.reports.documents import route_document
    from playtroupe.reports.paths import from_here
    from playtroupe.reports.steps import steps_line

    name, _, line = (place or "").rpartition(":")
    if place is not None and not (name and line.isdecimal()):
        raise click.UsageError("Name a line like this: playtroupe coverage game.py:120")
    game = resuming.game_of(project := nearest_project(), resuming.find_job(project, None), trust)
    if not (measured := history.latest_coverage(game)):
        if (latest := history.latest_result(game)) and latest.unmeasured:
            raise InputError(
                f"The coverage of {game.name} was not measured: {latest.unmeasured}.",
                "Change that, and play it again.",
            )
        raise InputError(
            f"No job has measured the coverage of {game.name}.", "The last run says why, under “Not tested”."
        )
    if place:
        route = route_to(game, file_named([file.source for file in measured.files], name), int(line))
        lines = [
            f"{route.name} is reached in {counted(len(route.replay.actions), 'action')}: {steps_line(route.replay)}",
            f"Watch it: playtroupe replay --watch {from_here(route.path)}",
        ]
        document = route_document(route)
    else:
        lines = [
            *(f"{share(file.covered, file.total):>4}  {file.path}" for file in measured.files if file.total),
            *words.how_far(measured),
            *words.unreached_lines(measured, _MOST_PARTS),
            *words.changed_lines(measured),
            f"{game.name}: {words.summary(measured)}.",
        ]
        document = words.coverage_document(measured)
    if as_json:
        print_document(document)
    else:
        print_lines(lines)
