"""`playtroupe triage`: the decisions about a finding that the TUI makes with single keys."""

from dataclasses import replace

import click

from playtroupe.cli.shared import finding_name, json_option, print_document, print_lines
from playtroupe.model.errors import UsageError
from playtroupe.model.results.triage import Mark, Severity


def _warn(line: str) -> None:
    print_lines([line], err=True)


@click.command()
@click.argument("finding_id", metavar="FINDING_ID")
@click.option("--mark", type=click.Choice([mark.value for mark in Mark]), help="What you have decided.")
@click.option("--severity", type=click.Choice([each.value for each in Severity]), help="How much it matters.")
@click.option("--note", default="", metavar="TEXT", help="Add a note.")
@click.option("--undo", is_flag=True, help="Take back its last change.")
@click.option("--keep", is_flag=True, help="Write it as a regression test, to commit.")
@click.option("--report", is_flag=True, help="Write a bug report in Markdown.")
@json_option
def triage(
    finding_id: str,
    mark: str | None,
    severity: str | None,
    note: str,
    undo: bool,
    keep: bool,
    report: bool,
    as_json: bool,
) -> None:
    """Mark, rate, annotate, keep or report a finding.

    A finding that is marked intended stays out of later runs' exit codes.
    """
    from playtroupe.model.game import DATA_FOLDER, HUB_FOLDER
    from playtroupe.project import keeping, triage
    from playtroupe.project.subjects import load_finding
    from playtroupe.proving.replays import keep_shrunk
    from playtroupe.reports.documents import finding_document
    from playtroupe.reports.paths import from_here
    from playtroupe.reports.plain import finding_lines

    if undo and (mark or severity or note):
        raise UsageError("--undo takes back a change, and this also makes one.", "Do one at a time.")
    game, finding = load_finding(finding_name(finding_id, confirm=mark == Mark.CONFIRMED))
    if undo:
        decided = triage.undo(game, finding.id, finding.triage)
    else:
        wanted = (Mark(mark) if mark else None, Severity(severity) if severity else None)
        decided = triage.change(
            game, finding.id, finding.triage, mark=wanted[0], severity=wanted[1], note=note
        )
    if (game.project / DATA_FOLDER / HUB_FOLDER).is_dir():
        from playtroupe.team.marks import tell_the_team

        decided = tell_the_team(game, finding.id, decided, _warn)
    finding = replace(finding, triage=decided)
    files = {"kept": from_here(keep_shrunk(game, finding, _warn))} if keep else {}
    finding = triage.finding(game, finding.id) if keep else finding
    files |= {"report": str(keeping.save_report(game, finding))} if report else {}
    if as_json:
        print_document(finding_document(finding) | files)
    else:
        print_lines([*finding_lines(finding), *(f"    {name:<7}{path}" for name, path in files.items())])
