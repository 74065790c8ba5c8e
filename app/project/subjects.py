"""From a file or a finding's id to a replay and its game."""

import os
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from playtroupe.model.config import CONFIG_NAME, Config
from playtroupe.model.errors import InputError, StoreError
from playtroupe.model.formats.playtestr import PlaytestrReplay
from playtroupe.model.formats.replay_format import ReplayFile, parse_replay
from playtroupe.model.game import DATA_FOLDER, KEPT_FOLDER, Game, Setup
from playtroupe.model.replay import Goal, Replay
from playtroupe.model.results.findings import Finding
from playtroupe.model.schema import validated
from playtroupe.model.secret_names import names_in
from playtroupe.model.secrets import REDACTED
from playtroupe.project.files import read_json
from playtroupe.project.games import game_in, load_demo, load_game
from playtroupe.project.portable import config_name, portable
from playtroupe.project.replay_trust import objection_to
from playtroupe.project.secret_values import with_secrets
from playtroupe.store.store import SHORTEST_ID, Store

_FOLDERS_UP_TO_A_MANIFEST = 3


@dataclass(frozen=True, slots=True)
class Subject:
    game: Game
    replay: Replay
    path: Path
    finding: Finding | None = None
    """Set when the replay is a stored finding's."""
    notes: tuple[str, ...] = ()
    own_game: Game | None = None
    """What a kept file names, if it is played on a config that it is not known to belong to."""

    def require_secrets(self) -> None:
        """Without a secret that its steps type, it would miss its bug and say nothing of the game."""
        if missing := names_in(self.replay.actions) - self.game.config.secrets.by_name.keys():
            raise InputError(
                f"{self.path.name} types the secret {min(missing)}, which the game is not given.",
                "Put it under [env] in the config, or set it and name it in inherit_env.",
            )


def nearest_project() -> Path:
    """The current folder, or the nearest one above it that has a store."""
    here = Path.cwd()
    return next((folder for folder in (here, *here.parents) if Store.exists(folder)), here)


def game_of(file: ReplayFile, project: Path, trusted: bool) -> Game:
    if file.demo:
        return load_demo(file.demo, project)
    assert file.launch is not None
    config = with_secrets(Config.model_construct(**vars(file.launch)), file.secret_env, project)
    game = game_in(project, config, trusted)
    return replace(game, overreach=objection_to(game))


def _kept(file: ReplayFile, path: Path, project: Path, trusted: bool) -> Subject:
    """A kept file plays the project's config as it is now."""
    own, name = game_of(file, project, trusted), file.config
    if file.demo or name == "":
        return Subject(own, file.replay, path)
    sure = config_name(own) if name is None else name
    name = Path(sure or CONFIG_NAME).name
    if not (project / name).is_file():
        notes = [f"{name} is gone, so it played the command that it was kept with."] * bool(file.config)
        return Subject(own, file.replay, path, notes=tuple(notes))
    game = load_game(project / name, trusted)
    if not sure and game.config.driver != own.config.driver:
        return Subject(own, file.replay, path)
    moved = portable(game).key != portable(own).key
    notes = [f"It was kept with {own.started_as}, and played the command in {name}."] * moved
    return Subject(game, file.replay, path, notes=tuple(notes), own_game=None if sure else own)


def stored_findings(project: Path, id_start: str) -> list[tuple[Finding, ReplayFile]]:
    if not Store.exists(project) or len(id_start) < SHORTEST_ID or not id_start.isascii():
        return []
    store = Store(project)
    try:
        return store.find(id_start)
    finally:
        store.close()


def _finding_in(path: Path, file: ReplayFile, project: Path) -> Finding | None:
    """A replay file plays even when the store beside it cannot be read."""
    with suppress(StoreError):
        for finding, _ in stored_findings(project, path.stem):
            if finding.path == path.resolve() and finding.replay == file.replay:
                return finding
    return None


def _project_of(path: Path, file: ReplayFile) -> Path:
    for folder in path.resolve().parents:
        if folder.name in (DATA_FOLDER, KEPT_FOLDER):
            return folder.parent
    if (
        file.project is not None
        and ((project := (path.parent / file.project).resolve()) / DATA_FOLDER).is_dir()
    ):
        return project
    return Path.cwd()


