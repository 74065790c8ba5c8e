"""From what the user named to a game."""

import os
import shutil
from collections.abc import Sequence
from contextlib import suppress
from difflib import get_close_matches
from pathlib import Path

from playtroupe import demos
from playtroupe.drivers.registry import detect, with_defaults
from playtroupe.model.config import CONFIG_FORMAT, CONFIG_NAME, Config
from playtroupe.model.errors import InputError
from playtroupe.model.formats.playtestr import manifest_config
from playtroupe.model.game import Game
from playtroupe.model.plan import PLAN_NAME, PlanFile
from playtroupe.model.schema import refuse_newer_format, validated
from playtroupe.project.files import read_json, read_text, read_toml
from playtroupe.project.windows import opens_a_window

DEMO_PREFIX = "demo:"
_MOST_CONFIGS = 50


def _demos_folder() -> Path:
    return Path(demos.__file__).resolve().parent


def demo_folder(name: str) -> Path:
    return _demos_folder() / name


def demo_names() -> list[str]:
    names = sorted(path.parent.name for path in _demos_folder().glob(f"*/{CONFIG_NAME}"))
    return sorted(names, key=lambda name: name != demos.FIRST)


def _expanded(path: str) -> Path:
    """Unlike pathlib's, this leaves an unknown user's ~name as it is."""
    return Path(os.path.expanduser(path))  # noqa: PTH111


def _read_manifest(path: Path) -> Config:
    data = read_json(path)
    if isinstance(data, dict) and "schemaVersion" not in data and data.keys() & {"steps", "actions"}:
        raise InputError(f"{path} is a replay, not a game.", f"To play it: playtroupe replay {path}")
    return manifest_config(data, str(path))


def _read_config(path: Path) -> Config:
    if path.suffix.lower() == ".json":
        return _read_manifest(path)
    data = read_toml(path)
    if data and path.name != CONFIG_NAME and data.keys().isdisjoint(Config.model_fields):
        raise InputError(f"{path} is not a Playtroupe config.", "Write one: playtroupe init -- COMMAND")
    refuse_newer_format(data, CONFIG_FORMAT, str(path))
    return validated(Config, data, str(path))


def read_plan(folder: Path, name: str) -> PlanFile | None:
    """Only the usual file may be missing."""
    path = folder / name
    if not name or (name == PLAN_NAME and not os.path.lexists(path)):
        return None
    if not path.resolve().is_relative_to(folder.resolve()):
        return PlanFile(name, "", f"{path} leads out of the project's folder.")
    try:
        return PlanFile(name, read_text(path))
    except InputError as error:
        return PlanFile(name, "", error.cause)


def demo_plan_name(demo: str) -> str:
    return f"{demo}_{PLAN_NAME}"


def demo_plan(demo: str, project: Path) -> PlanFile | None:
    """A demo's own plan serves until the user has one for it."""
    if (project / demo_plan_name(demo)).exists():
        return read_plan(project, demo_plan_name(demo))
    return read_plan(demo_folder(demo), PLAN_NAME)


def game_in(project: Path, config: Config, trusted: bool = False) -> Game:
    return Game(
        with_defaults(config),
        project,
        Path(os.path.realpath(project / _expanded(config.cwd))),
        trusted=trusted,
        plan_file=read_plan(project, config.plan),
    )


def _with_its_driver(project: Path, config: Config, trusted: bool) -> Game:
    game = game_in(project, config, trusted)
    if "driver" in config.model_fields_set or not opens_a_window(game):
        return game
    return game_in(project, config.model_copy(update={"driver": "desktop"}), trusted)


def load_demo(name: str, project: Path) -> Game:
    if name not in demo_names():
        nearest = get_close_matches(name, demo_names(), n=1)
        hint = (
            f"Did you mean {DEMO_PREFIX}{nearest[0]}?"
            if nearest
            else f"The demos are {', '.join(demo_names())}."
        )
        raise InputError(f"There is no demo named {name!r}.", hint)
    folder = demo_folder(name)
    config = _read_config(folder / CONFIG_NAME)
    return Game(
        with_defaults(config),
        project,
        (folder / config.cwd).resolve(),
        demo=name,
        plan_file=demo_plan(name, project),
    )


def _portable(word: str, project: Path, is_program: bool) -> str:
    """A path into the project, made relative so that replays work in another clone."""
    if not os.path.isabs(word) or project == Path("/") or not Path(word).is_relative_to(project):  # noqa: PTH117
        return word
    return ("./" if is_program else "") + str(Path(word).relative_to(project))


def command_game(command: Sequence[str], trusted: bool = False, project: Path | None = None) -> Game:
    project = project or Path.cwd()
    words = [_portable(word, project, index == 0) for index, word in enumerate(command)]
    return _with_its_driver(project, validated(Config, {"command": words}, "The command"), trusted)


def _no_config(target: str | None, path: Path) -> InputError:
    if target is None or path.is_dir():
        return InputError(
            f"There is no {CONFIG_NAME} in {path.resolve()}.",
            "Name the game's command: playtroupe run -- COMMAND. Or try one: playtroupe run demo:dungeon",
        )
    if path.is_file() or shutil.which(
        target.split()[0] if target.strip() else "", path=f"{os.defpath}:/usr/games"
    ):
        return InputError(
            f"{target} is not a config file.", f"To run it as a command: playtroupe run -- {target}"
        )
    return InputError(
        f"{target} does not exist.",
        f"Name a {CONFIG_NAME}, its folder, a web or Godot game's folder, a story, a URL "
        "or demo:NAME, or put a command after --.",
    )


def _detected(name: str | None, path: Path, trusted: bool) -> Game:
    """A game with no config keeps its results in the current folder, since its own may be a build's output."""
    target = name if name and "://" in name else _portable(str(path), Path.cwd(), is_program=False)
    if (fields := detect(target)) is None:
        raise _no_config(name, path)
    return game_in(Path.cwd(), validated(Config, fields, target), trusted)


def load_game(target: str | os.PathLike[str] | None = None, trusted: bool = False) -> Game:
    """`target` is a config, its folder, a Playtestr manifest, `demo:NAME`, or a folder or URL that a driver knows."""
    name = None if target is None else os.fspath(target)
    if name and name.startswith(DEMO_PREFIX):
        return load_demo(name.removeprefix(DEMO_PREFIX), Path.cwd())
    path = _expanded(name or ".")
    file = path / CONFIG_NAME if os.path.isdir(path) else path  # noqa: PTH112
    if not os.path.isfile(file) or file.suffix.lower() not in (".toml", ".json"):  # noqa: PTH113
        return _detected(name, path, trusted)
    return _with_its_driver(file.parent.resolve(), _read_config(file), trusted)


def configured_game(config: Path) -> Game | None:
    """None if the file is missing or unusable."""
    with suppress(InputError):
        return load_game(config) if config.is_file() else None
    return None


def configured_games(project: Path) -> dict[str, Game]:
    """By their files' names, the usual one first."""
    paths = dict.fromkeys((project / CONFIG_NAME, *sorted(project.glob("*.toml"))[:_MOST_CONFIGS]))
    return {path.name: game for path in paths if (game := configured_game(path))}
