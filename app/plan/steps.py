"""A step as a plan sees it."""

import pickle
import re
import sys
from collections.abc import Iterator, Mapping, Sequence
from difflib import get_close_matches
from typing import Any, Self


class Unreadable(BaseException):
    """A value is not known at this step, so what reads it does not apply. `except Exception` lets it pass."""


class Record(dict[str, Any]):
    """An object of the game's. Its fields can be read as attributes too."""

    def __getattr__(self, name: str) -> Any:
        try:
            return self[name]
        except KeyError:
            raise AttributeError(f"there is no field {name!r}; there are {', '.join(self)[:200]}") from None


def _copied(value: Any) -> Any:
    """Steps share their values, so one rule's `sort` must not reach another."""
    if type(value) is list:
        return [_copied(each) for each in value]
    if type(value) is dict:
        return Record({name: _copied(each) for name, each in value.items()})
    return value


class State:
    """The values of `STATE` at one moment, by attribute or by name, and the screen."""

    __slots__ = ("_names", "_rows", "_values")

    def __init__(self, values: Mapping[str, Any], names: Sequence[str], rows: tuple[str, ...] | None) -> None:
        self._values, self._names, self._rows = values, names, rows

    def __getitem__(self, name: str) -> Any:
        if name in self._values:
            return _copied(self._values[name])
        if name in self._names or self._rows is None:
            raise Unreadable(name)
        if name == "screen":
            return "\n".join(self._rows)
        nearest = get_close_matches(str(name), self._names, n=1)
        raise AttributeError(
            f"STATE has no {name!r}" + (f"; did you mean {nearest[0]!r}?" if nearest else "")
        )

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__") or name in self.__slots__:
            raise AttributeError(name)
        return self[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._names)

    def __eq__(self, other: object) -> bool:
        return bool(as_table(self) == as_table(other))

    def __repr__(self) -> str:
        return repr(dict(self._values))

    def shows(self, pattern: str) -> re.Match[str] | None:
        """Looks for a regular expression on the screen."""
        if self._rows is None:
            raise Unreadable("screen")
        return re.search(pattern, "\n".join(self._rows), re.MULTILINE)


def as_table(value: object) -> Any:
    return {name: value[name] for name in value} if isinstance(value, State) else value


class Action(str):
    """What was typed, or the name of the key or control. Any other action is described."""

    kind: str
    label: str
    """Of the option that it picked."""


class History:
    """The earlier steps of this play, oldest first. It also keeps notes by name, from one step to the next."""

    def __init__(self, step: "Step") -> None:
        self._step = step
        self._list: list[Step] | None = None

    def __reversed__(self) -> Iterator["Step"]:
        step = self._step.parent
        while step:
            yield step
            step = step.parent

    def _steps(self) -> list["Step"]:
        if self._list is None:
            self._list = list(reversed(self))[::-1]
        return self._list

    def __iter__(self) -> Iterator["Step"]:
        return iter(self._steps())

    def __len__(self) -> int:
        return self._step.number

    def __getitem__(self, key: int | slice | str) -> Any:
        if isinstance(key, str):
            return self._step.notes()[key]
        if key == -1 and self._step.parent:
            return self._step.parent
        return self._steps()[key]

    def __setitem__(self, name: str, value: object) -> None:
        self._step.notes()[name] = value

    def __delitem__(self, name: str) -> None:
        del self._step.notes()[name]

    def __contains__(self, name: object) -> bool:
        return name in self._step.notes()

    def get(self, name: str, default: Any = None) -> Any:
        return self._step.notes().get(name, default)

    def setdefault(self, name: str, default: Any = None) -> Any:
        return self._step.notes().setdefault(name, default)

    def pop(self, name: str, default: Any = None) -> Any:
        return self._step.notes().pop(name, default)

    def clear(self) -> None:
        self._step.notes().clear()


class Step:
    """One action, and what came of it. The first step of a play is the game's start, and has no `before`."""

    __slots__ = (
        *("_notes", "_packed_notes", "action", "after", "asked", "asking", "before", "controls"),
        *("number", "over", "parent", "said", "styled"),
    )

    def __init__(self, parent: Self | None, facts: list[Any], names: Sequence[str]) -> None:
        kind, action, label, said, screen, self.styled, asking, self.controls, self.over, values = facts
        self.parent = parent
        self.number: int = parent.number + 1 if parent else 0
        self.action = Action(action)
        self.action.kind, self.action.label = kind, label
        self.said: str = sys.intern(said)
        self.asking: str = sys.intern(asking)
        self.asked: str = parent.asking if parent else ""
        self.before: State = parent.after if parent else State({}, names, None)
        rows = tuple(map(sys.intern, screen.split("\n")))
        self.after: State = State(self.before._values if values is None else values, names, rows)
        self._packed_notes: bytes = parent._packed_notes if parent else b""
        self._notes: dict[str, Any] | None = None

    @property
    def screen(self) -> str:
        return "\n".join(self.after._rows or ())

    @property
    def history(self) -> History:
        return History(self)

    def says(self, pattern: str) -> re.Match[str] | None:
        """Looks for a regular expression in what this step brought up."""
        return re.search(pattern, self.said, re.MULTILINE)

    def notes(self) -> dict[str, Any]:
        """Each step has its own copy, since play may go on from it many times."""
        if self._notes is None:
            self._notes = pickle.loads(self._packed_notes) if self._packed_notes else {}
        return self._notes

    def pack_notes(self) -> None:
        if (notes := self._notes) is not None:
            self._notes = None
            self._packed_notes = pickle.dumps(notes)

    def __reduce__(self) -> Any:
        raise TypeError("keep a step's values or its `after`, and not the step")

    def __repr__(self) -> str:
        return f"<step {self.number}: {self.action!r}>"
