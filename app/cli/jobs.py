"""The commands for past jobs: jobs, compare, resume and prune."""

from dataclasses import asdict, replace
from pathlib import Path

import click

from playtroupe.cli.playing import play_with_progress
from playtroupe.cli.shared import json_option, print_document, print_lines, to_the_minute, trust_option
from playtroupe.model.text import counted


@click.command()
@json_option
def jobs(as_json: bool) -> None:
    """List the project's jobs, newest first."""
    from playtroupe.project.resuming import all_jobs
    from playtroupe.project.subjects import nearest_project

    listed = all_jobs(nearest_project())
    if as_json:
        names = ("id", "game", "state", "started_at", "findings", "can_resume", "resumed_by")
        print_document(
            {
                "jobs": [
                    {name: getattr(job, name) for name in names} | {"stats": asdict(job.stats)}
                    for job in listed
                ]
            }
        )
        return
    for job in listed:
        when = to_the_minute(job.started_at)
        state = (
            job.state
            if job.state in ("running", "interrupted", "cancelled", "failed", "stopped")
            else "finished"
        )
        more = f", resumed as {job.resumed_by}" if job.resumed_by else ", can be resumed" * job.can_resume
        print_lines([f"{job.id}  {when}  {job.game}: {state}, {counted(job.findings, 'finding')}{more}"])
    print_lines([] if listed else ["No job has run here."])


@click.command()
@click.argument("earlier", metavar="JOB")
@click.argument("later", metavar="[JOB]", required=False)
@json_option
def compare(earlier: str, later: str | None, as_json: bool) -> None:
    """Show what is new, fixed and persisting between two jobs. By default, the second is the latest."""
    from playtroupe.project import history, resuming
    from playtroupe.project.subjects import nearest_project

    project = nearest_project()
    pair = [resuming.find_job(project, name) for name in (earlier, later)]
    game, other = (resuming.game_of(project, job) for job in pair)
    if game.key != other.key:
        raise click.UsageError(
            f"Those jobs played different games: {game.started_as} and {other.started_as}."
        )
    changes = history.compare(game, *pair)
    groups = {
        "new": changes.new,
        "fixed": changes.gone,
        "persisting": changes.persisting,
        "not_seen": changes.not_seen,
    }
    if as_json:
        listed = {
            name: [{"id": e.id, "kind": e.kind, "title": e.title, "status": e.status} for e in entries]
            for name, entries in groups.items()
        }
        print_document({"earlier": changes.earlier.id, "later": changes.later.id} | listed)
    else:
        print_lines(
            f"{name.replace('_', ' '):<12}{each.id}  {each.title}"
            for name, entries in groups.items()
            for each in entries
        )
        counts = ", ".join(f"{len(entries)} {name.replace('_', ' ')}" for name, entries in groups.items())
        print_lines([f"From {changes.earlier.id} to {changes.later.id}: {counts}."])


@click.command()
@click.argument("job", required=False)
@click.option(
    "--restart-interrupted", is_flag=True, help="Interrupted personas start again, and are paid for again."
)
@click.option(
    "--budget",
    type=click.FloatRange(0, 10**6),
    metavar="USD",
    help="A new cap, in place of what is left of the job's.",
)
@click.option("--base-url", metavar="URL", help="In place of the server that the job used.")
@click.option("--yes", "-y", is_flag=True, help="Agree to the price without being asked.")
@click.option(
    "--out", type=click.Path(path_type=Path), metavar="DIR", help="Also put the reports and replays here."
)
@trust_option
@json_option
def resume(
    job: str | None,
    restart_interrupted: bool,
    budget: float | None,
    base_url: str | None,
    yes: bool,
    out: Path | None,
    trust: bool,
    as_json: bool,
) -> int:
    """Go on with a job that was cut short. By default, the latest."""
    from functools import partial

    from playtroupe.jobs.starting import start_job
    from playtroupe.project import resuming
    from playtroupe.project.subjects import nearest_project

    past = resuming.find_job(project := nearest_project(), job)
    game = resuming.game_of(project, past, trust)
    left = resuming.remaining(game, past)
    left = replace(left, restart_interrupted=restart_interrupted, out=out, base_url=base_url or left.base_url)
    left = left if budget is None else replace(left, budget=budget)
    return play_with_progress(partial(start_job, game, left), left.seconds, yes, as_json)


@click.command()
@click.option(
    "--keep", type=click.IntRange(0), default=10, metavar="N", help="The latest jobs to leave.  [default: 10]"
)
@click.option(
    "--older-than", type=click.FloatRange(0), default=0, metavar="DAYS", help="Leave younger jobs too."
)
@click.option("--dry-run", is_flag=True, help="Only say what would go.")
@json_option
def prune(keep: int, older_than: float, dry_run: bool, as_json: bool) -> None:
    """Delete old jobs, and the findings that only they met. Kept and triaged findings stay."""
    from playtroupe.project import pruning
    from playtroupe.project.subjects import nearest_project

    pruned = pruning.prune(nearest_project(), keep, older_than, dry_run)
    if as_json:
        print_document(pruned._asdict() | {"dry_run": dry_run})
    else:
        verb = "Would delete" if dry_run else "Deleted"
        print_lines(
            [f"{verb} {counted(len(pruned.jobs), 'job')} and {counted(len(pruned.findings), 'finding')}."]
        )
