"""A game's brief: one file that people edit and commit, with every version kept in the store."""

import difflib
import os
import re
import textwrap
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import tomlkit

from playtroupe.model.errors import InputError
from playtroupe.model.formats.brief import BRIEF_FORMAT, FIELDS, Brief
from playtroupe.model.game import DATA_FOLDER, Game
from playtroupe.model.schema import refuse_newer_format, validated
from playtroupe.model.secret_names import each_text, with_names
from playtroupe.model.secrets import Secrets
from playtroupe.project.files import parse_toml, read_text
from playtroupe.project.games import demo_folder, load_game
from playtroupe.reports.export import add_file
from playtroupe.store.artifacts import inside, locked, write_atomically
from playtroupe.store.briefs import BriefVersion, BriefVersions
from playtroupe.store.store import Store

BRIEF_NAME = "brief.toml"
_WIDTH = 100


@dataclass(frozen=True, slots=True)
class Edition:
    """The brief as it stood at one moment. A save names the edition that it began from."""

    brief: Brief
    path: Path
    text: str
    """Empty while there is no brief."""
    version: int | None = None


class StaleBrief(InputError):
    """The file changed since it was read. It stays as it is, and the refused text is in `rescued`."""

    def __init__(self, path: Path, theirs: str, ours: str, rescued: Path) -> None:
        super().__init__(
            f"{path} has changed since you began to edit it, so it was not overwritten.",
            f"Your text is in {rescued}. Merge the two, and save again.",
        )
        self.theirs, self.ours, self.rescued = theirs, ours, rescued


def parse_brief(text: str, source: str) -> Brief:
    data = parse_toml(text, source)
    refuse_newer_format(data, BRIEF_FORMAT, source)
    return validated(Brief, data, source)


def _toml_value(value: str | tuple[str, ...]) -> object:
    if isinstance(value, str):
        # TOML drops a line break that follows the opening quotes, and turns a bare return into an error.
        return tomlkit.string(value, multiline="\n" in value and "\r" not in value and '"' not in value)
    items = tomlkit.array()
    items.extend(value)
    return items.multiline(bool(value))


def brief_text(brief: Brief, base: str = "") -> str:
    """Changes only what differs from `base`, so that the user's comments and layout stay."""
    document, before = tomlkit.parse(base), parse_brief(base, "the brief")
    for name, value in (("format", brief.format), ("status", brief.status)):
        if document.get(name) != value:
            document[name] = value
    for field in FIELDS:
        if not base:
            need = {"personas": " Personas need this.", "optional": " Optional.", "complete": ""}[field.need]
            document.add(tomlkit.nl())
            for line in textwrap.wrap(field.hint + need, _WIDTH):
                document.add(tomlkit.comment(line))
        if not base or getattr(before, field.name) != getattr(brief, field.name):
            document[field.name] = _toml_value(getattr(brief, field.name))
    return tomlkit.dumps(document)


def with_secrets_named(brief: Brief, secrets: Secrets) -> Brief:
    """The brief for a model or the store: "Log in with hunter2" becomes "Log in with [secret:PASSWORD]"."""
    fields = {field.name: getattr(brief, field.name) for field in FIELDS}
    return brief.model_copy(update=each_text(fields, lambda text: secrets.hidden(with_names(text, secrets))))


def diff(old: str, new: str, old_name: str, new_name: str) -> list[str]:
    return list(difflib.unified_diff(old.splitlines(), new.splitlines(), old_name, new_name, lineterm=""))


def brief_path(game: Game) -> Path:
    """A folder may hold several games, and only the one that its config describes gets the plain name."""
    if game.config.brief:
        return inside(game.project, game.config.brief)
    own = (
        game.project
        / f"{re.sub(r'[^a-z0-9]+', '-', game.started_as.lower()).strip('-') or game.key}.{BRIEF_NAME}"
    )
    with suppress(InputError):
        if not (game.demo or os.path.exists(own)) and load_game(game.project).key == game.key:  # noqa: PTH110
            return inside(game.project, BRIEF_NAME)
    return inside(game.project, own.name)


class Briefs:
    def __init__(self, game: Game, path: Path | None = None) -> None:
        self._game, self.path = game, path or brief_path(game)
        self._named = path is not None

    def current_text(self) -> str:
        """Cheap enough to poll. A demo's own brief serves until the user saves one."""
        if self.path.exists() or self._named:
            return read_text(self.path)
        return read_text(demo_folder(self._game.demo) / BRIEF_NAME) if self._game.demo else ""

    def peek(self) -> Edition:
        """Writes nothing, and so has no version."""
        text = self.current_text()
        return Edition(parse_brief(text, str(self.path)), self.path, text)

    @contextmanager
    def _versions(self) -> Iterator[BriefVersions]:
        """Holds a lock, so that two savers cannot both find the file unchanged."""
        with closing(Store(self._game.project)) as store, locked(store.folder):
            yield BriefVersions(store, self._game.key)

    def _to_store(self, text: str) -> str:
        secrets = self._game.config.secrets
        if not secrets.are_in(text):
            return text
        with suppress(InputError):
            text = brief_text(with_secrets_named(parse_brief(text, "the brief"), secrets), text)
        # Its comments too. As in source code, the names of its fields stay.
        return secrets.hidden_in_source(text)

    def load(self) -> Edition:
        """An edit made by hand becomes a version here."""
        if not self.peek().text:
            return Edition(Brief(), self.path, "")
        with self._versions() as versions:
            edition = self.peek()
            return Edition(
                edition.brief, self.path, edition.text, versions.record(self._to_store(edition.text))
            )

    def save(self, brief: Brief, base: Edition) -> Edition:
        if brief.status == "complete" and brief.missing():
            brief = brief.model_copy(update={"status": "draft"})
        return self.save_text(brief_text(brief, base.text), base.text)

    def save_text(self, text: str, base_text: str) -> Edition:
        """Raises StaleBrief unless the file still holds `base_text`."""
        brief = parse_brief(text, str(self.path))
        with self._versions() as versions:
            if (theirs := self.current_text()) not in (base_text, text):
                name = f"refused-{time.strftime('%Y%m%d-%H%M%S')}.toml"
                raise StaleBrief(
                    self.path,
                    theirs,
                    text,
                    add_file(inside(self._game.project, DATA_FOLDER, "briefs"), name, text),
                )
            if theirs:
                versions.record(self._to_store(theirs))
            number = versions.record(self._to_store(text))
            try:
                write_atomically(self.path.resolve(), text)
            except OSError as error:
                raise InputError(
                    f"{self.path} cannot be written: {error.strerror}.",
                    f"Your text is kept as version {number}.",
                ) from None
        return Edition(brief, self.path, text, number)

    def record(self, text: str) -> int:
        """The version that a job played to, whatever the file says by now."""
        with self._versions() as versions:
            return versions.record(self._to_store(text))

    def history(self) -> list[BriefVersion]:
        """Oldest first. It is there even when the file no longer parses."""
        with suppress(InputError):
            self.load()
        if not Store.exists(self._game.project):
            return []
        with self._versions() as versions:
            return versions.all()

    def version(self, number: int) -> BriefVersion:
        for version in self.history():
            if version.number == number:
                return version
        raise InputError(f"The brief has no version {number}.", "`playtroupe brief --history` lists them.")

    def restore(self, number: int) -> Edition:
        """It becomes the newest version, and what it replaces is kept too."""
        return self.save_text(self.version(number).text, self.current_text())
