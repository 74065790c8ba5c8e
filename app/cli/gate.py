"""The regression gate's commands: keep and check."""

from collections import Counter
from pathlib import Path

import click

from playtroupe.cli.shared import finding_name, json_option, print_document, print_lines, trust_option


@click.command()
@click.argument("names", nargs=-1, metavar="[FINDING_ID_OR_ROUTE]...")
@click.option(
    "--all",
    "everything",
    is_flag=True,
    help="The latest job's verified findings and routes, and what was reported before any job.",
)
@json_option
def keep(names: tuple[str, ...], everything: bool, as_json: bool) -> None:
    """Write findings and routes to playtroupe-kept/, to commit as regression tests."""
    from playtroupe.model.replay import BEST_SCORE
    from playtroupe.project import history, keeping, resuming
    from playtroupe.project.subjects import load_finding, nearest_project, stored_routes
    from playtroupe.proving.replays import keep_shrunk
    from playtroupe.reports.paths import from_here

    def tell(text: str) -> None:
        print_lines([text], err=True)

    if not (names or everything):
        raise click.UsageError("Name a finding's id or a route, or pass --all.")
    project, paths = nearest_project(), []
    routes = stored_routes(project)
    if everything:
        reported = history.reported_in_no_job(project)
        paths += [keep_shrunk(*load_finding(finding.id), tell) for finding in reported if finding.is_bug]
    if everything and (resuming.all_jobs(project) or not reported):
        game = resuming.game_of(project, job := resuming.find_job(project, None))
        result = history.reopen(game, job)
        paths += [keep_shrunk(game, finding, tell) for finding in result.findings if finding.is_bug]
        # Any change of balance would break the route to the best score, so it is kept only by name.
        paths += [
            keeping.keep_route(game, route.replay) for route in result.routes if route.name != BEST_SCORE
        ]
    for name in names:
        named = [
            (game, replay) for labels, game, replay in routes if name in labels or Path(name).stem in labels
        ]
        paths += [keeping.keep_route(*route) for route in named] or [
            keep_shrunk(*load_finding(finding_name(name)), tell)
        ]
    if as_json:
        print_document({"kept": list(map(from_here, paths))})
    else:
        them = "it" if len(paths) == 1 else "them"
        closing = (
            f"Commit {them}. `playtroupe check` replays {them}." if paths else "That job has nothing to keep."
        )
        print_lines([*(f"Kept {from_here(path)}" for path in paths), closing])


@click.command()
@click.argument(
    "paths", nargs=-1, type=click.Path(exists=True, path_type=Path), metavar="[FILE_OR_PROJECT]..."
)
@click.option(
    "--allow-known", is_flag=True, help="Pass bugs that were never fixed, and fail only on what got worse."
)
@click.option("--no-record", is_flag=True, help="Do not mark newly fixed bugs in their files.")
@click.option("--update", is_flag=True, help="Save the new steps of files whose way was found again.")
@click.option("--junit", type=click.Path(path_type=Path), metavar="FILE", help="Also write JUnit XML.")
@click.option("--game", metavar="GAME", help="Play them on this game, not on the one that each names.")
@trust_option
@json_option
def check(
    paths: tuple[Path, ...],
    allow_known: bool,
    no_record: bool,
    update: bool,
    junit: Path | None,
    game: str | None,
    trust: bool,
    as_json: bool,
) -> int:
    """Replay the kept findings and routes. Exits with 1 unless each is fixed or holds."""
    from playtroupe.model.results.checks import Standing
    from playtroupe.proving import gate
    from playtroupe.reports.export import add_file
    from playtroupe.reports.junit import junit_of_checks
    from playtroupe.reports.paths import from_here

    checks = []
    for each in gate.check(paths or [Path()], game, trust, record=not no_record, update=update):
        checks.append(each)
        lines = (
            f"{each.standing.replace('-', ' '):<14}{each.title}",
            *(f"{'':<14}{text}" for text in (from_here(each.path), each.detail) if text),
        )
        print_lines(lines, err=as_json)
    if junit:
        add_file(junit.parent, junit.name, junit_of_checks(checks, allow_known))
    passed = all(each.passed or (allow_known and each.standing is Standing.STILL_FAILING) for each in checks)
    counts = Counter(each.standing.replace("-", " ") for each in checks)
    verdict = "Failed" if not passed else "Passed" if all(c.passed for c in checks) else "Nothing got worse"
    print_lines([f"{verdict}: {', '.join(f'{n} {name}' for name, n in counts.items())}."], err=as_json)
    if as_json:
        listed = [
            {
                "file": from_here(c.path),
                "title": c.title,
                "status": c.standing,
                "detail": c.detail,
                "diverged_at": c.diverged_at,
                "healed": c.healed,
            }
            for c in checks
        ]
        print_document({"passed": passed, "checks": listed})
    return int(not passed)
