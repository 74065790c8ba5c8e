"""Turns a finding into files for people: a regression test to commit, and a bug report."""

import json
import re
from collections.abc import Sequence
from contextlib import closing, suppress
from dataclasses import replace
from pathlib import Path

from playtroupe.drivers import open_driver
from playtroupe.evidence.labels import landmarks
from playtroupe.evidence.marking import marked
from playtroupe.evidence.replaying import Trial, play
from playtroupe.model.actions import typed_by
from playtroupe.model.config import CONFIG_NAME
from playtroupe.model.errors import InputError, PlaytroupeError
from playtroupe.model.formats.replay_format import REPLAY_FORMAT, replay_text
from playtroupe.model.game import DATA_FOLDER, KEPT_FOLDER, Game
from playtroupe.model.replay import Goal, Replay
from playtroupe.model.results.findings import Finding
from playtroupe.model.secret_names import recorded
from playtroupe.model.secrets import redacted, secrets_of
from playtroupe.model.symptoms import Kind, Symptom
from playtroupe.project.files import read_text
from playtroupe.project.portable import absolute_paths, config_name, portable
from playtroupe.project.subjects import Subject
from playtroupe.reports.bug_report import bug_report
from playtroupe.reports.export import add_file, without_keys
from playtroupe.store.artifacts import inside, write_atomically
from playtroupe.store.store import short_id

_STEPS_IN_A_CLIP = 12
_FOLDERS = re.compile(r"(?<![\w.:/])/(?:[^\s/'\"]+/)+")


def kept_path(game: Game, finding_id: str) -> Path | None:
    return next(iter(sorted((game.project / KEPT_FOLDER).glob(f"*-{finding_id}.json"))), None)


def kept_files(project: Path) -> list[Path]:
    return sorted(path for path in (project / KEPT_FOLDER).glob("*.json") if path.is_file())


def _marked(game: Game, replay: Replay) -> Replay:
    """The game may have changed since. Then the screens that were recorded have to do."""
    if replay.origin:
        return replay
    with closing(open_driver(game)) as driver:
        if replay.setup.clock in driver.clocks():
            replay, _ = marked(driver, game.config, replay)
    if not (replay.landmarks or replay.screens):
        raise InputError(
            "It no longer replays, and its screens were not kept.", "Playtest again, and keep that one."
        )
    screens = [redacted(screen, *secrets_of(game.config.env)) for screen in replay.screens]
    return replace(replay, landmarks=replay.landmarks or landmarks(replay.actions, screens))


def _text(game: Game, replay: Replay) -> str:
    config = (
        None if game.demo else config_name(game) or ("" if (game.project / CONFIG_NAME).exists() else None)
    )
    game = portable(game)
    if path := next(absolute_paths(game), None):
        raise InputError(
            f"The game's settings name {path}, which another machine will not have.",
            "Move it into the project or onto PATH, and playtest again.",
        )
    if isinstance(symptom := replay.expects, Symptom):
        replay = replace(replay, expects=replace(symptom, title=_title(game, symptom)))
    secrets = game.config.secrets
    for step, action in enumerate(recorded(replay.actions, secrets), 1):
        if secrets.are_in(typed_by(action)):
            raise InputError(
                f"Step {step} types a part of a secret, which a kept file must not hold.",
                "Play it again, and type the whole secret or none of it.",
            )
    if (shared := without_keys(game)) is not game and not config:
        raise InputError(
            "The game's command or URL holds a key or a password, which a kept file must not hold.",
            "Put it in a config with `playtroupe init`, and playtest again.",
        )
    return replay_text(replace(replay, screens=()), shared, config=config)


def _title(game: Game, symptom: Symptom) -> str:
    return redacted(_FOLDERS.sub("", symptom.title), *secrets_of(game.config.env))


