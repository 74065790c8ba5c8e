"""The commands that make and keep a brief: profile and brief."""

from typing import TYPE_CHECKING

import click

from playtroupe.cli.shared import (
    WithCommand,
    chosen_game,
    json_option,
    print_document,
    print_lines,
    to_the_minute,
    trust_option,
)

if TYPE_CHECKING:
    from playtroupe.project.briefs import Briefs, Edition
    from playtroupe.workflows.profile import Profile


def _profile_lines(report: "Profile") -> list[str]:
    from playtroupe.reports.plain import conditions_line

    rows = (
        ("input", report.input_style),
        (
            "controls",
            ", ".join(f"{key} {label}" for key, label in report.controls.items())
            or "none were named on screen",
        ),
        ("commands", ", ".join(report.commands)),
        ("counters", ", ".join(report.counters)),
        ("replays", report.determinism),
        ("speed", f"{report.actions_per_second:,} actions a second, with one worker"),
        ("in force", conditions_line(report.conditions)),
        *(("cannot see", spot) for spot in report.cannot_see),
    )
    return [report.game, *(f"    {label:<12}{value}" for label, value in rows if value), ""]


def _standing(edition: "Edition") -> list[str]:
    from playtroupe.reports.paths import from_here

    brief = edition.brief
    if not edition.text:
        return [
            f"There is no {from_here(edition.path)}. Bots need none; `playtroupe profile` drafts one for personas."
        ]
    name = from_here(edition.path) if edition.path.exists() else "The demo's brief"
    ready = "Personas need the fields marked *." if brief.missing("personas") else "Personas can play to it."
    lines = [f"{name}, version {edition.version}: {'complete' if brief.is_complete else 'a draft'}. {ready}"]
    lines += [
        f"  {'*' if each.need == 'personas' else ' '} {each.name} is missing. {each.hint}"
        for each in brief.missing()
    ]
    return lines + ['Nothing is missing: set status = "complete".'] * (
        not brief.missing() and not brief.is_complete
    )


@click.command(cls=WithCommand)
@click.argument("game", required=False)
@click.option(
    "--seconds", type=click.FloatRange(0.1, 3600), default=5, metavar="N", help="Play time.  [default: 5]"
)
@trust_option
@json_option
def profile(game: str | None, command: tuple[str, ...], seconds: float, trust: bool, as_json: bool) -> None:
    """Play briefly for free, report what can be tested, and draft a brief.

    A brief that is already there is left as it is.
    """
    from playtroupe.project.briefs import Briefs
    from playtroupe.reports.paths import from_here
    from playtroupe.workflows import profile as profiling

    chosen = chosen_game(game, command, trust)
    briefs = Briefs(chosen)
    edition = briefs.load()
    report = profiling.profile(chosen, seconds)
    if not edition.text:
        edition = briefs.save(report.draft, edition)
    path = profiling.keep(report, chosen)
    if as_json:
        brief_path = from_here(edition.path) if edition.path.exists() else None
        print_document(profiling.document(report) | {"report": from_here(path), "brief": brief_path})
    else:
        print_lines([*_profile_lines(report), f"This report is in {from_here(path)}.", *_standing(edition)])


def _difference(briefs: "Briefs", span: str) -> list[str]:
    from playtroupe.project.briefs import diff

    first, _, second = span.partition("..")
    if not first.isdecimal() or not (second or "0").isdecimal():
        raise click.BadParameter("write it like 2, or 2..5", param_hint="--diff")
    old = briefs.version(int(first)).text
    new = briefs.version(int(second)).text if second else briefs.current_text()
    return diff(old, new, f"version {first}", f"version {second}" if second else "now")


@click.command(cls=WithCommand)
@click.argument("game", required=False)
@click.option("--history", is_flag=True, help="List its versions.")
@click.option("--diff", "span", metavar="N[..M]", help="Compare version N with the file, or with version M.")
@click.option("--restore", type=int, metavar="N", help="Make version N the newest.")
@json_option
def brief(
    game: str | None,
    command: tuple[str, ...],
    history: bool,
    span: str | None,
    restore: int | None,
    as_json: bool,
) -> None:
    """Say what a game's brief is missing, and show its versions."""
    from playtroupe.project.briefs import Briefs
    from playtroupe.reports.paths import from_here

    briefs = Briefs(chosen_game(game, command, trust=False))
    document: dict[str, object]
    if span:
        changes = _difference(briefs, span)
        document, lines = {"diff": changes}, changes or ["They are the same."]
    elif history:
        versions = briefs.history()
        document = {"versions": [version._asdict() for version in versions]}
        lines = [f"{v.number:>4}  {to_the_minute(v.saved_at)}" for v in versions]
    else:
        edition = briefs.load() if restore is None else briefs.restore(restore)
        document = {
            "path": from_here(edition.path),
            "version": edition.version,
            "complete": edition.brief.is_complete,
        }
        document |= {
            "missing": [each.name for each in edition.brief.missing()],
            "fields": edition.brief.content(),
        }
        lines = _standing(edition)
    if as_json:
        print_document(document)
    else:
        print_lines(lines or ["It has no versions yet."])
