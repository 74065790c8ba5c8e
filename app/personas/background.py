"""What the summary reads besides the play: measured figures, and the code that bears on the brief's question."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from types import MappingProxyType
from typing import NamedTuple

from playtroupe.personas.digest import fitting, stems_of
from playtroupe.personas.provider import size_of
from playtroupe.personas.senses import untrusted

MOST_BYTES = 12_000
_LINES_IN_A_PART, _FRAME_BYTES = 20, 300
_ABOUT_THE_FIGURES = (
    "Bots also played whole games, and these figures were measured. Where they bear on the question, give them with "
    "their intervals, and say that they come from bots."
)


def _parts(files: Mapping[str, str], question: str) -> list[str]:
    """Those that share the rarest words with the question come first."""
    parts = []
    for path, text in files.items():
        rows = text.split("\n")
        for start in range(0, len(rows), _LINES_IN_A_PART):
            parts.append("\n".join([f"{path}:{start + 1}", *rows[start : start + _LINES_IN_A_PART]]))
    wanted = stems_of(question)
    shared = [stems_of(part.replace("_", " ")) & wanted for part in parts]
    uses = Counter(stem for each in shared for stem in each)
    worths = [sum(math.log(1 + len(parts) / uses[stem]) for stem in each) for each in shared]
    return [
        part for worth, part in sorted(zip(worths, parts, strict=True), key=lambda pair: -pair[0]) if worth
    ]


class Background(NamedTuple):
    figures: Sequence[str] = ()
    files: Mapping[str, str] = MappingProxyType({})
    """Only those that the user has let the planner send to this server."""

    def text(self, question: str, room: int) -> str:
        blocks = []
        if figures := fitting(self.figures, range(len(self.figures)), room // 2 - _FRAME_BYTES):
            blocks += [_ABOUT_THE_FIGURES, untrusted("figures", "\n".join(figures))]
        parts = _parts(self.files, question)
        room -= sum(map(size_of, blocks)) + _FRAME_BYTES
        if code := fitting(parts, range(len(parts)), int(0.9 * room)):
            blocks.append(untrusted("code", "\n".join(code)))
        return "\n".join(blocks)
