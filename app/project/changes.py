"""Which of a game's lines differ from a git revision."""

import os
import subprocess
from collections.abc import Iterable, Iterator
from difflib import SequenceMatcher
from pathlib import Path

from playtroupe.model.code.source import SourceFile
from playtroupe.model.errors import InputError
from playtroupe.model.secrets import Secrets
from playtroupe.perception.outline import outline_of

_COMMENT = ("#", "//", "/*", "* ", "*/")


def git(folder: Path, *arguments: str, given: bytes = b"") -> subprocess.CompletedProcess[bytes]:
    """Only plumbing is called, which runs none of the programs that a repository's settings can name."""
    try:
        return subprocess.run(
            ["git", "-C", folder, *arguments], input=given, capture_output=True, check=False
        )
    except OSError:
        raise InputError(
            "Comparing with a revision needs git, which is not installed.", "Install it."
        ) from None


def commit_of(folder: Path, revision: str, option: str = "--changed") -> str:
    found = git(folder, "rev-parse", "--verify", "--quiet", "--end-of-options", f"{revision}^{{commit}}")
    if found.stdout:
        return found.stdout.decode().strip()
    if said := found.stderr.decode(errors="replace").strip():
        raise InputError(
            f"git cannot read {folder}: {said}", f"Run from the game's repository, or leave {option} out."
        )
    raise InputError(
        f"{revision!r} is no revision of the repository at {folder}.",
        f"Name a branch or commit that it has. A shallow clone may need `git fetch`. Put GAME before {option}.",
    )


def text_at(folder: Path, commit: str, path: str) -> str:
    """Of a file below the folder, as it was then. Empty if it did not exist."""
    return git(folder, "cat-file", "blob", f"{commit}:./{path}").stdout.decode("utf-8-sig", "replace")


def _rows(text: str) -> list[str]:
    return [row.rstrip() for row in text.split("\n")]


def differences(old: str, new: str) -> Iterator[tuple[range, range]]:
    """The line numbers of each stretch that differs, in the old text and in the new."""
    if (before := _rows(old)) != (after := _rows(new)):
        for kind, *bounds in SequenceMatcher(None, before, after).get_opcodes():
            if kind != "equal":
                yield range(bounds[0] + 1, bounds[1] + 1), range(bounds[2] + 1, bounds[3] + 1)


def _is_code(row: str) -> bool:
    return bool(row.strip()) and not row.lstrip().startswith(_COMMENT)


def changed_lines(
    folder: Path, commit: str, files: Iterable[SourceFile], secrets: Secrets
) -> list[tuple[int, ...]]:
    top = Path(os.fsdecode(git(folder, "rev-parse", "--show-toplevel").stdout).strip())
    return [_changed_in(file, folder, top, commit, secrets) for file in files]


def _changed_in(file: SourceFile, folder: Path, top: Path, commit: str, secrets: Secrets) -> tuple[int, ...]:
    """A change within a statement counts for its first line, and a deletion for the line after it."""
    path = folder / file.path
    if (
        not file.text
        or not path.resolve().is_relative_to(top)
        or {"node_modules", "site-packages"} & set(path.parts)
    ):
        return ()
    stored = git(folder, "cat-file", "blob", f"{commit}:{path.resolve().relative_to(top)}").stdout
    old = secrets.hidden_in_source(stored.decode("utf-8-sig", "replace"))
    outline, lines = outline_of(file), set()
    old_rows = ["", *_rows(old)]
    for before, after in differences(old, file.text):
        edited = [line for line in after if _is_code(outline.source(line))]
        for line in edited:
            following = outline.lines.get(outline.at_or_after(line))
            opens_a_branch = following and following.opened_by == line and line not in outline.lines
            lines.add(outline.at_or_after(line) if opens_a_branch else outline.at_or_before(line))
        if not edited and any(_is_code(old_rows[line]) for line in before):
            lines.add(outline.at_or_after(after.start) or outline.at_or_before(after.start))
    return tuple(sorted(lines - {0}))
