"""Turns a finding into files for people: a regression test to commit, and a bug report."""

import json
import os
import re
import shutil
import sys
from collections.abc import Iterator
from contextlib import closing, suppress
from dataclasses import replace
from pathlib import Path

from playtroupe.drivers import open_driver
from playtroupe.drivers.process import program
from playtroupe.evidence.landmarks import landmarks
from playtroupe.evidence.replaying import Trial, play
from playtroupe.model.errors import InputError
from playtroupe.model.formats.replay_format import replay_text
from playtroupe.model.game import DATA_FOLDER, KEPT_FOLDER, Game
from playtroupe.model.replay import Goal, Replay
from playtroupe.model.results.findings import Finding
from playtroupe.model.secrets import redacted, secrets_of
from playtroupe.project.files import read_text
from playtroupe.reports.bug_report import bug_report
from playtroupe.reports.export import add_file
from playtroupe.store.artifacts import inside, write_atomically
from playtroupe.store.store import short_id

_FOLDERS = re.compile(r"(?<![\w.:/])/(?:[^\s/'\"]+/)+")
_OPTION = re.compile(r"(--?[\w-]+=)?(.*)", re.DOTALL)


def _relative(word: str, game: Game, base: Path) -> str:
    option, path = _OPTION.findall(word)[0]
    if os.path.isabs(path) and Path(path).is_relative_to(game.project):  # noqa: PTH117
        return f"{option}{os.path.relpath(path, base)}"
    return word


def _program(word: str, game: Game) -> str:
    if (inside := _relative(word, game, game.folder)) != word:
        return inside if "/" in inside else f"./{inside}"
    name = Path(word).name
    found = shutil.which(name, path=program.environment(game)["PATH"])
    if word.startswith("/") and found and os.path.realpath(found) == os.path.realpath(word):
        return name
    return program.OUR_PYTHON if word == sys.executable else word


def _absolute_paths(game: Game) -> Iterator[str]:
    config = game.config
    # In a container, the command and the variables name paths of the image.
    ours = config.container.mounts.values() if config.container else (*config.command, *config.env.values())
    for word in (*ours, config.target, config.cwd, *config.show, config.adapter or ""):
        if (path := _OPTION.findall(word)[0][1]).startswith("/") and os.path.exists(path):  # noqa: PTH110
            yield path


def portable(game: Game) -> Game:
    """The game as a colleague's clone would name it."""
    if game.demo:
        return game
    config, command = game.config, game.config.command
    changes: dict[str, object] = {
        "command": (
            *(_program(word, game) for word in command[:1]),
            *(_relative(word, game, game.folder) for word in command[1:]),
        ),
        "target": _relative(config.target, game, game.folder),
        "cwd": _relative(config.cwd, game, game.project),
        "show": tuple(_relative(word, game, game.folder) for word in config.show),
        "env": {name: _relative(value, game, game.folder) for name, value in config.env.items()},
        "adapter": config.adapter and _relative(config.adapter, game, game.project),
    }
    if container := config.container:
        mounts = {place: _relative(path, game, game.folder) for place, path in container.mounts.items()}
        changes |= {
            "command": command,
            "env": config.env,
            "container": container.model_copy(update={"mounts": mounts}),
        }
    return replace(game, config=config.model_copy(update=changes))


def kept_path(game: Game, finding_id: str) -> Path | None:
    return next(iter(sorted((game.project / KEPT_FOLDER).glob(f"*-{finding_id}.json"))), None)


def kept_files(project: Path) -> list[Path]:
    return sorted(path for path in (project / KEPT_FOLDER).glob("*.json") if path.is_file())


def _screens(game: Game, replay: Replay) -> tuple[str, ...]:
    if replay.screens:
        return replay.screens
    with closing(open_driver(game)) as driver:
        outcome = play(driver, game.config, Trial(replay, frames=True))
    if not outcome.reproduced:
        raise InputError(
            "It no longer replays, and its screens were not kept.", "Playtest again, and keep that one."
        )
    return tuple(frame.text for frame in outcome.frames)


def _keep(game: Game, replay: Replay, name: str, title: str) -> Path:
    """Keeping it again brings its file up to date."""
    screens = [redacted(screen, *secrets_of(game.config.env)) for screen in _screens(game, replay)]
    game = portable(game)
    if path := next(_absolute_paths(game), None):
        raise InputError(
            f"The game's settings name {path}, which another machine will not have.",
            "Move it into the project or onto PATH, and playtest again.",
        )
    text = replay_text(replace(replay, screens=(), landmarks=landmarks(replay.actions, screens)), game)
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
    title = redacted(_FOLDERS.sub("", finding.symptom.title), *secrets_of(game.config.env))
    return _keep(
        game, replace(finding.replay, expects=replace(finding.symptom, title=title)), finding.id, title
    )


def keep_route(game: Game, replay: Replay) -> Path:
    assert isinstance(replay.expects, Goal)
    return _keep(game, replay, short_id(game, replay.expects.name), f"route {replay.expects.name}")


def note_fixed(path: Path) -> str:
    """In the file, so that a colleague's clone also knows a regression for one. Returns what to tell the user."""
    text = read_text(path)
    marked, count = re.subn(r'"status":\s*"open"', '"status": "fixed"', text, count=1)
    with suppress(OSError):
        if not path.is_symlink():
            write_atomically(path, marked if count else text.replace("{", '{\n  "status": "fixed",', 1))
            return "Its file now says so; commit that."
    return "Its file could not be marked as fixed."


def _is_ours(path: Path) -> bool:
    try:
        return not path.is_symlink() and "steps" in json.loads(path.read_bytes())
    except (OSError, ValueError, TypeError):
        return False


def _write(path: Path, text: str) -> Path:
    try:
        write_atomically(path, text)
    except OSError as error:
        raise InputError(f"{path} cannot be written: {error.strerror}.", "Mend that and try again.") from None
    return path


def report_text(game: Game, finding: Finding) -> str:
    kept = kept_path(game, finding.id)
    text = bug_report(finding, portable(game), str(kept.relative_to(game.project)) if kept else None)
    return redacted(text, *secrets_of(game.config.env))


def save_report(game: Game, finding: Finding) -> Path:
    """Returns the file's absolute path."""
    path = inside(game.project.resolve(), DATA_FOLDER, "reports", f"{finding.id}.md")
    return _write(path, report_text(game, finding))
