"""The shape of a source file in any language, read from its indentation: what has to run before each line can."""

import re
from bisect import bisect_left
from functools import lru_cache
from typing import NamedTuple

from playtroupe.model.code.source import Function, SourceFile

# These open a branch, and are no code of their own in some languages.
_BRANCH = re.compile(r"(?:\}\s*)?(?:else|case|default|finally|except|catch|try|do)\b|.*=>\s*\{?$")
_CALL = re.compile(r"(?<![\w'\"])([A-Za-z_]\w+)(?=\s*[(,)\]}]|\s*$)")


class Line(NamedTuple):
    owner: Function | None
    after: int
    """The line that has to run just before it, or 0 at the start of its function or file."""
    opened_by: int
    """If it is the first in a branch, the line that opens the branch. That may be an `else`, which never runs."""
    indent: int


class Outline:
    def __init__(self, file: SourceFile) -> None:
        self.text = ["", *file.text.split("\n")]
        self.lines: dict[int, Line] = {}
        """Those that can run, in order."""
        owners: dict[int, Function] = {}
        for function in sorted(file.functions, key=lambda each: each.first - each.last):
            owners |= dict.fromkeys(range(function.first, function.last + 1), function)
        executable = set(file.lines)
        branches = (number for number, text in enumerate(self.text) if _BRANCH.match(text.lstrip()))
        # For each function, the open lines from the outermost in: indent, number, and the last that runs.
        stacks: dict[Function | None, list[tuple[int, int, int]]] = {}
        for number in sorted(executable.union(branches)):
            text = self.source(number).expandtabs()
            indent, owner = len(text) - len(text.lstrip()), owners.get(number)
            stack = stacks.setdefault(owner, [])
            while stack and stack[-1][0] > indent:
                stack.pop()
            above = stack[-1] if stack else (indent, 0, 0)
            if number in executable:
                self.lines[number] = Line(owner, above[2], above[1] if above[0] < indent else 0, indent)
            if stack and above[0] == indent:
                stack.pop()
            stack.append((indent, number, number if number in executable else above[2]))
        self._numbers = file.lines

    def source(self, number: int) -> str:
        return self.text[number] if number < len(self.text) else ""

    def names_used(self, number: int) -> list[str]:
        """Those that may be functions that the line calls, or hands on to be called."""
        following = self.at_or_after(number + 1)
        whole = self.text[number : min(following, number + 40) if following else number + 1]
        return [
            name
            for text in whole
            if not text.lstrip().startswith(("def ", "function "))
            for name in _CALL.findall(text)
        ]

    def at_or_after(self, number: int) -> int:
        """The first line from here on that can run, or 0."""
        index = bisect_left(self._numbers, number)
        return self._numbers[index] if index < len(self._numbers) else 0

    def at_or_before(self, number: int) -> int:
        index = bisect_left(self._numbers, number + 1)
        return self._numbers[index - 1] if index else 0


@lru_cache(maxsize=512)
def outline_of(file: SourceFile) -> Outline:
    return Outline(file)
