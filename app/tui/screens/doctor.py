"""The doctor's screen: what this machine can do, and a key that proves it."""

from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path

from textual.binding import Binding

from playtroupe.drivers.contract import Diagnosis
from playtroupe.model.errors import PlaytroupeError
from playtroupe.tui.background import Background, post
from playtroupe.tui.widgets.dialogs import Reader
from playtroupe.tui.widgets.page import GAP, Para, say
from playtroupe.tui.words import fit

_TONES = {"ok": "good", "failed": "bad", "not run": "muted"}
_STATUS_COLUMNS, _NAME_COLUMNS = 9, 16


def _paras(line: Diagnosis) -> list[Para]:
    label = fit(line.status, _STATUS_COLUMNS) + fit(line.name, _NAME_COLUMNS)
    repair = [Para([(line.repair, "muted")], (" " * len(label), ""))] * bool(line.repair)
    return [Para([(line.detail, "")], (label, _TONES.get(line.status, "warn"))), *repair]


class Doctor(Reader):
    BINDINGS = [Binding("c", "prove", "Check each driver")]

    def __init__(self, background: Background) -> None:
        super().__init__("Doctor", [])
        self._background = background
        self.lines: dict[str, Diagnosis] = {}
        self._working = self._left = False

    def on_mount(self) -> None:
        def diagnose() -> Iterable[Diagnosis]:
            from playtroupe.workflows import doctor

            return doctor.diagnose(Path.cwd())

        self._gather(diagnose)

    def on_unmount(self) -> None:
        self._left = True

    def action_prove(self) -> None:
        def prove() -> Iterable[Diagnosis]:
            from playtroupe.drivers.registry import driver_names
            from playtroupe.workflows import doctor

            return (
                doctor.prove(name, lambda: self._left or self._background.closing) for name in driver_names()
            )

        if not self._working:
            self._gather(prove)

    def _gather(self, source: Callable[[], Iterable[Diagnosis]]) -> None:
        def work() -> None:
            for line in source():
                post(self, partial(self._add, line))

        self._working = True
        self._show()
        self._background.run(self, work, self._done, self._done, slow=True)

    def _add(self, line: Diagnosis) -> None:
        self.lines[line.name] = line
        self._show()

    def _done(self, error: PlaytroupeError | None) -> None:
        self._working = False
        if error:
            self.lines["doctor"] = Diagnosis("doctor", "failed", error.cause, error.next_step)
        self._show()

    def _show(self) -> None:
        closing = (
            "Looking…"
            if self._working
            else "Press c to play a healthy and a broken game through each driver."
        )
        self.page.show(
            [*(para for line in self.lines.values() for para in _paras(line)), GAP, say(closing, "muted")]
        )
