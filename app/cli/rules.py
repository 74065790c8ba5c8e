"""`playtroupe rules`."""

import sys

import click

from playtroupe.cli.shared import json_option, print_document, print_lines


def _wants(line: str) -> bool:
    click.echo(f"{line} Add it? [y/N] ", nl=False, err=True)
    click.echo(answer := "yes" if click.getchar().lower() == "y" else "no", err=True)
    return answer == "yes"


@click.command()
@click.option(
    "--add", "numbers", type=int, multiple=True, metavar="N", help="Add this one to the config. Repeatable."
)
@json_option
def rules(numbers: tuple[int, ...], as_json: bool) -> None:
    """Offer the rules that held throughout the latest job. In a terminal, one key adds each to the config."""
    from playtroupe.project import history, resuming
    from playtroupe.project.config_edits import add_rule
    from playtroupe.project.subjects import nearest_project
    from playtroupe.reports.paths import from_here

    game = resuming.game_of(project := nearest_project(), resuming.find_job(project, None))
    latest = history.latest_result(game)
    proposed = dict(enumerate(latest.rules if latest else (), 1))
    if unknown := set(numbers) - proposed.keys():
        raise click.UsageError(f"There is no rule {min(unknown)}. `playtroupe rules` lists them.")
    lines = {number: f"{number}. {rule.check}   {rule.evidence}" for number, rule in proposed.items()}
    asks = sys.stdin.isatty() and not (numbers or as_json)
    added = [
        proposed[each].check for each in numbers or [n for n, line in lines.items() if asks and _wants(line)]
    ]
    said = [f"Added {check} to {from_here(add_rule(game, check))}." for check in added]
    if as_json:
        print_document({"rules": [rule._asdict() for rule in proposed.values()], "added": added})
    elif not proposed:
        print_lines(["The latest job met no number that is worth a rule."])
    else:
        print_lines(said if added or asks else [*lines.values(), "To add one: playtroupe rules --add 1"])
