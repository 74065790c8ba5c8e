"""The list in `games.toml`, and getting each of its games ready to play."""

import hashlib
import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
import tomllib
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Literal, Self

import tomlkit
from pydantic import BaseModel, ConfigDict, model_validator

from tests.bench.bugs import seeding

LISTED = Path(__file__).with_name("games.toml")
# Proving a hang takes three times this long. The usual 8 s would be more than a short run has.
# A browser, an engine or a game in a window can need longer for one honest step, so those keep the default.
HANG_SECONDS = 2
DRIVERS = {"Web": "web", "Godot": "godot"}
# An MPEG frame with nothing in it, of 26 ms, for a minute.
_SILENT_MP3 = b"\xff\xfb\x10\xc4".ljust(104, b"\0") * 2300
_ENGINES = ("godot4", "godot-4", "godot", "godot-mono")


class NotReady(Exception):
    """A game cannot be played on this machine yet. The message says what it lacks."""


class Bug(BaseModel):
    """A real crash, error or freeze. The head of `games.toml` describes the fields."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    name: str
    report: str = ""
    fix: str = ""
    pattern: str
    trigger: list[str | dict[str, Any]] = []
    seed: int = 1

    def matches(self, text: str) -> bool:
        return bool(re.search(self.pattern, text, re.DOTALL))


class Game(BaseModel):
    """One version of a game. The head of `games.toml` describes the fields."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    name: str
    group: Literal["Python", "Node", "C", "No instruments", "Parser", "Web", "Godot", "Windows"]
    set_aside: bool
    repository: str = ""
    commit: str = ""
    paths: list[str] = []
    folder: str = "source"
    command: str = ""
    target: str = "."
    urls: dict[str, str] = {}
    settings: dict[str, Any] = {}
    pypi: list[str] = []
    npm: list[str] = []
    libraries: dict[str, str] = {}
    debian: list[str] = []
    built: list[str] = []
    edit: list[str] = []
    bugs: list[Bug] = []

    @model_validator(mode="after")
    def _has_one_way_to_start(self) -> Self:
        if bool(self.command) == (self.group in DRIVERS):
            raise ValueError(f"{self.name}: a web or Godot game has no command, and any other needs one")
        return self


def listed_games() -> list[Game]:
    return [Game(**each) for each in tomllib.loads(LISTED.read_text(encoding="utf-8"))["game"]]


def digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:12]


@contextmanager
def whole_or_absent(folder: Path) -> Iterator[None]:
    """Makes the folder for the block to fill, and removes it if the block fails."""
    folder.mkdir(parents=True)
    try:
        yield
    except BaseException:
        shutil.rmtree(folder)
        raise


def unpack(clone: Path, commit: str, paths: list[str], into: Path) -> list[str]:
    """Returns the files that were left out because the clone lacks their contents."""

    def git(*arguments: str, given: bytes = b"") -> bytes:
        done = subprocess.run(["git", "-C", clone, *arguments], input=given, capture_output=True, check=False)
        if done.returncode:
            raise NotReady(f"{clone} does not have {commit}: {done.stderr.decode().strip()}")
        return done.stdout

    files = re.findall(rb"\d+ blob (\w+)\t([^\0]+)\0", git("ls-tree", "-rz", commit, "--", *paths))
    answers = git("cat-file", "--batch-check", given=b"".join(blob + b"\n" for blob, _ in files)).splitlines()
    absent = [
        os.fsdecode(name)
        for (_, name), answer in zip(files, answers, strict=True)
        if answer.endswith(b"missing")
    ]
    archive = git("archive", commit, "--", *paths, *(f":(exclude,literal){name}" for name in absent))
    subprocess.run(["tar", "-x", "-C", into], input=archive, check=True)
    return absent


def find_clone(clones: Path | None, repository: str) -> Path:
    """The clone of OWNER/NAME, bare or not, in any of the usual layouts."""
    if not clones:
        raise NotReady(f"give --clones FOLDER, with a clone of {repository} in it")
    joined = repository.replace("/", "+")
    for place in (f"{joined}/repo", joined, repository, repository.partition("/")[2]):
        if (clones / place).is_dir():
            return clones / place
    raise NotReady(f"clone {repository} from GitHub as {clones / repository}")


def _install(game: Game, packages: Path) -> None:
    """No install script runs: a game only ever runs in the sandbox."""
    commands: list[list[str | Path]] = []
    if game.pypi:
        commands.append([sys.executable, "-m", "venv", packages])
        commands.append([packages / "bin/pip", "install", "--quiet", "--only-binary", ":all:", *game.pypi])
    elif "{packages}/bin/python" in game.command:
        commands.append([sys.executable, "-m", "venv", "--without-pip", packages])
    if game.npm:
        # Node looks for modules in the folders above a script.
        commands.append(
            ["npm", "install", "--silent", "--ignore-scripts", "--prefix", packages.parent, *game.npm]
        )
    for command in commands:
        try:
            subprocess.run(command, check=True)
        except (OSError, subprocess.CalledProcessError) as error:
            raise NotReady(f"its packages could not be installed: {error}") from error


def _stand_in_for_music(source: Path, absent: list[str]) -> None:
    """A Godot scene does not load without its music. Silence takes its place, or another sound of the game's."""
    for path in (source / name for name in absent):
        if path.suffix == ".mp3":
            sound = _SILENT_MP3
        elif path.suffix in (".ogg", ".wav") and (others := sorted(source.rglob(f"*{path.suffix}"))):
            sound = max(others, key=lambda other: other.stat().st_size).read_bytes()
        else:
            continue
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(sound)


