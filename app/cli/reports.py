"""The commands that write results out: report and export."""

import sys
from pathlib import Path

import click

from playtroupe.cli.shared import finding_name, print_lines, trust_option

_FORMATS = ("html", "markdown", "json", "junit", "lcov", "comment")
_BY_SUFFIX = {
    ".html": "html",
    ".md": "markdown",
    ".json": "json",
    ".xml": "junit",
    ".info": "lcov",
    ".lcov": "lcov",
}
_out_option = click.option(
    "--out",
    type=click.Path(path_type=Path),
    metavar="FILE",
    help="Write it here. A name in use gets a number.",
)


def _deliver(text: str, out: Path | None, name: str) -> None:
    from playtroupe.reports.export import add_file

    if out is None:
        sys.stdout.write(text)
    else:
        print_lines(
            [f"Wrote {add_file(*((out, name) if out.is_dir() else (out.parent, out.name)), text)}"], err=True
        )


@click.command()
@click.argument("job", required=False)
@click.option("--format", "kind", type=click.Choice(_FORMATS), help="By default, from --out's name, or HTML.")
@click.option("--json", "as_json", is_flag=True, help="The same as --format json.")
@click.option("--run", metavar="NAME", help="Only one player's part: `bots`, or a persona.")
@_out_option
@trust_option
def report(
    job: str | None, kind: str | None, as_json: bool, run: str | None, out: Path | None, trust: bool
) -> None:
    """Write a job's report. By default the latest job's, as one HTML file in the project.

    `--format comment` is a few lines of Markdown for a pull request.
    """
    from playtroupe.project import history, resuming
    from playtroupe.project.subjects import nearest_project
    from playtroupe.proving import commenting, reporting

    kind = "json" if as_json else kind or _BY_SUFFIX.get(out.suffix.lower() if out else "", "html")
    past = resuming.find_job(project := nearest_project(), job)
    game = resuming.game_of(project, past, trust)
    if kind == "comment":
        _deliver(commenting.comment_on(game, past, run), out, "comment.md")
        return
    if kind == "lcov":
        _deliver(reporting.lcov_of(game, history.reopen(game, past)), out, reporting.LCOV_NAME)
        return
    built = reporting.report_of(game, history.reopen(game, past), run, film=kind in ("html", "json"))
    if kind == "html" and out is None:
        print_lines([str(reporting.save_html(game, built))])
    else:
        _deliver(reporting.written(built, kind), out, reporting.FORMATS[kind])


@click.command()
@click.argument("finding_id", metavar="FINDING_ID")
@click.option("--cast", is_flag=True, help="As an asciicast, in place of an issue's text.")
@_out_option
@trust_option
def export(finding_id: str, cast: bool, out: Path | None, trust: bool) -> None:
    """Print a finding as a ready issue text, or as an asciicast.

    With --out, a graphical finding's marked picture and a short clip are written beside it.
    """
    from playtroupe.project import keeping
    from playtroupe.project.subjects import load_finding
    from playtroupe.proving import reporting
    from playtroupe.reports.export import add_file

    game, finding = load_finding(finding_name(finding_id, trust), trust)
    if cast or (out and out.suffix == ".cast"):
        _deliver(reporting.cast_of(game, finding), out, f"{finding.id}.cast")
        return
    pictures = []
    if out:
        folder = out if out.is_dir() else out.parent
        pictures = [add_file(folder, *each) for each in keeping.pictures_of(game, finding).items()]
        print_lines([f"Wrote {each}" for each in pictures], err=True)
    _deliver(keeping.report_text(game, finding, pictures), out, f"{finding.id}.md")
