"""What a survey of a game comes to, in any language."""

import hashlib
import os
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from playtroupe.model.code.signals import Compared
from playtroupe.model.code.source import Code, Function, SourceFile, position


@dataclass
class Plan:
    language: str
    files: list[SourceFile] = field(default_factory=list)
    probes: list[tuple[int, ...]] = field(default_factory=list)
    sites: list[tuple[int, Compared]] = field(default_factory=list)
    """The position and kind of each comparison."""
    words: list[tuple[str, int]] = field(default_factory=list)
    left_out: list[str] = field(default_factory=list)
    missing: str = ""
    place_of: Callable[[int], int] | None = None
    """Native code has no table of sites. This gives the position of an address, or -1."""
    program: tuple[str, int] = ("", 0)
    """The name by which a fault knows the program, and the address that its offsets count from."""

    def add(
        self,
        path: str,
        text: str,
        probes: Sequence[Sequence[int]],
        sites: Iterable[tuple[int, str]],
        functions: Iterable[tuple[str, int, int]],
        words: Iterable[tuple[str, int]],
    ) -> tuple[int, int]:
        """Returns the numbers of the file's first probe and first site."""
        file, first = position(len(self.files), 0), (len(self.probes), len(self.sites))
        lines = tuple(sorted({line for each in probes for line in each}))
        self.files.append(
            SourceFile(path, digest_of(text), text, lines, tuple(map(Function._make, functions)))
        )
        self.probes += [tuple(file | line for line in each) for each in probes]
        self.sites += [(file | line, Compared(kind)) for line, kind in sites]
        self.words += [(word, file | line) for word, line in words]
        return first

    def code(self, is_secret: Callable[[str], bool]) -> Code:
        return Code(
            self.language,
            tuple(self.files),
            tuple(self.probes),
            tuple(each for each in self.words if not is_secret(each[0])),
            counts_every_step=self.place_of is None,
            missing=self.missing,
            left_out=tuple(self.left_out),
        )


def digest_of(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:16]


def shown_path(path: str, start: str) -> str:
    """`start` is the folder that the game starts in, as the game sees it."""
    return os.path.relpath(path, start) if Path(path).is_relative_to(start) and start != "/" else path
