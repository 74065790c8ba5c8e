"""Gathers what a report needs beyond the result, and writes it in each format."""

import base64
import io
import time
from collections.abc import Callable, Sequence
from contextlib import closing, suppress
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

from playtroupe.drivers import open_driver
from playtroupe.drivers.contract import Driver, Patience
from playtroupe.evidence.replaying import Trial, play
from playtroupe.model.errors import InputError, Interrupted, PlaytroupeError, UsageError
from playtroupe.model.game import Game
from playtroupe.model.replay import Replay
from playtroupe.model.results.findings import Finding, Result
from playtroupe.model.secrets import redacted, secrets_of
from playtroupe.project.briefs import Briefs, parse_brief
from playtroupe.project.timeline import feedback
from playtroupe.proving.pictures import Pictures
from playtroupe.proving.replays import playable
from playtroupe.reports.asciicast import asciicast
from playtroupe.reports.building import BOTS, build_report, of_one_run, without_secrets
from playtroupe.reports.coverage import lcov
from playtroupe.reports.documents import as_json
from playtroupe.reports.excerpts import first_row
from playtroupe.reports.export import add_file, with_copies
from playtroupe.reports.model import Frame, Report
from playtroupe.reports.steps import each_step
from playtroupe.store.store import Store

FORMATS = {"html": "report.html", "markdown": "report.md", "json": "report.json", "junit": "junit.xml"}
LCOV_NAME = "coverage.info"
_MOST_FRAMES, _MOST_PICTURES, _MOST_FILMED = 60, 15, 30
_SECONDS_TO_FILM, _PLACE_PIXELS = 4.0, 560
"""For the findings, and as long for the places. A finding that is left has its proof's screens and picture."""
# The frames before a hang are all that there is to see of it.
_BRIEF = Patience(step=2.0)


def _jpeg(png: bytes | None, pixels: int = 960) -> str | None:
    from PIL import Image

    with suppress(OSError, ValueError, Image.DecompressionBombError):
        if png:
            picture, smaller = Image.open(io.BytesIO(png)).convert("RGB"), io.BytesIO()
            picture.thumbnail((pixels, pixels))
            picture.save(smaller, "JPEG", quality=80)
            return base64.b64encode(smaller.getvalue()).decode()
    return None


def _captions(replay: Replay) -> list[str]:
    return ["the game starts", *(step.words for step in each_step(replay))]


def filmed(driver: Driver, game: Game, replay: Replay, pictures: int = _MOST_PICTURES) -> list[Frame]:
    outcome = play(
        driver,
        game.config,
        Trial(playable(replay, driver.clocks()), _BRIEF, frames=True, pictured_steps=pictures, rendered=True),
    )
    steps = enumerate(zip(_captions(replay), outcome.frames, strict=False))
    frames = [
        Frame(step=n, action=action, text=f.text, styled=f.styled, picture=_jpeg(f.screenshot))
        for n, (action, f) in steps
    ]
    return frames if outcome.reproduced else []


def recorded(finding: Finding) -> list[Frame]:
    """Without colours, for when the game can no longer show it."""
    screens, captions = finding.replay.screens, _captions(finding.replay)
    frames = [
        Frame(step=n, action=action, text=text)
        for n, (action, text) in enumerate(zip(captions, screens, strict=False))
    ]
    frames = frames or [Frame(step=len(captions) - 1, action=captions[-1], text=finding.screen)]
    with suppress(OSError):
        frames[-1].picture = _jpeg(finding.screenshot.read_bytes() if finding.screenshot else None)
    return frames


