"""What a fresh Ubuntu runner lacks to play a game, judged from the game's config and files."""

import os
import re
import shlex
from dataclasses import dataclass, field
from importlib.util import find_spec
from pathlib import Path

from playtroupe.drivers.desktop.stage import GET_A_DISPLAY, GET_OPENGL
from playtroupe.drivers.godot.engine import OLDEST
from playtroupe.drivers.godot.settings import PROJECT_FILE, Settings
from playtroupe.drivers.process.program import OUR_PYTHON
from playtroupe.drivers.story.engines import INK_FILES, engine_of, renpy_project
from playtroupe.drivers.story.renpy.versions import series_of
from playtroupe.drivers.web.unbuilt import build_command
from playtroupe.model.config import CONFIG_NAME
from playtroupe.model.game import Game
from playtroupe.project.changes import git

_DISPLAY, _OPENGL = (each.removeprefix("sudo apt install ").split() for each in (GET_A_DISPLAY, GET_OPENGL))
_X11 = ["libgl1", "libxcursor1", "libxi6", "libxinerama1", "libxrandr2", "libxkbcommon0"]
_SDL = ["libsdl2-2.0-0", "libsdl2-image-2.0-0", "libsdl2-mixer-2.0-0", "libsdl2-ttf-2.0-0"]
_ON_A_RUNNER = ("bash", "sh", "node", "npm", "npx", "perl", "ruby", "java", "dotnet", "cargo", "make")
_BUILDS = {"Makefile": "make", "CMakeLists.txt": "cmake -B build && cmake --build build"}
_USUAL_GODOT, _USUAL_RENPY = (4, 5), "8.0.3"
_BROWSER = "playwright install --with-deps chromium"
_GODOT = """\
version={version}-stable
curl -fsSL --retry 3 -o "$RUNNER_TEMP/godot.zip" \\
  "https://github.com/godotengine/godot/releases/download/$version/Godot_v${{version}}_{build}.zip"
unzip -q "$RUNNER_TEMP/godot.zip" -d "$RUNNER_TEMP/godot"
echo "GODOT=$(find "$RUNNER_TEMP/godot" -type f -name 'Godot_v*x86_64')" >> "$GITHUB_ENV"\
"""
_RENPY = """\
version={version}
curl -fsSL --retry 3 "https://www.renpy.org/dl/$version/renpy-$version-sdk.tar.bz2" | tar -xj -C "$RUNNER_TEMP"
echo "RENPY=$RUNNER_TEMP/renpy-$version-sdk/renpy.sh" >> "$GITHUB_ENV"\
"""
_INK = """\
npm install --prefix "$RUNNER_TEMP/ink" inkjs@2
echo "NODE_PATH=$RUNNER_TEMP/ink/node_modules" >> "$GITHUB_ENV"\
"""


@dataclass
class Needs:
    game: Game
    root: Path
    """Of the repository."""
    packages: list[str] = field(default_factory=lambda: ["bubblewrap"])
    commands: list[str] = field(default_factory=list)
    """They run in the project's folder."""
    to_fill_in: list[str] = field(default_factory=list)
    is_built: bool = False
    """What is played is not in git, so no earlier build can be taken from there."""
    reads_pictures: bool = False

    def run_in(self, folder: Path, command: str) -> None:
        place = os.path.relpath(folder, self.game.project)
        self.commands.append(command if place == "." else f"(cd {shlex.quote(f'./{place}')} && {command})")

    def nearest(self, name: str) -> Path | None:
        """The folder that has this file, from the game's own up to the repository's."""
        start = Path(os.path.normpath(self.game.folder / self.game.config.target))
        folders = (each for each in (start, *start.parents) if each.is_relative_to(self.root))
        return next((each for each in folders if os.path.isfile(each / name)), None)  # noqa: PTH113


def _godot(needs: Needs, target: Path) -> None:
    project = target.parent if target.name == PROJECT_FILE else target
    features = Settings.of(project).strings("application", "config/features")
    named = (tuple(map(int, each.split("."))) for each in features if re.fullmatch(r"4\.\d{1,3}", each))
    version = ".".join(map(str, max(OLDEST, next(named, _USUAL_GODOT))))
    build = "mono_linux_x86_64" if "C#" in features else "linux.x86_64"
    needs.packages += [*_DISPLAY, *_OPENGL, *_X11]
    needs.commands.append(_GODOT.format(version=version, build=build))
    if "C#" in features:
        needs.run_in(project, "dotnet build")


def _story(needs: Needs, target: Path) -> None:
    if project := renpy_project(target):
        series = series_of(project)
        version = f"{series[0]}.{series[1]}.0" if series > (8, 0) else _USUAL_RENPY
        needs.commands.append(_RENPY.format(version=version))
        return
    needs.commands.append(_BROWSER)
    if engine_of(target) is INK_FILES:
        needs.commands.append(_INK)


