"""Text over text, text that is cut off and a control out of reach, once they have outlasted any animation."""

from playtroupe.model.actions import Wait
from playtroupe.model.config import Launch
from playtroupe.model.observation import Flaw
from playtroupe.model.size import Size
from playtroupe.model.symptoms import Kind, Symptom
from playtroupe.oracles.oracle import Oracle, Step
from playtroupe.oracles.reading import suspicion
from playtroupe.perception.lines import template_of

COMMON_SIZES = (Size(137, 33), Size(102, 38), Size(192, 54))
"""In cells: a small laptop's browser, a tablet, and a full HD screen."""
_SETTLE = Wait(2500)
_MOST_JUDGED = 12
_WORDS = {
    "outside": (
        "“{}” lies outside the window, with no way to scroll to it.",
        "It can be reached",
        "It is out of sight",
    ),
    "overlap": ("“{}” is drawn over “{}”.", "Both can be read", "They overlap"),
    "cut": ("“{}” is cut off.", "All of it shows", "Part of it is hidden"),
}


def _name(flaw: Flaw) -> tuple[str, str]:
    return flaw.kind, (flaw.container or template_of(flaw.text))[:60]


class Layouts(Oracle):
    def __init__(self, launch: Launch) -> None:
        self._own_size: Size | None = None
        self._suspects: set[tuple[str, str]] = set()
        self._judged: set[tuple[str, str]] = set()

    def examine(self, step: Step) -> list[Symptom]:
        seen, suspects, self._suspects, self.probe = step.seen, self._suspects, set(), None
        self._own_size = self._own_size or seen.size
        if not (seen.scene and seen.surface) or seen.size not in (self._own_size, *COMMON_SIZES):
            return []
        step.reading.tested.add(Kind.LAYOUT)
        lasting = [flaw for flaw in seen.flaws if _name(flaw) in suspects and step.action == _SETTLE]
        if len(self._judged) < _MOST_JUDGED and (new := set(map(_name, seen.flaws)) - self._judged):
            self._judged |= new
            self._suspects, self.probe = new, _SETTLE
        if not lasting:
            return []
        # A screen's flaws mostly have one cause, so the worst stands for all.
        worst = min(lasting, key=lambda flaw: (list(_WORDS).index(flaw.kind), flaw.text))
        title, expected, observed = _WORDS[worst.kind]
        more = f", and the screen has {len(lasting) - 1} more such" * (len(lasting) > 1)
        title, observed = (
            title.format(worst.text[:50], worst.other[:50]),
            f"{observed} at {seen.surface}{more}",
        )
        return [suspicion(Kind.LAYOUT, worst.kind, _name(worst)[1], title, expected, observed)]
