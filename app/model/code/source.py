"""The game's own code, and where the instruments' probes lie in it."""

import hashlib
from dataclasses import dataclass
from typing import NamedTuple

_LINE_BITS = 24


def position(file: int, line: int) -> int:
    """A line of one of `Code.files` as one number, which sorts as the lines do."""
    return file << _LINE_BITS | line


def file_and_line(where: int) -> tuple[int, int]:
    return where >> _LINE_BITS, where & ((1 << _LINE_BITS) - 1)


class Function(NamedTuple):
    name: str
    first: int
    """The first line that runs when it is called."""
    last: int


class SourceFile(NamedTuple):
    path: str
    """From the game's folder if it is in there, and otherwise in full."""
    digest: str
    """Changes when the file does."""
    text: str
    """Empty where a program's debug information names a file that is not here."""
    lines: tuple[int, ...]
    """Those that can run, in order."""
    functions: tuple[Function, ...] = ()


@dataclass(frozen=True, slots=True)
class Code:
    language: str = ""
    files: tuple[SourceFile, ...] = ()
    probes: tuple[tuple[int, ...], ...] = ()
    """The positions that each stands for. One on a branch that has no line of its own has none."""
    words: tuple[tuple[str, int], ...] = ()
    """Short strings that a player might type, each with its position, or -1."""
    counts_every_step: bool = True
    """Otherwise a probe reports only its first few hits in an episode."""
    missing: str = ""
    """Why there are no files, as a clause."""
    left_out: tuple[str, ...] = ()
    """Files that could not be measured, each with the reason."""

    @property
    def can_be_seen(self) -> bool:
        """A stripped program has no probes, and still has words and comparisons."""
        return bool(self.probes or self.words)

    @property
    def fingerprint(self) -> str:
        """Positions and probes mean the same wherever this is the same."""
        parts = (str(len(self.probes)), *(file.digest for file in self.files))
        return hashlib.sha256(" ".join(parts).encode()).hexdigest()[:16]
