"""The commands that start from a finding: replay, verify, minimize and findings."""

import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from playtroupe.cli.shared import (
    finding_name,
    json_option,
    on_interrupt,
    print_document,
    print_lines,
    trust_option,
)
from playtroupe.model.errors import Interrupted, UsageError
from playtroupe.model.text import counted

if TYPE_CHECKING:
    from playtroupe.evidence.verify import Verdict

_subject = click.argument("subject", metavar="FILE_OR_FINDING_ID")
_game_option = click.option("--game", metavar="GAME", help="Play it on this game, not on the one it names.")


@contextmanager
def _cancellable() -> Iterator[Callable[[], bool]]:
    asked: list[bool] = []
    try:
        with on_interrupt(lambda: asked.append(True)):
            yield lambda: bool(asked)
    except Interrupted:
        raise click.Abort from None


def _status(verdict: "Verdict") -> str:
    """No number of replays verifies a suspicion."""
    is_suspicion = verdict.replay.cheats or getattr(verdict.replay.expects, "is_suspicion", False)
    return "unconfirmed" if is_suspicion else verdict.status


def _quorum(verdict: "Verdict") -> dict[str, Any]:
    return {
        "status": _status(verdict),
        "quorum": {"reproduced": verdict.reproduced, "attempts": verdict.attempts},
    }


@click.command()
@_subject
@click.option("--watch", is_flag=True, help="Show it at human speed, here or in a window.")
@click.option(
    "--speed", type=click.FloatRange(0.01), default=1.0, metavar="N", help="With --watch: N times as fast."
)
@click.option(
    "--video",
    type=click.Path(path_type=Path),
    metavar="FILE",
    help="Film a graphical game, as .gif or .webp.",
)
@_game_option
@trust_option
@json_option
def replay(
    subject: str, watch: bool, speed: float, video: Path | None, game: str | None, trust: bool, as_json: bool
) -> int:
    """Play a replay once. Exits with 0 if it reproduces, else 1."""
    from playtroupe.cli.watching import Watcher
    from playtroupe.cli.watching_window import window_for
    from playtroupe.model.replay import Goal
    from playtroupe.project.subjects import load_subject
    from playtroupe.proving import replays
    from playtroupe.reports.video import MOST_FRAMES, check_video_name, write_video

    if video:
        check_video_name(video)
    if watch and as_json:
        raise UsageError("--watch draws where --json prints.", "Use one of them.")
    no_terminal = UsageError("--watch needs a terminal.", "Leave it out to print the last screen.")
    if watch and not (sys.stdout.isatty() or os.environ.get("DISPLAY")):
        raise no_terminal
    loaded, pictured = load_subject(subject, game, trust), MOST_FRAMES if video else 0
    if watch and (window := window_for(loaded, speed)):
        with window:
            replayed = replays.replay(loaded, window, pictured, window.show)
    elif watch and not sys.stdout.isatty():
        raise no_terminal
    else:
        with Watcher(loaded, speed) if watch else nullcontext() as watcher:
            replayed = replays.replay(loaded, watcher, pictured)
    if video:
        film = write_video(video, [frame.screenshot for frame in replayed.outcome.frames if frame.screenshot])
        print_lines([f"Wrote {film}"], err=True)
    outcome, divergence, expects = replayed.outcome, replayed.divergence, loaded.replay.expects
    symptom = outcome.symptom
    if as_json:
        print_document(
            {
                "reproduced": outcome.reproduced,
                "diverged_at": divergence.step if divergence else None,
                "screen": outcome.screen,
                "diff": divergence.diff if divergence else None,
                "symptom": symptom
                and {"kind": symptom.kind, "title": symptom.title, "signature": symptom.signature},
                "notes": replayed.notes,
            }
        )
        return int(not outcome.reproduced)
    lines = [outcome.screen, "", *replayed.notes]
    if divergence:
        step = (
            f"after step {divergence.step}, {loaded.replay.actions[divergence.step - 1]}"
            if divergence.step
            else "at the start"
        )
        lines += [f"The screen first differs from the recording {step}:", divergence.diff]
    wanted = (
        f"the route to {expects.name}"
        if isinstance(expects, Goal)
        else expects.title
        if expects
        else "the replay"
    )
    lines.append(f"{'Reproduced' if outcome.reproduced else 'Not reproduced'}: {wanted}")
    if symptom and (not outcome.reproduced or not expects):
        lines.append(f"It showed this {symptom.kind}: {symptom.title}")
    print_lines(lines)
    return int(not outcome.reproduced)


