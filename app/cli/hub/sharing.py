"""The commands for what a team shares: the brief, jobs, their files and findings."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Literal

import click

from playtroupe.cli.shared import json_option, print_document, print_lines, to_the_minute, trust_option
from playtroupe.model.errors import ExitCode, InputError, PlaytroupeError
from playtroupe.model.results.money import in_dollars
from playtroupe.model.text import counted

if TYPE_CHECKING:
    from playtroupe.model.game import Game
    from playtroupe.remote.client import Client

_KINDS = {".md": "md", ".json": "json"}


@contextmanager
def _linked(trust: bool = False) -> Iterator[tuple["Game", "Client"]]:
    from playtroupe.team.linking import client_for, linked_game

    with client_for(game := linked_game(trust)) as hub:
        yield game, hub


@click.group()
def brief() -> None:
    """Share the brief."""


@brief.command()
def push() -> None:
    """Make your brief the team's next version."""
    from playtroupe.team import briefs

    with _linked() as (game, hub):
        done = briefs.push(game, hub)
    print_lines([f"{'Pushed as' if done.changed else 'The hub has it already, as'} version {done.version}."])


@brief.command()
@click.option("--keep", type=click.Choice(["mine", "theirs"]), help="For the fields that you both changed.")
def pull(keep: Literal["mine", "theirs"] | None) -> None:
    """Merge the team's latest version into your brief."""
    from playtroupe.team import briefs

    with _linked() as (game, hub):
        done = briefs.pull(game, hub, keep)
    more = " It has changes of yours too. To share them: playtroupe hub brief push" * done.unpushed
    print_lines(
        [f"Your brief {'now has' if done.changed else 'is up to date with'} version {done.version}.{more}"]
    )


@brief.command()
@click.argument("version", type=int, required=False)
@click.option("--history", is_flag=True, help="List the versions.")
def show(version: int | None, history: bool) -> None:
    """Print the team's brief, by default the latest version."""
    from playtroupe.project.briefs import brief_text
    from playtroupe.team.briefs import brief_of

    with _linked() as (_, hub):
        versions = [each for each in hub.brief_versions() if version in (None, each.version)]
    if not versions:
        raise InputError("The hub has no such brief.", "To share yours: playtroupe hub brief push")
    if history:
        print_lines(
            f"{each.version:>3}  {to_the_minute(each.saved_at)}  {each.status:<9}{each.author}"
            for each in versions
        )
    else:
        print_lines(brief_text(brief_of(versions[0])).splitlines())


@click.command()
@json_option
def jobs(as_json: bool) -> None:
    """List the team's jobs, newest first."""
    with _linked() as (_, hub):
        listed = hub.jobs()
    if as_json:
        pages = [{"report": hub.report_page(job.job_id) if job.has_report else None} for job in listed]
        print_document({"jobs": [job.model_dump() | page for job, page in zip(listed, pages, strict=True)]})
        return
    for job in listed:
        cost = f", {in_dollars(job.charged_cents)}{'' if job.ended_at else ' held'}" * bool(job.price_cents)
        state = f"{job.state}, {counted(job.findings, 'finding')}{cost}"
        print_lines([f"{job.job_id}  {to_the_minute(job.created_at)}  {job.user}: {state}"])
    print_lines([] if listed else ["No job has been shared yet."])


@click.command()
@click.argument("job", required=False)
@click.option(
    "--out", type=click.Path(path_type=Path), metavar="FILE", help="Save it, as .html, .md or .json."
)
def report(job: str | None, out: Path | None) -> None:
    """Print the address of a job's report, by default the latest."""
    from playtroupe.reports.export import add_file
    from playtroupe.team.downloading import find_job

    with _linked() as (_, hub):
        found = find_job(hub, job).job_id
        if out:
            where = (out, "report.html") if out.is_dir() else (out.parent, out.name)
            print_lines(
                [
                    f"Wrote {add_file(*where, hub.report(found, _KINDS.get(Path(where[1]).suffix.lower(), 'html')))}"
                ]
            )
        else:
            print_lines([hub.report_page(found)])


@click.command()
@click.argument("job")
@click.argument("folder", type=click.Path(file_okay=False, path_type=Path))
def download(job: str, folder: Path) -> None:
    """Copy a job's files into a folder."""
    from playtroupe.team import downloading

    with _linked() as (game, hub):
        paths = list(downloading.download(game, hub, downloading.find_job(hub, job).job_id, folder))
    print_lines(map(str, paths) if paths else ["That job has no files on the hub."])