def _engine(needs: Needs) -> None:
    config = needs.game.config
    target = needs.game.real_path(config.target)
    if config.driver == "godot":
        _godot(needs, target)
    elif config.driver == "story":
        _story(needs, target)
    elif config.driver == "web":
        needs.commands.append(_BROWSER)
    elif config.driver == "desktop":
        needs.packages += [*_SDL, *_DISPLAY, *_OPENGL, *_X11]
    elif config.driver not in ("terminal", "bridge"):
        needs.to_fill_in.append(f"Install the package of the {config.driver} driver.")
    # The bots and the kept files then go by the same words as they do here.
    if config.driver in ("web", "desktop") and find_spec("rapidocr"):
        needs.reads_pictures = True
        needs.packages.append("libgl1")


def _python(needs: Needs, pip: str) -> None:
    if folder := needs.nearest("requirements.txt"):
        needs.commands.append(f"{pip} install -r {_from_the_project(needs, folder / 'requirements.txt')}")
    elif (folder := needs.nearest("pyproject.toml")) and b"[project]" in (
        folder / "pyproject.toml"
    ).read_bytes():
        needs.commands.append(f"{pip} install -e {_from_the_project(needs, folder)}")
    elif needs.game.config.driver == "desktop":
        needs.commands.append(f"{pip} install pygame-ce  # and whatever else the game imports")


def _from_the_project(needs: Needs, path: Path) -> str:
    return shlex.quote(f"./{os.path.relpath(path, needs.game.project)}".removesuffix("/."))


def _program(needs: Needs, program: str) -> bool:
    """Whether it has been seen to. Otherwise it is a file like any other of the game's."""
    path = Path(os.path.normpath(needs.game.folder / program))
    if program == OUR_PYTHON:
        _python(needs, '"$RUNNER_TEMP/playtroupe/bin/pip"')
    elif program in ("python", "python3"):
        _python(needs, "pip")
    elif "/" in program[1:] and program[0] != "/" and (path.parent.parent / "pyvenv.cfg").is_file():
        needs.commands.append(f"python -m venv {_from_the_project(needs, path.parent.parent)}")
        _python(needs, _from_the_project(needs, path.with_name("pip")))
    elif "/" in program:
        return False
    elif program == "love":
        needs.packages.append("love")
    elif program == "uv":
        needs.run_in(needs.game.folder, "pip install uv && uv sync")
    elif program not in _ON_A_RUNNER:
        needs.to_fill_in.append(f"Install {program}, which starts the game.")
    return True


def _node(needs: Needs) -> bool:
    """Whether it builds something."""
    config = needs.game.config
    uses_node = config.driver in ("web", "story") or config.command[:1] in (("node",), ("npm",), ("npx",))
    if not (uses_node and (folder := needs.nearest("package.json"))):
        return False
    build = build_command(folder)
    tool = build.split()[0] if build else "npm"
    if tool != "npm":
        tool = f"npx --yes {tool}"
    install = "npm ci" if tool == "npm" and (folder / "package-lock.json").is_file() else f"{tool} install"
    needs.run_in(folder, f"{install} && {tool} run build" if build else install)
    return bool(build)


def _files(needs: Needs, words: list[str]) -> None:
    """Sees to those that a checkout will not have."""
    has_a_build = _node(needs)
    for word in words:
        path = Path(os.path.normpath(needs.game.folder / os.path.expanduser(word)))  # noqa: PTH111
        if not os.path.exists(path):  # noqa: PTH110
            continue
        if word.startswith(("/", "~")) or not path.is_relative_to(needs.root):
            needs.to_fill_in.append(
                f"{CONFIG_NAME} names {path.name} by a path that a runner may not have. Change it."
            )
        elif (needs.root / ".git").exists() and git(needs.root, "check-ignore", "--", str(path)).stdout:
            needs.is_built = True
            if has_a_build:
                continue
            has_a_build = True
            if name := next(filter(needs.nearest, _BUILDS), None):
                needs.run_in(needs.nearest(name) or needs.root, _BUILDS[name])
            else:
                needs.to_fill_in.append(f"Build {path.name}, which git ignores.")


def needs_of(game: Game, root: Path) -> Needs:
    needs, config = Needs(game, root), game.config
    _engine(needs)
    if config.container:
        needs.is_built = True
        needs.to_fill_in.append(f"Build or pull the image {config.container.image} with podman.")
    elif "://" in config.target:
        needs.is_built = True
        needs.to_fill_in.append(
            "Serve this commit's build at the config's `target`, or name its folder there."
        )
    elif config.command:
        _files(needs, list(config.command[1:] if _program(needs, config.command[0]) else config.command))
    else:
        _files(needs, [config.target])
    if config.options.get("engine"):
        needs.to_fill_in.append(f"Take `engine` out of {CONFIG_NAME}, or the runner's own will not be used.")
    if config.inherit_env:
        needs.to_fill_in.append(
            f"Set {', '.join(config.inherit_env)} under `env`, from a secret if it is one."
        )
    return needs