@click.command()
@_subject
@_game_option
@trust_option
@json_option
def verify(subject: str, game: str | None, trust: bool, as_json: bool) -> int:
    """Replay it three times. Exits with 0 if all reproduce, else 1."""
    from playtroupe.model.replay import change_between
    from playtroupe.model.results.triage import Mark, standing_of
    from playtroupe.project.subjects import load_subject
    from playtroupe.proving.replays import verify_subject

    with _cancellable() as should_stop:
        loaded = load_subject(finding_name(subject, trust), game, trust)
        verdict = verify_subject(loaded, should_stop)
    if change := change_between(loaded.replay.build, verdict.outcome.build):
        print_lines([change], err=True)
    if as_json:
        print_document(_quorum(verdict) | {"reproduced": verdict.status == "verified"})
    else:
        mark = loaded.finding.triage.mark if loaded.finding else Mark.OPEN
        standing = standing_of(_status(verdict), mark, fixed=False)
        print_lines([f"{standing}: {verdict.reproduced} of {verdict.attempts} replays show it."])
    return int(verdict.status != "verified")


@click.command()
@_subject
@click.option(
    "--seconds", type=click.FloatRange(0), default=60, metavar="N", help="Time to spend.  [default: 60]"
)
@_game_option
@trust_option
@json_option
def minimize(subject: str, seconds: float, game: str | None, trust: bool, as_json: bool) -> int:
    """Shrink a replay to the inputs that matter.

    A finding is updated. Any other file is left as it is, and NAME.min.json is written beside it.
    """
    from playtroupe.model.replay import Replay
    from playtroupe.project.subjects import load_subject
    from playtroupe.proving.replays import minimize_subject
    from playtroupe.reports.paths import from_here
    from playtroupe.reports.steps import steps_line

    def show(best: Replay) -> None:
        if sys.stderr.isatty():
            click.echo(f"\x1b[K{counted(len(best.actions), 'action')}…\r", err=True, nl=False)

    with _cancellable() as should_stop:
        done = minimize_subject(
            load_subject(finding_name(subject, trust), game, trust), seconds, show, should_stop
        )
    proven = done.verdict.status == "verified"
    after = len(done.verdict.replay.actions) if proven else done.before
    if as_json:
        counts = {"original_actions": done.before, "actions": after, "minimal": done.finished}
        print_document(_quorum(done.verdict) | counts | {"replay": from_here(done.path)})
    elif proven:
        print_lines(
            [
                f"From {counted(done.before, 'action')} to {after}: {steps_line(done.verdict.replay)}",
                f"Saved in {from_here(done.path)}",
            ]
        )
    else:
        print_lines(
            [f"Left as it was: {done.verdict.reproduced} of {done.verdict.attempts} replays reproduce it."]
        )
    return int(not proven)


@click.command()
@click.argument("game", required=False)
@click.option("--job", metavar="ID", help="Only this job's findings.")
@json_option
def findings(game: str | None, job: str | None, as_json: bool) -> None:
    """List the findings stored for this project, or for GAME's."""
    from playtroupe.model.results.findings import ranked
    from playtroupe.project.games import load_game
    from playtroupe.project.subjects import nearest_project
    from playtroupe.proving.replays import stored_findings
    from playtroupe.reports.documents import finding_document
    from playtroupe.reports.plain import finding_lines

    project = (
        nearest_project() if game is None else Path(game) if Path(game).is_dir() else load_game(game).project
    )
    found = ranked(stored_findings(project.resolve(), job))
    if as_json:
        print_document({"findings": [finding_document(finding) for finding in found]})
        return
    for name in dict.fromkeys(finding.game for finding in found):
        print_lines(
            [f"{name}:", *(line for f in found if f.game == name for line in (*finding_lines(f), ""))]
        )
    if not found:
        print_lines([f"No findings are stored in {project}. To look for some: playtroupe run"])
