"""Reads a project's files. Nothing here writes."""

import hashlib
import os
import re
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path

from playtroupe.drivers.godot import addon
from playtroupe.drivers.godot.csharp import BUILD_FOLDER
from playtroupe.drivers.process.runtimes import is_private
from playtroupe.model.config import CONFIG_NAME
from playtroupe.model.errors import InputError
from playtroupe.model.game import KEPT_FOLDER

_LEFT_OUT = frozenset({CONFIG_NAME, KEPT_FOLDER, "__pycache__"})
_TEXT = (".gd", ".tscn", ".tres", ".cs", ".godot")
_NEVER_IMPORTED = (
    ".gd",
    ".tscn",
    ".tres",
    ".godot",
    ".gdshader",
    ".uid",
    ".cfg",
    ".json",
    ".md",
    ".toml",
    ".py",
)
_LARGEST_HASHED_BYTES = 4 << 20
EDITED_FREELY = (".gd", ".tscn", ".tres")
"""An import only needs the lines of these that name their classes and ids."""
_NAMES_ITSELF = re.compile(r"^(?:\[gd_|(?:@\w+\s+)*class_name|extends|@tool|@icon|@abstract).*", re.MULTILINE)
_OTHER_NAMES = re.compile(r"^\[gd_[^\n]*?(uid://\w+)|^class_name (\w+)", re.MULTILINE)
_LOAD_STEPS = re.compile(r" load_steps=\d+")
_NOT_THE_GAME = re.compile(r"(?:addons|tests?|script_templates)/")
# Of the hidden folders, only those that a script or a scene names are the game's.
_HIDDEN_FOLDER = re.compile(r"""res://((?:[^/"'\n]+/)*?\.[\w.-]+)(?=[/"'])""")
_NEVER_THE_GAMES = frozenset({"..", ".git", ".godot", ".playtroupe"})
_IGNORED_FOR = (".gdignore", "project.godot")


def _walk(folder: Path, prefix: str, above: frozenset[Path]) -> Iterator[tuple[str, Path]]:
    """Links are followed: kept as links, they would let the engine write to what they point at."""
    real = folder.resolve()
    if is_private(real) or any(place.is_relative_to(real) for place in above):
        return
    for path in sorted(folder.iterdir()):
        name = prefix + path.name
        if path.name in _LEFT_OUT or name == addon.FOLDER:
            continue
        if path.is_file():
            yield name, path
        elif path.is_dir() and not path.name.startswith(".") and os.access(path, os.R_OK | os.X_OK):
            yield from _walk(path, f"{name}/", above | {real})


class Project:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.settings = addon.godot_4_settings(folder)
        if is_private(folder):
            raise InputError(f"{folder} is or holds your home.", "Move the project into a folder of its own.")
        try:
            self.files: dict[str, Path] = {}
            self.texts: dict[str, str] = {}
            self._add("")
            named = {name for text in self.texts.values() for name in _HIDDEN_FOLDER.findall(text)}
            for name in sorted(named):
                if _NEVER_THE_GAMES.isdisjoint(name.split("/")):
                    self._add(f"{name}/")
            self._add(f"{BUILD_FOLDER}/")
            self.build = self._hash()
        except OSError as error:
            raise InputError(
                f"{error.filename} cannot be read: {error.strerror}.", "Make it readable."
            ) from None

    def _add(self, prefix: str) -> None:
        """The files below a folder of the project, if it is there."""
        if (self.folder / prefix).is_dir():
            for name, path in _walk(self.folder / prefix, prefix, frozenset()):
                self.files[name] = path
                if name.endswith(_TEXT):
                    self.texts[name] = path.read_text("utf-8-sig", "replace")

    def _hash(self) -> str:
        digest = hashlib.sha256()
        for name, path in self.files.items():
            with path.open("rb") as file:
                digest.update(
                    f"{name!a}\0{path.stat().st_size}\0".encode() + file.read(_LARGEST_HASHED_BYTES)
                )
        return digest.hexdigest()[:16]

    @cached_property
    def stamp(self) -> str:
        """Unlike the build, it also changes with the end of a large file, and with the addon."""
        stats = (path.stat() for path in self.files.values())
        large = [status.st_mtime_ns for status in stats if status.st_size > _LARGEST_HASHED_BYTES]
        ours = b"".join(path.read_bytes() for path in addon.addon_files().values())
        return hashlib.sha256(f"{self.build}{large}".encode() + ours).hexdigest()[:16]

    @cached_property
    def import_stamp(self) -> str:
        """It stays the same through the edits that need no import."""
        digest = hashlib.sha256()
        for name, path in self.files.items():
            if name.endswith(EDITED_FREELY):
                part = _LOAD_STEPS.sub("", "".join(_NAMES_ITSELF.findall(self.texts[name])))
            elif name in self.texts:
                part = self.texts[name]
            else:
                part = f"{(status := path.stat()).st_size} {status.st_mtime_ns}"
            digest.update(f"{name} {part}\0".encode(errors="replace"))
        return f"{digest.hexdigest()[:16]} {self.needs_import}"

    @cached_property
    def _ignored(self) -> tuple[str, ...]:
        """The folders that the editor and exports leave out: those marked so, and other projects."""
        paths = (name.rpartition("/") for name in self.files)
        return tuple(f"{folder}/" for folder, _, name in paths if folder and name in _IGNORED_FOR)

    def is_own(self, name: str) -> bool:
        """Not a library, a test, a template or a file in an ignored folder."""
        return not (_NOT_THE_GAME.match(name) or name.startswith(self._ignored))

    @cached_property
    def scenes(self) -> tuple[str, ...]:
        return tuple(f"res://{name}" for name in self.files if name.endswith(".tscn") and self.is_own(name))

    @property
    def scripts(self) -> tuple[str, ...]:
        return tuple(f"res://{name}" for name in self.files if name.endswith(".gd") and self.is_own(name))

    def users_of(self, path: str) -> list[str]:
        """The files that name it: by its file name, its uid or its class."""
        name = path.removeprefix("res://")
        own = self.texts.get(name, "")
        if uid_file := self.files.get(f"{name}.uid"):
            own += f'\n[gd_script uid="{uid_file.read_text("utf-8", "replace").strip()}"'
        names = [name.rpartition("/")[2], *("".join(each) for each in _OTHER_NAMES.findall(own))]
        pattern = re.compile(rf"(?<![\w-])(?:{'|'.join(map(re.escape, names))})\b")
        return [other for other, text in self.texts.items() if other != name and pattern.search(text)]

    @property
    def needs_import(self) -> bool:
        """Plain scripts and scenes run as they are, which saves starting the editor."""
        return any(not name.endswith(_NEVER_IMPORTED) for name in self.files) or any(
            "uid://" in text or "class_name" in text for text in self.texts.values()
        )
