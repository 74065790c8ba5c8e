"""The games of `make bench-real`: those in `real_games.toml`, from their registries, and any in folders."""

import subprocess
import sys
import tomllib
from pathlib import Path
from typing import NamedTuple

from playtroupe.model.config import CONFIG_NAME, Config
from playtroupe.project.games import load_game

LISTED = Path(__file__).with_name("real_games.toml")


class RealGame(NamedTuple):
    name: str
    group: str
    config: Config
    set_aside: bool
    lines: int = 0
    """Of its source, blank ones included, where the list says."""


def _installed(registry, package, folder):
    """Returns where. No install script runs: the games only ever run in the sandbox."""
    name = package.partition("==")[0] if registry == "pypi" else package.rpartition("@")[0]
    root = folder / registry / name
    if registry == "pypi" and not root.exists():
        subprocess.run([sys.executable, "-m", "venv", root], check=True)
        subprocess.run(
            [root / "bin/pip", "install", "--quiet", "--only-binary", ":all:", package], check=True
        )
    elif registry == "npm" and not root.exists():
        subprocess.run(
            ["npm", "install", "--global", "--silent", "--ignore-scripts", "--prefix", root, package],
            check=True,
        )
    return root


def listed_games(folder):
    for each in tomllib.loads(LISTED.read_text(encoding="utf-8"))["game"]:
        root = _installed(each["registry"], each["package"], folder)
        command = [word.replace("{root}", str(root)) for word in each["command"]]
        if each["registry"] == "debian" and not Path(command[0]).exists():
            sys.exit(f"{command[0]} is missing: sudo apt install {each['package']}")
        group = {"pypi": "Python", "npm": "Node", "debian": "Debian"}[each["registry"]]
        config = Config(command=command, show=[str(root)] * root.exists())
        yield RealGame(each["name"], group, config, each["set_aside"], each.get("lines", 0))


def games_in(folder, set_aside):
    """Each folder in it that has a config."""
    for path in sorted(Path(folder).resolve().glob(f"*/{CONFIG_NAME}")):
        game = load_game(path)
        config = game.config.model_copy(update={"cwd": str(game.folder)})
        yield RealGame(path.parent.name, "given", config, set_aside)


def graphical_games(folder):
    """Those in `graphical_games.toml` that the folder has."""
    listed = tomllib.loads(LISTED.with_name("graphical_games.toml").read_text(encoding="utf-8"))["game"]
    found = {game.name: game for game in games_in(folder, False)}
    for each in listed:
        if game := found.get(each["name"]):
            yield game._replace(group=game.config.driver, set_aside=each["set_aside"])
        else:
            print(f"Not in {folder}: {each['name']}, from {each['source']}", file=sys.stderr)