@click.command()
@json_option
def findings(as_json: bool) -> None:
    """Fetch the team's findings, exchange marks, and list them.

    After that, replay, triage and the other commands take their ids.
    """
    from playtroupe.team.findings import sync

    with _linked() as (game, hub):
        synced = sync(game, hub)
    if as_json:
        print_document(
            synced._asdict() | {"findings": [each.model_dump(mode="json") for each in synced.findings]}
        )
        return
    for each in synced.findings:
        marks = each.triage
        rated = f", severity {marks.severity}" * bool(marks.severity.rank)
        decided = f"; {marks.mark}{rated}, last changed by {each.triaged_by}" * bool(marks.revision)
        print_lines(
            [
                f"{each.id}  {each.kind}: {each.title}",
                f"    {each.status}, {counted(each.actions, 'action')}; found by {each.found_by}{decided}",
                *(f"    note: {note}" for note in marks.notes),
            ]
        )
    fetched = f"Fetched {counted(synced.fetched, 'finding')}. To see one: playtroupe replay ID"
    print_lines([*synced.problems, *[fetched] * bool(synced.fetched)])
    print_lines([] if synced.findings else ["No finding has been shared yet."])


def _rehearse(job: str | None, asked: list[str], trust: bool) -> None:
    from playtroupe.project.resuming import find_job
    from playtroupe.team import delivery
    from playtroupe.team.linking import linked_game

    game = linked_game(trust)
    names = [find_job(game.project, job).id] if job else delivery.waiting(game)
    for name in names:
        if not (listing := delivery.rehearse(game, name, asked)):
            print_lines([f"Job {name} has no results. It would only be ended on the hub."])
            continue
        files = {
            f"{run}/{f.path}" if run else f.path: f.size for run, own in listing.files.items() for f in own
        }
        print_lines(
            [f"Job {name} would send {counted(len(files), 'file')}, {counted(sum(files.values()), 'byte')}:"]
        )
        print_lines(f"{size:>12,}  {path}" for path, size in files.items())
        print_lines(f"{'skipped':>12}  {path}: {why}" for path, why in listing.skipped.items())
    print_lines([] if names else ["Nothing is waiting. To see what a job sends, name it."])


@click.command()
@click.argument("job", required=False)
@click.option("--dry-run", is_flag=True, help="List what would be sent, and send nothing.")
@click.option("--video", is_flag=True, help="Also film and send a graphical game's findings.")
@click.option("--transcripts", is_flag=True, help="Also send each persona's steps and commentary.")
@trust_option
def upload(job: str | None, dry_run: bool, video: bool, transcripts: bool, trust: bool) -> int:
    """Send the jobs that a crash or an outage left behind, or the one named.

    Exits with 0 only if they are all on the hub.
    """
    from playtroupe.project.resuming import find_job
    from playtroupe.team import delivery
    from playtroupe.team.findings import sync_marks

    asked, code = ["video"] * video + ["transcripts"] * transcripts, ExitCode.CLEAN
    if dry_run:
        _rehearse(job, asked, trust)
        return code
    with _linked(trust) as (game, hub):
        names = [find_job(game.project, job).id] if job else delivery.waiting(game)
        for name, done in delivery.drain(game, hub, names, asked):
            if isinstance(done, PlaytroupeError):
                print_lines([f"Job {name} is not shared. {done.cause} {done.next_step}"], err=True)
                code = done.exit_code
            else:
                print_lines(done.lines or [f"Job {name} had no results to send."])
                code = ExitCode.ENVIRONMENT if job and not done.job else code
        print_lines([*["Nothing was waiting."] * (not names), *sync_marks(game, hub).problems])
    return code


@click.command()
@click.argument("job")
def cancel(job: str) -> None:
    """Stop a job, whoever runs it, and refund what it has not spent."""
    from playtroupe.team.downloading import find_job

    with _linked() as (_, hub):
        before = find_job(hub, job)
        ended = hub.cancel(before.job_id)
    if before.ended_at:
        print_lines([f"Job {ended.job_id} had ended already: {ended.state}."])
    else:
        back = f" {in_dollars(ended.price_cents - ended.charged_cents)} is refunded." * bool(
            ended.price_cents
        )
        print_lines(
            [f"{ended.user}'s job {ended.job_id} is cancelled, and stops at its next heartbeat.{back}"]
        )


@click.command()
@click.argument("job")
@click.option("--yes", "-y", is_flag=True, help="Do not ask first.")
def delete(job: str, yes: bool) -> None:
    """Delete a job of yours from the hub, with its files and the findings that only it met."""
    from playtroupe.team.downloading import find_job

    with _linked() as (_, hub):
        found = find_job(hub, job).job_id
        if not yes and not sys.stdin.isatty():
            raise click.UsageError("There is no terminal to confirm that in. Pass --yes.")
        if not yes:
            click.confirm(f"Delete job {found} from the hub for good?", abort=True, err=True)
        hub.remove(found)
    print_lines([f"Job {found} is deleted from the hub. Your own store still has it."])
