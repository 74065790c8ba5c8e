"""`replay --watch`. It draws our emulator's cells, so none of the game's own escape codes reach the user."""

import shutil
import sys
import time
from types import TracebackType
from typing import Self

from wcwidth import wcwidth

from playtroupe.model.actions import Action, Text, Wait
from playtroupe.model.game import Pace
from playtroupe.model.observation import Observation
from playtroupe.model.styled import Run, styled_rows
from playtroupe.model.text import harmless
from playtroupe.project.subjects import Subject
from playtroupe.reports.steps import each_step

_KEY_SECONDS, _LINE_SECONDS, _LONGEST_WAIT_SECONDS, _LAST_SCREEN_SECONDS = 0.35, 1.0, 3.0, 1.5


def _clipped(runs: tuple[Run, ...], columns: int) -> str:
    drawn = []
    for text, style in runs:
        drawn.append(style.sgr())
        for character in harmless(text):
            columns -= max(0, wcwidth(character))
            if columns >= 0:
                drawn.append(character)
    return "".join(drawn)


class Watcher:
    def __init__(self, subject: Subject, speed: float) -> None:
        self._words = ["start", *(step.words for step in each_step(subject.replay))]
        self._steps, self._speed = len(subject.replay.actions), speed
        realtime = subject.replay.setup.pace is Pace.REALTIME
        self._key_seconds = subject.game.config.step_ms / 1000 if realtime else _KEY_SECONDS
        self._step = 0

    def __enter__(self) -> Self:
        sys.stdout.write("\x1b[?1049h\x1b[?25l")
        return self

    def __exit__(self, kind: type | None, error: BaseException | None, trace: TracebackType | None) -> None:
        try:
            time.sleep(0 if error else _LAST_SCREEN_SECONDS / self._speed)
        finally:
            sys.stdout.write("\x1b[0m\x1b[?25h\x1b[?1049l")
            sys.stdout.flush()

    def _seconds_before(self, action: Action) -> float:
        if isinstance(action, Wait):
            return min(action.ms / 1000, _LONGEST_WAIT_SECONDS)
        return _LINE_SECONDS if isinstance(action, Text) else self._key_seconds

    def __call__(self, action: Action | None, seen: Observation) -> None:
        if action:
            self._step += 1
            time.sleep(self._seconds_before(action) / self._speed)
        columns, lines = shutil.get_terminal_size()
        words = self._words[self._step] if self._step <= self._steps else action
        caption = f" Step {self._step} of {self._steps}: {words}   (Ctrl+C stops) "
        rows = styled_rows(seen.styled)
        # In a terminal no taller than the game's, the caption takes the place of the row furthest from the cursor.
        first = max(0, min(len(rows), seen.cursor[1] + 1) - (lines - 1))
        drawn = [_clipped(runs, columns) for runs in rows[first : first + lines - 1]]
        body = "".join(f"\x1b[{y + 1}H\x1b[0m\x1b[2K{row}" for y, row in enumerate(drawn))
        rest = f"\x1b[0m\x1b[{len(drawn) + 1}H\x1b[J\x1b[{min(lines, seen.size.rows + 1)}H"
        sys.stdout.write(f"{body}{rest}\x1b[7m{harmless(caption)[: columns - 1]}\x1b[0m")
        sys.stdout.flush()
