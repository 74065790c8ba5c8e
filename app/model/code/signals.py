"""What one step did inside the game."""

from collections.abc import Mapping
from enum import StrEnum
from typing import NamedTuple

from playtroupe.model.code.source import LeftOut
from playtroupe.model.expressions import Value

COUNT_BITS = 3
"""A hit is a probe's number, shifted by this, and how often it ran: 1, 2, 3, 4 or more, 8, 16, 32, 128."""


class Compared(StrEnum):
    EQUAL = "equal"
    """Or a member, or a key."""
    ORDER = "order"
    PART = "part"
    """One is looked for in the other."""
    PATTERN = "pattern"
    LENGTH = "length"
    NUMBER = "number"
    """The input was read as a number."""


class Comparison(NamedTuple):
    site: int
    where: int
    """Its position, or -1."""
    kind: Compared
    ours: str | int
    """The input or a part of it, as the game held it."""
    theirs: tuple[str | int, ...]


class Distance(NamedTuple):
    """Two numbers were compared, and were nearer than before in this episode."""

    site: int
    where: int
    gap: int
    """Exact up to 8 and coarser above, and negative where the first was the smaller."""


class FailedFrame(NamedTuple):
    path: str
    line: int
    function: str
    source: str
    locals: tuple[tuple[str, str], ...] = ()


class Caught(NamedTuple):
    """One of the language's own errors, which a handler for all errors has taken."""

    trace: str
    """As the language would have printed it."""
    leaves_play: bool
    """The handler exits, or lies outside the code that was waiting for input."""


class Root(NamedTuple):
    """Where the first part of a variable's name is declared."""

    scope: str
    """A file, a function or a class."""
    name: str
    depth: int
    """0 for a global, and more for a local. Of two with one name, the lesser is the one that is meant."""


ONE_OF_SEVERAL = 99
"""The depth of an object that only stands for all of its class, and so is another from time to time."""


class Scopes(NamedTuple):
    """What it takes to tell which variable a name means."""

    roots: Mapping[str, Root] = {}
    """By the first part of their names in `Signals.variables`."""
    objects: Mapping[str, str] = {}
    """An identity for each path to an object. Its fields are listed under only one of them."""


class PlanState(NamedTuple):
    """What a plan's `STATE` came to. Each of its names is in one of the two."""

    values: Mapping[str, object] = {}
    """Plain data, as JSON holds it."""
    problems: Mapping[str, str] = {}


class Signals(NamedTuple):
    hits: tuple[int, ...] = ()
    comparisons: tuple[Comparison, ...] = ()
    """Of the step's input. One that an episode has already reported is left out."""
    distances: tuple[Distance, ...] = ()
    variables: Mapping[str, Value] = {}
    """By dotted name in small letters, as they stood when the game last waited for input."""
    changed: tuple[str, ...] = ()
    waits_at: str = ""
    """Names the place in the code that waits for input, where that is known."""
    failures: tuple[FailedFrame, ...] = ()
    """Where errors were raised. Only a replay that is asked to explain has these."""
    work: int = 0
    """How many times probes ran in all, in a web or Godot game. Unlike a time, it is the same in every replay."""
    left_out: tuple[LeftOut, ...] = ()
    """Code with no probes in it that the game loaded in this step."""
    scopes: Scopes = Scopes()
    """An agent leaves them out where no rule can need them."""
    caught: tuple[Caught, ...] = ()
    memory: tuple[tuple[str, int], ...] = ()
    """Of a compiled program: the words of memory that changed, each as `@` and its place, with a small hash."""
    has_scratch: bool = False
    """Many of the variables are working space, such as a parser's. Compiled games keep that in globals."""
    unset: tuple[str, ...] = ()
    """The variables that a cheat could not set."""
    state: PlanState | None = None
    """None if the game has run since it was last read, so that it may no longer hold."""
