"""Sorts a window's buttons into kinds, so that a hand of five cards is the same screen as a hand of four."""

from collections.abc import Iterable

from playtroupe.model.controls import Control
from playtroupe.perception.lines import template_of


def kind_of(name: str) -> str:
    """The second `Card` is `Card #2`, and `Buy (15 gold)` is soon `Buy (20 gold)`."""
    return template_of(name.partition(" #")[0])


def kinds_of_button(controls: Iterable[Control]) -> frozenset[str]:
    return frozenset(kind_of(each.name) for each in controls if each.box)
