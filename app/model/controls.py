"""What a graphical or bridged game offers by name: buttons, links, fields and input actions."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Literal, NamedTuple

from playtroupe.model.text import harmless

LONGEST_CONTROL_NAME = 80
_NUMBERS = re.compile(r"(?<![#\d])\d+(?:[.,]\d+)*")


class Box(NamedTuple):
    """In pixels, from the top left."""

    x: int
    y: int
    width: int
    height: int

    @property
    def centre(self) -> tuple[int, int]:
        return self.x + self.width // 2, self.y + self.height // 2

    def holds(self, x: int, y: int) -> bool:
        return 0 <= x - self.x < self.width and 0 <= y - self.y < self.height


class Control(NamedTuple):
    name: str
    """Unique on its screen, and the same whenever the control comes back."""
    kind: Literal["button", "field", "action", "move"] = "button"
    """An `action` is an input that can be held. A `move` is a legal move of a game that lists them."""
    box: Box | None = None
    is_setting: bool = False
    """It is a checkbox, a slider or a drop-down."""


def with_unique_names(controls: Iterable[Control]) -> tuple[Control, ...]:
    """The second `Buy` becomes `Buy #2`."""
    met: Counter[str] = Counter()
    named = []
    for control in controls:
        name = harmless(" ".join(control.name.split()))[:LONGEST_CONTROL_NAME] or control.kind
        met[name] += 1
        named.append(control._replace(name=name if met[name] == 1 else f"{name} #{met[name]}"))
    return tuple(named)


def find_control(controls: Sequence[Control], name: str) -> Control | None:
    """`Buy (15 gold)` is the same button as `Buy (20 gold)`, unless the screen has several such."""
    if exact := next((control for control in controls if control.name == name), None):
        return exact
    masked = _NUMBERS.sub("#", name)
    alike = [each for each in controls if each.kind != "move" and _NUMBERS.sub("#", each.name) == masked]
    return alike[0] if len(alike) == 1 and any(map(str.isalpha, name)) else None


def is_a_setting(controls: Sequence[Control], name: str) -> bool:
    return any(each.is_setting and each.name == name for each in controls)
