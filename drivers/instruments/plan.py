"""What a survey of a game comes to, in any language."""

import hashlib
import os
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from playtroupe.drivers.instruments.layout import Layout
from playtroupe.model.code.signals import Compared
from playtroupe.model.code.source import (
    Code,
    Function,
    LeftOut,
    SourceFile,
    file_and_line,
    largest_first,
    position,
)
from playtroupe.model.config import Launch
from playtroupe.model.secrets import Secrets

_LONGEST_WORD, _MOST_WORDS = 24, 3
_VARIABLES_FOR_SEARCH, _VARIABLES_FOR_RULES = 100, 3000
# A window's steps are slow beside reading them, and its game has more.
_VARIABLES_IN_A_WINDOW = 300
_GROWTH_OF_MACHINE_CODE = 10
WHY_LEFT_OUT = {
    "loaded": "the game loads it in a way that could not be foreseen",
    "evaluated": "it evaluates code that it holds as text",
    "compiled": "it is compiled",
}
"""By the word that an agent logs for code with no probes in it."""


@dataclass
class Plan:
    language: str
    files: list[SourceFile] = field(default_factory=list)
    probes: list[tuple[int, ...]] = field(default_factory=list)
    sites: list[tuple[int, Compared]] = field(default_factory=list)
    """The position and kind of each comparison."""
    words: list[tuple[str, int]] = field(default_factory=list)
    left_out: list[LeftOut] = field(default_factory=list)
    libraries: list[str] = field(default_factory=list)
    missing: str = ""
    place_of: Callable[[int], int] | None = None
    """Native code has no table of sites. This gives the position of an address, or -1."""
    program: tuple[str, int] = ("", 0)
    """The name by which a fault knows the program, and the address that its offsets count from."""
    orderings: set[int] = field(default_factory=set)
    """The addresses at which native code asks which of two numbers is the greater."""
    layout: Layout = field(default_factory=Layout)
    read_state: Callable[[Callable[[int, int], bytes], int], str] | None = None
    """Gives the row of a test plan's `STATE`, from a reader of native memory and the program's base."""

    def site(self, number: int) -> tuple[int, Compared]:
        """In native code, the number is the address that follows the comparison."""
        if not self.place_of:
            return self.sites[number]
        return self.place_of(number - 1), Compared.ORDER if number in self.orderings else Compared.EQUAL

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
        return self.add_bundle({0: (path, text)}, probes, sites, functions, words)[0]

    def add_bundle(
        self,
        sources: Mapping[int, tuple[str, str]],
        probes: Sequence[Sequence[int]],
        sites: Iterable[tuple[int, str]],
        functions: Iterable[tuple[str, int, int]],
        words: Iterable[tuple[str, int]],
        *,
        counts: bool = True,
    ) -> tuple[tuple[int, int], Callable[[int], int]]:
        """Its lines are positions in `sources`, which are paths with texts. Also returns how those became ours.

        Unless it `counts`, its probes guide the bots and stand for no line.
        """
        if not counts:
            probes = [() for _ in probes]
        first = (len(self.probes), len(self.sites))
        numbers = {number: len(self.files) + index for index, number in enumerate(sources)}

        def ours(where: int) -> int:
            source, line = file_and_line(where)
            return position(numbers[source], line) if line and source in numbers else -1

        lines, spans = defaultdict[int, list[int]](list), defaultdict[int, list[Function]](list)
        for source, line in sorted({file_and_line(where) for each in probes for where in each}):
            lines[source].append(line)
        for name, start, end in functions:
            source, line = file_and_line(start)
            length = max(0, end - start) if file_and_line(end)[0] == source else 0
            if line:
                spans[source].append(Function(name, line, line + length))
        for number, (path, text) in sources.items():
            self.files.append(
                SourceFile(path, digest_of(text), text, tuple(lines[number]), tuple(spans[number]))
            )
        self.probes += [tuple(where for where in map(ours, each) if where >= 0) for each in probes]
        self.sites += [(ours(where), Compared(kind)) for where, kind in sites]
        self.words += [(word, ours(where)) for word, where in words]
        return first, ours

    def why_it_is_empty(self) -> str:
        found = ", ".join(map(str, largest_first(self.left_out)[:3])) or "none was found"
        return f"none of its files could be measured: {found}"

    def code(self, secrets: Secrets) -> Code:
        return Code(
            self.language,
            tuple(file._replace(text=secrets.hidden_in_source(file.text)) for file in self.files),
            tuple(self.probes),
            tuple(each for each in self.words if secrets.redacted(each[0]) == each[0]),
            counts_every_step=self.place_of is None,
            missing=self.missing,
            left_out=tuple(self.left_out),
            libraries=tuple(self.libraries),
        )


def left_out(kind: str, name: str, size: int) -> LeftOut:
    if kind != "compiled":
        return LeftOut(name, WHY_LEFT_OUT[kind], size)
    if name.endswith((".so", ".node")):
        size //= _GROWTH_OF_MACHINE_CODE
    return LeftOut.compiled(name, WHY_LEFT_OUT[kind], size)


def most_variables(config: Launch, explains: bool = False) -> int:
    """An agent that may read more than the search needs also says where each is declared."""
    if explains or config.invariants or config.adapter:
        return _VARIABLES_FOR_RULES
    return _VARIABLES_FOR_SEARCH if config.driver == "terminal" else _VARIABLES_IN_A_WINDOW


def is_a_word(text: str) -> bool:
    """Of a string in the source: a player might type it."""
    plain = text.isprintable() and text == text.strip() and "\\" not in text
    return plain and 0 < len(text) <= _LONGEST_WORD and len(text.split()) <= _MOST_WORDS


def digest_of(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:16]


def shown_path(path: str, start: str) -> str:
    """`start` is the folder that the game starts in, as the game sees it."""
    return os.path.relpath(path, start) if Path(path).is_relative_to(start) and start != "/" else path