def _keep(game: Game, replay: Replay, name: str, title: str) -> Path:
    """Keeping it again brings its file up to date."""
    text = _text(game, _marked(game, replay))
    folder = inside(game.project, KEPT_FOLDER)
    if (known := kept_path(game, name)) and _is_ours(known):
        return _write(known, text)
    words = "-".join(re.findall(r"[a-z0-9]+", title.lower())[:5])[:40] or "finding"
    return add_file(folder, f"{words}-{name}.json", text)


def keep(game: Game, finding: Finding) -> Path:
    if not finding.always_replays:
        raise InputError(
            f"{finding.id} does not replay every time, so it would make a flaky test.", "Verify it first."
        )
    return _keep(
        game, replace(finding.replay, expects=finding.symptom), finding.id, _title(game, finding.symptom)
    )


def keep_route(game: Game, replay: Replay) -> Path:
    assert isinstance(replay.expects, Goal)
    return _keep(game, replay, short_id(game, replay.expects.name), f"route {replay.expects.name}")


def rewrite(subject: Subject, replay: Replay) -> str:
    """Gives a kept file new steps. Returns what to tell the user."""
    if subject.path.is_symlink():
        return "Its file is a link, and was left as it is."
    _write(subject.path, _text(subject.game, replay))
    return "Its file now has the new steps; commit that."


def note_fixed(path: Path) -> str:
    """In the file, so that a colleague's clone also knows a regression for one. Returns what to tell the user."""
    text = re.sub(r'"checked":\s*\w+,\s*', "", read_text(path))
    text = re.sub(r'"format":\s*\d+', f'"format": {REPLAY_FORMAT}', text, count=1)
    status = '"status": "fixed",\n  "checked": true'
    marked, count = re.subn(r'"status":\s*"open"', status, text, count=1)
    with suppress(OSError):
        if not path.is_symlink():
            write_atomically(path, marked if count else text.replace("{", f"{{\n  {status},", 1))
            return "Its file now says so; commit that."
    return "Its file could not be marked as fixed."


def _is_ours(path: Path) -> bool:
    try:
        return not path.is_symlink() and "steps" in json.loads(path.read_bytes())
    except (OSError, ValueError, TypeError):
        return False


def _write(path: Path, text: str | bytes) -> Path:
    try:
        write_atomically(path, text)
    except OSError as error:
        raise InputError(f"{path} cannot be written: {error.strerror}.", "Mend that and try again.") from None
    return path


def report_text(game: Game, finding: Finding, pictures: Sequence[Path] = ()) -> str:
    kept = kept_path(game, finding.id)
    name = str(kept.relative_to(game.project)) if kept else None
    text = bug_report(finding, portable(game), name, [each.name for each in pictures])
    return redacted(text, *secrets_of(game.config.env))


def pictures_of(game: Game, finding: Finding) -> dict[str, bytes]:
    """Of a graphical finding, by file name: its marked screen, and its last steps as a clip while it replays."""
    from playtroupe.reports.video import film_of

    files: dict[str, bytes] = {}
    with suppress(OSError):
        if finding.screenshot:
            files[f"{finding.id}.png"] = finding.screenshot.read_bytes()
    if not (finding.always_replays and finding.replay.hashes) or finding.symptom.kind is Kind.HANG:
        return files
    with suppress(PlaytroupeError), closing(open_driver(game)) as driver:
        if finding.replay.setup.clock in driver.clocks():
            trial = Trial(finding.replay, frames=True, pictured_steps=_STEPS_IN_A_CLIP, rendered=True)
            outcome = play(driver, game.config, trial)
            shots = [frame.screenshot for frame in outcome.frames if frame.screenshot]
            if outcome.reproduced and shots:
                files[f"{finding.id}.png"] = shots[-1]
                files[f"{finding.id}.gif"] = film_of(shots, ".gif")
    return files


def save_report(game: Game, finding: Finding) -> Path:
    """Returns the file's absolute path. A graphical finding's picture and clip are written beside it."""
    path = inside(game.project.resolve(), DATA_FOLDER, "reports", f"{finding.id}.md")
    pictures = [_write(path.with_name(name), data) for name, data in pictures_of(game, finding).items()]
    return _write(path, report_text(game, finding, pictures))