def _replace_urls(urls: dict[str, str], modules: Path, site: Path) -> None:
    """Copies npm's files into the site, and points the pages at them in place of a CDN."""
    for url, name in urls.items():
        pages = [page for page in site.glob("*.html") if url.encode() in page.read_bytes()]
        if not pages:
            raise NotReady(f"none of its pages names {url}")
        if not (modules / name).is_file():
            raise NotReady(f"its npm packages have no {name}")
        # Playtroupe takes what is in node_modules for a library, and no part of the game.
        copy = site / "node_modules" / name
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(modules / name, copy)
        for page in pages:
            page.write_bytes(page.read_bytes().replace(url.encode(), f"node_modules/{name}".encode()))


def _stamp(game: Game) -> str:
    """A hash of all that a game's folder is made from."""
    fields = {"repository", "commit", "paths", "folder", "pypi", "npm", "libraries", "edit"}
    if game.urls:
        fields |= {"urls", "target"}
    return digest(game.model_dump(include=fields), seeding.VERSION if game.edit else 0)


class Prepared:
    """A game in a folder of its own, with its source and its packages."""

    def __init__(self, game: Game, games_folder: Path, clones: Path | None) -> None:
        """Does whatever has not been done yet. Raises NotReady if that is not enough to play."""
        self.game, self.folder = game, games_folder.resolve() / game.name
        self.source = self.folder / game.folder
        self._cwd = game.settings.get("cwd", ".")
        if not self.folder.exists():
            self._check_out(clones)
        stamp = self.folder / "stamp"
        if not stamp.exists() or stamp.read_text() != _stamp(game):
            raise NotReady(f"{self.folder} is unfinished, or from an earlier list: delete it")
        if missing := [path for path in game.built if not (self.source / path).exists()]:
            raise NotReady(f"build {' and '.join(missing)} in {self.source}{self._debian_hint()}")
        self.command = shlex.split(self._filled(game.command))
        if self.command:
            self._find_program()
        elif game.group == "Godot" and not (os.environ.get("GODOT") or any(map(shutil.which, _ENGINES))):
            raise NotReady("install Godot 4.6, or name it in the GODOT variable")

    @property
    def absent(self) -> list[str]:
        """The files whose contents the clone lacked."""
        listed = self.folder / "absent"
        return listed.read_text(encoding="utf-8").splitlines() if listed.exists() else []

    def _find_program(self) -> None:
        program, linked = self.command[0], self.folder.parent / "bin"
        if (linked / program).is_file() and "/" not in program:
            self.command[0] = str((linked / program).resolve())
        elif not shutil.which(program) and not (self.source / self._cwd / program).exists():
            raise NotReady(f"install {program}, or link it in {linked}{self._debian_hint()}")

    def _debian_hint(self) -> str:
        return f" (Debian packages: {' '.join(self.game.debian)})" if self.game.debian else ""

    def _filled(self, text: str) -> str:
        return text.replace("{packages}", str(self.folder / "packages"))

    def _check_out(self, clones: Path | None) -> None:
        with whole_or_absent(self.folder):
            self.source.mkdir()
            if self.game.repository:
                clone = find_clone(clones, self.game.repository)
                absent = unpack(clone, self.game.commit, self.game.paths, self.source)
                _stand_in_for_music(self.source, absent)
                (self.folder / "absent").write_text("\n".join(absent), encoding="utf-8")
            for repository, commit in self.game.libraries.items():
                (self.folder / "packages").mkdir(exist_ok=True)
                unpack(find_clone(clones, repository), commit, ["lib"], self.folder / "packages")
            _install(self.game, self.folder / "packages")
            _replace_urls(self.game.urls, self.folder / "node_modules", self.source / self.game.target)
            if self.game.edit:
                shutil.copytree(self.source, self.folder / "unedited", symlinks=True)
                if self.game.built:
                    seeding.apply(self.source, self.edits())
            (self.folder / "stamp").write_text(_stamp(self.game))

    def with_function_names(self, text: str) -> str:
        """Puts names to the addresses in a compiled game's trace, since addresses differ from build to build."""
        if not self.game.built:
            return text
        program = self.source / self._cwd / self.command[0]
        addresses = re.findall(rf"{re.escape(program.name)}\+(0x\w+)", text)
        if not addresses:
            return text
        names = subprocess.check_output(["addr2line", "-fpsC", "-e", program, *addresses], text=True)
        return f"{names}{text}"

    def edits(self) -> list[seeding.Edit]:
        return seeding.edits_of(self.folder / "unedited", self.game.edit)

    @contextmanager
    def project(self, live: Collection[seeding.Edit] = ()) -> Iterator[Path]:
        """An empty Playtroupe project whose config plays the game, with those edits in it."""
        env = dict(self.game.settings.get("env", {}))
        with (
            tempfile.TemporaryDirectory(prefix="bench-bugs-") as project,
            tempfile.TemporaryDirectory(dir=self.folder) as copy,
        ):
            source = self.source
            if live and self.game.built:
                env |= seeding.switches(live)
            elif live:
                source = shutil.copytree(self.source, Path(copy), symlinks=True, dirs_exist_ok=True)
                seeding.apply(source, live)
            config = dict(self.game.settings)
            if driver := DRIVERS.get(self.game.group):
                config |= {"driver": driver, "target": str(source / self.game.target)}
            else:
                config |= {
                    "command": self.command,
                    "cwd": str(source / self._cwd),
                    "show": [str(self.folder)],
                    "env": env,
                }
                if self.game.group != "Windows":
                    config["timeouts"] = {"hang": HANG_SECONDS}
            Path(project, "playtroupe.toml").write_text(tomlkit.dumps(config), encoding="utf-8")
            yield Path(project)
