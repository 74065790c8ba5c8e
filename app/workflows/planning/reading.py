"""The game's files as the planner is shown them."""

import difflib
import re
from collections.abc import Iterable, Iterator, Mapping
from fnmatch import fnmatch
from itertools import groupby
from pathlib import PurePosixPath

from playtroupe.personas.senses import untrusted
from playtroupe.project.changes import commit_of, text_at
from playtroupe.project.sources import Sources, is_code, is_the_game

LONGEST_OPENING = 200_000
"""In characters. A game that fits is shown whole."""
_LONGEST_README, _LONGEST_LISTING, _LONGEST_READING, _LONGEST_ROW = 10_000, 12_000, 60_000, 300
_MOST_MATCHES, _MOST_OTHERS_NAMED, _LINES_AROUND_A_CHANGE = 80, 12, 15
_PLACE = re.compile(r"(.*?)(?::(\d{1,7})(?:-(\d{1,7}))?)?")


def _cut(text: str, longest: int) -> str:
    return text if len(text) <= longest else text[:longest].rpartition("\n")[0] + "\n(The rest is left out.)"


def _row(row: str) -> str:
    return row if len(row) <= _LONGEST_ROW else f"{row[:_LONGEST_ROW]}…"


def _numbered(text: str, first: int = 1, last: int | None = None) -> str:
    rows = list(enumerate(text.split("\n"), 1))[first - 1 : last]
    return "\n".join(f"{number} {_row(row.rstrip())}" for number, row in rows if row.strip())


def _shown(path: str, text: str) -> str:
    return untrusted("file", f"{path}\n{text}")


def by_folder(paths: Iterable[str]) -> Iterator[tuple[str, list[str]]]:
    def folder(path: str) -> str:
        return path.rpartition("/")[0]

    for name, inside in groupby(sorted(paths, key=folder), folder):
        yield name or ".", list(inside)


def listing(files: Mapping[str, str]) -> str:
    """Folders with the game's own code come first."""
    rows = []
    for folder, paths in sorted(by_folder(files), key=lambda each: not any(map(is_the_game, each[1]))):
        others = [each for each in paths if not is_code(each)]
        named = [*filter(is_code, paths), *others[:_MOST_OTHERS_NAMED]]
        entries = [f"{PurePosixPath(each).name} ({files[each].count(chr(10)) + 1})" for each in named]
        if len(named) < len(paths):
            entries.append(f"and {len(paths) - len(named)} more")
        rows.append(f"{folder}/: {', '.join(entries)}")
    return _cut("\n".join(rows), _LONGEST_LISTING)


def whole(files: Mapping[str, str]) -> dict[str, str]:
    """What is shown unasked: the README, and the game's code if all of that fits."""
    readmes = [each for each in files if each.lower().startswith("readme")]
    shown = {each: _shown(each, _cut(_numbered(files[each]), _LONGEST_README)) for each in readmes[:1]}
    code = {each: _shown(each, _numbered(files[each])) for each in files if is_the_game(each)}
    return shown | code if sum(map(len, code.values())) <= LONGEST_OPENING else shown


def changes(sources: Sources, revision: str) -> dict[str, str]:
    commit, shown = commit_of(sources.folder, revision), dict[str, str]()
    for path, text in sources.files.items():
        old = sources.cleaned(path, text_at(sources.folder, commit, path))
        rows = difflib.unified_diff(
            old.splitlines(), text.splitlines(), n=_LINES_AROUND_A_CHANGE, lineterm=""
        )
        if diff := "\n".join(list(rows)[2:]):
            room = max(0, LONGEST_OPENING - sum(map(len, shown.values())))
            shown[path] = untrusted("change", f"{path}\n{_cut(diff, room)}")
    return shown


def _named(files: Mapping[str, str], name: str) -> list[str]:
    name = name.strip().removeprefix("res://").removeprefix("./")
    return (
        [name]
        if name in files
        else [each for each in files if each.endswith(f"/{name}") or fnmatch(each, name)]
    )


def read(files: Mapping[str, str], places: Iterable[str], room: int) -> str:
    """Only what is in `files` can be named, whatever the path."""
    parts, room = [], min(room, _LONGEST_READING)
    for place in places:
        name, first, last = _parts_of(place)
        if not (paths := _named(files, name)):
            parts.append(untrusted("error", f"{name}: there is no such file among those that you may read"))
        for path in paths:
            text = _numbered(files[path], first, last)
            parts.append(_shown(path, _cut(text, max(0, room))))
            room -= len(text)
            if room < 0:
                return "\n".join([*parts, "That is as much as fits in one reading."])
    return "\n".join(parts)


def _parts_of(place: str) -> tuple[str, int, int | None]:
    found = _PLACE.fullmatch(place.strip())
    return (
        (found[1], max(1, int(found[2] or 1)), int(found[3]) if found[3] else None)
        if found
        else (place, 1, None)
    )


def search(files: Mapping[str, str], words: Iterable[str], glob: str) -> str:
    """For plain text, since a pattern could run for ever."""
    wanted = [each.lower() for each in words if each.strip()]
    paths = sorted(_named(files, glob) if glob else files, key=lambda each: not is_the_game(each))
    rows = [
        f"{path}:{number} {row.strip()[: _LONGEST_ROW // 2]}"
        for path in paths
        for number, row in enumerate(files[path].split("\n"), 1)
        if any(each in row.lower() for each in wanted)
    ]
    if len(rows) > _MOST_MATCHES:
        rows[_MOST_MATCHES:] = [f"and {len(rows) - _MOST_MATCHES:,} more"]
    return untrusted("matches", "\n".join(rows)) if rows else "Nothing matches."
