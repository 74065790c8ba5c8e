"""An earlier build of a game, to compare with. It is played with today's config and test plan."""

import io
import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from playtroupe.model.errors import InputError
from playtroupe.model.game import DATA_FOLDER, Game
from playtroupe.project.changes import commit_of, git

_OPTION, _MOST_BYTES, _FILES_AT_ONCE = "--against", 4 << 30, 200
_LINK, _PROGRAM, _LARGE_FILE = "120000", "100755", b"version https://git-lfs"
_BUILT_ELSEWHERE = "Build the old version in a second checkout, and pass that folder to --against."


def _tree(root: Path, commit: str) -> dict[str, tuple[str, str]]:
    """The mode and the hash of each file below the folder."""
    rows = (
        row.partition("\t")
        for row in os.fsdecode(git(root, "ls-tree", "-r", "-z", commit).stdout).split("\0")
    )
    files = ((path, facts.split()) for facts, _, path in rows if path)
    return {path: (mode, name) for path, (mode, kind, name) in files if kind == "blob"}


def _contents(root: Path, names: list[str]) -> Iterator[bytes]:
    for start in range(0, len(names), _FILES_AT_ONCE):
        asked = "".join(f"{name}\n" for name in names[start : start + _FILES_AT_ONCE])
        answer = io.BytesIO(git(root, "cat-file", "--batch", given=asked.encode()).stdout)
        while header := answer.readline().split():
            if not header[-1].isdigit():
                raise InputError(
                    f"The repository at {root} lacks files of that revision.", "Run `git fetch`."
                )
            yield answer.read(int(header[-1]) + 1)[:-1]


def _refuse_a_built_game(game: Game, root: Path, files: dict[str, tuple[str, str]]) -> None:
    """Otherwise both sides would play today's build, and nothing would seem to have moved."""
    words = game.config.command or (game.config.target,)
    paths = (Path(os.path.normpath(game.folder / word)) for word in words)
    named = [
        path.relative_to(root)
        for path in paths
        if path.is_relative_to(root) and os.path.exists(path) and not path.name.startswith("python")  # noqa: PTH110
    ]
    if named and not any(Path(file).is_relative_to(each) for each in named for file in files):
        raise InputError(
            f"{named[0]} is not in git at that revision, so it cannot be taken from there.", _BUILT_ELSEWHERE
        )


def _copy(root: Path, to: Path) -> None:
    """Ignored files come along, since the game may need its installed packages."""
    left = _MOST_BYTES

    def copy_file(source: str, target: str) -> None:
        nonlocal left
        if Path(source).is_file():
            if (left := left - Path(source).stat().st_size) < 0:
                raise InputError(
                    f"{root} holds over {_MOST_BYTES >> 30} GB, too much to copy.", _BUILT_ELSEWHERE
                )
            shutil.copy2(source, target)

    ignore = shutil.ignore_patterns(".git", DATA_FOLDER, "__pycache__")
    shutil.copytree(root, to, symlinks=True, ignore=ignore, copy_function=copy_file)


def _turn_back(root: Path, copy: Path, files: dict[str, tuple[str, str]]) -> None:
    for name in _tree(root, "HEAD").keys() - files.keys():
        if (copy / name).parent.resolve().is_relative_to(copy) and not (copy / name).is_dir():
            (copy / name).unlink(missing_ok=True)
    blobs = _contents(root, [name for _, name in files.values()])
    for (name, (mode, _)), content in zip(files.items(), blobs, strict=True):
        path = copy / name
        if content.startswith(_LARGE_FILE) or not path.parent.resolve().is_relative_to(copy):
            continue
        path.parent.mkdir(parents=True, exist_ok=True)
        path.unlink(missing_ok=True)
        if mode == _LINK:
            path.symlink_to(os.fsdecode(content))
        else:
            path.write_bytes(content)
            path.chmod(0o755 if mode == _PROGRAM else 0o644)


def _moved(game: Game, root: Path, to: Path) -> Game:
    project, folder = (to / each.relative_to(root) for each in (game.project, game.folder))
    return replace(game, config=game.config.model_copy(), project=project, folder=folder)


@contextmanager
def old_build(game: Game, revision: str) -> Iterator[Game]:
    """`revision` may also be the folder of another checkout of the project."""
    if (
        game.demo
        or "://" in game.config.target
        or (game.config.container and not game.config.container.folder)
    ):
        raise InputError(
            f"{game.name} is not played from the project's files, so there is no earlier build to take.",
            "Leave out --against.",
        )
    root = Path(os.path.commonpath((game.project, game.folder)))
    if not (game.folder / game.config.target).resolve().is_relative_to(root.resolve()):
        raise InputError(
            f"{game.config.target} lies outside {root}.", "Run this from a folder that holds the game."
        )
    is_revision = git(root, "rev-parse", "--verify", "--quiet", "--end-of-options", revision).stdout
    if not is_revision and Path(revision).is_dir():
        yield _moved(game, root, Path(revision).resolve())
        return
    files = _tree(root, commit_of(root, revision, _OPTION))
    _refuse_a_built_game(game, root, files)
    with tempfile.TemporaryDirectory(prefix="playtroupe-old-") as scratch:
        copy = Path(scratch).resolve() / root.name
        try:
            _copy(root, copy)
            _turn_back(root, copy, files)
        except OSError as error:
            raise InputError(
                f"The build at {revision} could not be laid out: {error}.", _BUILT_ELSEWHERE
            ) from None
        yield _moved(game, root, copy)
