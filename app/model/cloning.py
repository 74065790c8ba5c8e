"""Copies of an episode's state, for going back to."""

from collections import deque
from typing import TypeVar

T = TypeVar("T")
_CONTAINERS = (list, set, dict, deque)


def cloned(original: T, *parts: type) -> T:
    """Its lists, sets and tables are its own, and so is what it holds of the types in `parts`. The rest is shared."""
    clone = object.__new__(type(original))
    fields = vars(clone)
    for name, value in vars(original).items():
        if type(value) is list and value and type(value[0]) in parts:
            value = [cloned(each, *parts) for each in value]
        elif isinstance(value, _CONTAINERS):
            value = value.copy()
        elif type(value) in parts:
            value = cloned(value, *parts)
        fields[name] = value
    return clone