def _manifest_near(path: Path, target: str, trusted: bool) -> Game | None:
    for folder in (Path.cwd(), *path.resolve().parents[:_FOLDERS_UP_TO_A_MANIFEST]):
        for candidate in sorted(folder.glob("*.json"))[:100]:
            try:
                data = read_json(candidate) if candidate.stat().st_size < 100_000 else None
            except (InputError, OSError):
                continue
            if (
                isinstance(data, dict)
                and data.get("id") == target
                and "schemaVersion" in data
                and "command" in data
            ):
                return load_game(candidate, trusted)
    return None


def _from_playtestr(data: object, path: Path, game: Game | None, trusted: bool) -> Subject:
    file = validated(PlaytestrReplay, data, str(path))
    folder = Path(file.cwd) if file.cwd and os.path.isdir(file.cwd) else Path.cwd()  # noqa: PTH112
    fields = {"name": file.target_id, "command": [file.command, *file.args], "size": file.size}
    config = validated(Config, fields | {"cwd": os.path.relpath(folder)}, str(path))
    notes: tuple[str, ...] = ()
    game = game or _manifest_near(path, file.target_id, trusted)
    if game is None and file.seed is not None:
        notes = (
            "Only the manifest says how the game takes its seed, and none was found. Pass it with --game.",
        )
    if game is None:
        game = game_in(Path.cwd(), config, trusted)
        game = replace(game, overreach=objection_to(game))
    if file.seed is None:
        game = replace(game, config=game.config.model_copy(update={"seed": config.seed}))
    actions = tuple(action for step in file.actions for action in step.actions())
    return Subject(game, Replay(Setup(file.seed or 0, config.size), actions), path, notes=notes)


def _with_its_password(file: ReplayFile, path: Path, project: Path, trusted: bool) -> Game | None:
    """A shared file has no password in its command, so the project's config has to give that."""
    start = file.launch and (file.launch.command or (file.launch.target,))
    if not start or not any(REDACTED in word for word in start):
        return None
    if (project / CONFIG_NAME).is_file():
        game = load_game(project / CONFIG_NAME, trusted)
        if game.config.shown_start == start:
            return game
    raise InputError(
        f"The password in the game's command was left out of {path.name}.",
        "Replay the finding by its id, or name the game's config with --game.",
    )


def finding_subject(game: Game, finding: Finding) -> Subject:
    assert finding.path is not None
    return Subject(game, finding.replay, finding.path, finding)


def load_subject(name: str, game_name: str | None = None, trusted: bool = False) -> Subject:
    """`game_name` is a game to play the replay on, in place of the one that it names."""
    game = load_game(game_name, trusted) if game_name else None
    path = Path(name)
    if os.path.isfile(path):  # noqa: PTH113
        if path.suffix == ".toml":
            raise InputError(f"{path} is a config, not a replay.", f"To playtest it: playtroupe run {path}")
        data = read_json(path)
        if isinstance(data, dict) and "targetId" in data:
            # A run's report holds its replay.
            return _from_playtestr(data.get("replay", data), path, game, trusted)
        file = parse_replay(data, name)
        project = _project_of(path, file)
        if game is None and path.resolve().parent.name == KEPT_FOLDER:
            return _kept(file, path, project, trusted)
        stored = None if game else _finding_in(path, file, project)
        game = game or _with_its_password(file, path, project, trusted)
        return Subject(game or game_of(file, project, trusted), file.replay, path, stored)
    project = nearest_project()
    found = (stored_findings(game.project, name) if game else []) or stored_findings(project, name)
    if len(found) != 1:
        cause = (
            f"{name!r} starts {len(found)} findings' ids."
            if found
            else f"{name!r} is neither a file nor a finding in {project}."
        )
        raise InputError(cause, "`playtroupe findings` lists the ids.")
    finding, file = found[0]
    assert finding.path is not None
    # What another game does with the replay says nothing of the stored finding.
    return Subject(
        game or game_of(file, project, trusted), finding.replay, finding.path, None if game else finding
    )


def load_finding(name: str, trusted: bool = False) -> tuple[Game, Finding]:
    subject = load_subject(name, trusted=trusted)
    if subject.finding is None:
        raise InputError(f"{name} is not a stored finding.", "`playtroupe findings` lists the ids.")
    return subject.game, subject.finding


def stored_routes(project: Path) -> list[tuple[tuple[str, str], Game, Replay]]:
    """Each with its name and its id."""
    subjects = [load_subject(str(path)) for path in sorted((project / DATA_FOLDER / "routes").glob("*.json"))]
    return [
        ((each.replay.expects.name, each.path.stem), each.game, each.replay)
        for each in subjects
        if isinstance(each.replay.expects, Goal)
    ]
