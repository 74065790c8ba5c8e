"""`replay --watch` for a desktop game. The window is ours, so the game never reaches the display."""

import time
from types import TracebackType
from typing import TYPE_CHECKING, Self

from playtroupe.cli.shared import print_lines
from playtroupe.model.actions import Action
from playtroupe.model.errors import Interrupted
from playtroupe.model.observation import Observation
from playtroupe.model.text import harmless
from playtroupe.project.subjects import Subject
from playtroupe.reports.steps import each_step

if TYPE_CHECKING:
    from tkinter import Tk

    from PIL.Image import Image

_LAST_PICTURE_SECONDS, _LONGEST_STILL_MS, _BETWEEN_UPDATES = 2.0, 3000, 0.02


class WatchingWindow:
    def __init__(self, root: "Tk", subject: Subject, speed: float) -> None:
        from tkinter import Label

        self._root, self._speed, self._steps = root, speed, [step.words for step in each_step(subject.replay)]
        self._picture, self._caption = Label(root, borderwidth=0), Label(root, anchor="w", text="Starting…")
        self._picture.pack()
        self._caption.pack(fill="x")
        self._step, self._shown_ms, self._due, self._is_closed = 0, 0, 0.0, False
        root.title(harmless(f"{subject.game.name} · Playtroupe"))
        root.protocol("WM_DELETE_WINDOW", lambda: setattr(self, "_is_closed", True))

    def __enter__(self) -> Self:
        self._root.update()
        return self

    def __exit__(self, kind: type | None, error: BaseException | None, trace: TracebackType | None) -> None:
        self._wait_until(0 if error else time.monotonic() + _LAST_PICTURE_SECONDS / self._speed)
        self._root.destroy()

    def _wait_until(self, due: float) -> None:
        self._root.update()
        while not self._is_closed and (left := due - time.monotonic()) > 0:
            time.sleep(min(left, _BETWEEN_UPDATES))
            self._root.update()

    def show(self, ms: int, image: "Image") -> None:
        from PIL import ImageTk

        gap = min(max(0, ms - self._shown_ms), _LONGEST_STILL_MS) / 1000 / self._speed
        self._shown_ms, self._due = ms, max(self._due + gap, time.monotonic())
        self._wait_until(self._due)
        if self._is_closed:
            raise Interrupted
        # Tk does not hold on to it.
        self._photo = ImageTk.PhotoImage(image)
        self._picture.configure(image=self._photo)

    def __call__(self, action: Action | None, seen: Observation) -> None:
        """It is told of a step that is over, so the caption is for the next."""
        self._step += bool(action)
        coming = self._steps[self._step : self._step + 1]
        words = (
            f"Step {self._step + 1} of {len(self._steps)}: {coming[0]}" if coming else "The replay is over."
        )
        self._caption.configure(text=harmless(words)[:100])


def window_for(subject: Subject, speed: float) -> WatchingWindow | None:
    """None if the game has no frames to show, or there is no display to show them on."""
    if subject.game.config.driver != "desktop":
        return None
    try:
        import tkinter
    except ImportError:
        print_lines(["A window needs Python's tkinter (sudo apt install python3-tk)."], err=True)
        return None
    try:
        return WatchingWindow(tkinter.Tk(), subject, speed)
    except tkinter.TclError:
        print_lines(["There is no display for a window."], err=True)
        return None