def _frames(
    game: Game, findings: Sequence[Finding], should_stop: Callable[[], bool], most: int | None = _MOST_FRAMES
) -> dict[str, list[Frame]]:
    frames = {finding.id: recorded(finding) for finding in findings}
    with suppress(PlaytroupeError, Interrupted):
        if (
            proven := [each for each in findings if each.always_replays][:_MOST_FILMED]
        ) and not should_stop():
            with closing(open_driver(game, should_stop)) as driver:
                for each in proven:
                    frames[each.id] = (
                        filmed(driver, game, replace(each.replay, expects=each.symptom)) or frames[each.id]
                    )
    for finding in findings:
        for (before, frame), action in zip(
            pairwise(frames[finding.id]), finding.replay.actions, strict=False
        ):
            frame.first_row = first_row(before.text, action, frame.text)
    return {name: shown[-(most or 0) :] for name, shown in frames.items()}


def _question(game: Game, result: Result) -> str:
    with suppress(PlaytroupeError):
        briefs, version = Briefs(game), result.provenance.get("brief_version")
        text = briefs.version(int(version)).text if version else briefs.current_text()
        return game.config.secrets.hidden(parse_brief(text, "the brief").question)
    return ""


def report_of(
    game: Game,
    result: Result,
    run: str | None = None,
    film: bool = True,
    should_stop: Callable[[], bool] = lambda: False,
    just_played: bool = False,
) -> Report:
    if run is not None:
        if run not in (runs := (BOTS, *(each.persona for each in result.personas))):
            raise UsageError(f"Job {result.job} has no run named {run!r}.", f"It has: {', '.join(runs)}.")
        result = of_one_run(result, run)
    deadline = time.monotonic() + _SECONDS_TO_FILM

    def is_late() -> bool:
        return should_stop() or time.monotonic() > deadline

    frames = _frames(game, result.findings, is_late) if film else {}
    report = build_report(
        result,
        secrets_of(game.config.env),
        frames,
        _question(game, result),
        () if run else feedback(game),
        run,
    )
    if film and report.explored and result.explored:
        deadline += _SECONDS_TO_FILM
        with Pictures(game, result, is_late, just_played) as pictures:
            for shown, view in zip(report.explored.views, result.explored.views, strict=True):
                shown.picture = _jpeg(pictures.of(view), _PLACE_PIXELS)
    return report


def written(report: Report, kind: str) -> str:
    from playtroupe.reports import html, junit, markdown

    writers = {"html": html.html, "markdown": markdown.markdown, "junit": junit.junit}
    return writers[kind](report) if kind in writers else as_json(report.model_dump(mode="json"))


def lcov_of(game: Game, result: Result) -> str:
    if not (result.coverage and (text := lcov(result.coverage, game.folder))):
        why = next(
            (line for line in result.not_tested if "code ran" in line), "Its source files are not here."
        )
        raise InputError(f"Job {result.job} has no coverage to write. {why}", "Mend that, and play it again.")
    return text


def save_html(game: Game, report: Report) -> Path:
    with closing(Store(game.project)) as store:
        path = store.path("reports", "-".join(filter(None, (report.job, report.run))) + ".html")
        store.write_file(path, written(report, "html"), game)
    return path.resolve()


def cast_of(game: Game, finding: Finding) -> str:
    frames = [
        without_secrets(frame, secrets_of(game.config.env))
        for frame in _frames(game, [finding], lambda: False, most=None)[finding.id]
    ]
    return asciicast(
        redacted(finding.symptom.title, *secrets_of(game.config.env)), finding.replay.setup.size, frames
    )


def export(result: Result, game: Game, folder: Path, should_stop: Callable[[], bool]) -> Result:
    """`--out`: the replays, and the report in each format. Returns the result with the copies' paths."""
    try:
        exported = with_copies(result, game, folder)
        report = report_of(game, exported, should_stop=should_stop, just_played=True)
        for kind, name in FORMATS.items():
            add_file(folder, name, written(report, kind))
        if result.coverage and (text := lcov(result.coverage, game.folder)):
            add_file(folder, LCOV_NAME, text)
    except InputError as error:
        return replace(
            result, notes=(*result.notes, f"{error.cause} The results are in the project's store.")
        )
    return exported
