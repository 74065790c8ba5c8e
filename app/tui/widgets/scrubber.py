"""One run, step by step, with what each step changed marked on its screen."""

from collections.abc import Callable

from textual import events, on
from textual.app import ComposeResult

from playtroupe.model.results.runs import Run
from playtroupe.project.annotations import Annotations
from playtroupe.reports.steps import each_step
from playtroupe.tui.widgets.bars import Bar
from playtroupe.tui.widgets.group import Group
from playtroupe.tui.widgets.mirror import MOST_CONTROL_ROWS, Mirror
from playtroupe.tui.widgets.rows import Moved, Rows
from playtroupe.tui.words import Line, fit, meter
from playtroupe.workers.remote_session import Step
from playtroupe.workflows.film import Film

_LABEL_COLUMNS, _BORDER_ROWS = 26, 2
MARK_TONES = {"finding": "bad", "lost": "bad", "quit": "bad", "delight": "good"}


class Slider(Bar):
    def __init__(self, scrubber: "Scrubber") -> None:
        super().__init__(self._track)
        self._scrubber = scrubber

    def _track(self, width: int) -> Line:
        step, last = self._scrubber.step, len(self._scrubber.steps.items) - 1
        if last < 0:
            return []
        done, rest = meter(step / (last or 1), width - _LABEL_COLUMNS - 2)
        return [(fit(f" Step {step:,} of {last:,}", _LABEL_COLUMNS), "bold"), done, ("●", "key"), rest]

    def on_mouse_down(self, pressed: events.MouseDown) -> None:
        self._slide(pressed.x)

    def on_mouse_move(self, moved: events.MouseMove) -> None:
        if moved.button:
            self._slide(moved.x)

    def _slide(self, x: int) -> None:
        fraction = (x - _LABEL_COLUMNS) / max(1, self.size.width - _LABEL_COLUMNS - 2)
        self._scrubber.go_to(round(fraction * (len(self._scrubber.steps.items) - 1)))


class Scrubber(Group):
    def __init__(self, on_step: Callable[[], object]) -> None:
        super().__init__()
        self._on_step, self.annotations = on_step, Annotations()
        self.mirror, self.slider = Mirror(), Slider(self)
        self.steps: Rows[int] = Rows("Steps", self._row, id="steps")
        self.run: Run | None = None
        self.film: Film | None = None
        self.forks: frozenset[int] = frozenset()
        self._words: list[str] = []
        self._drawn: tuple[Film, int] | None = None
        self.mirror.say([("Open a run to step through it.", "muted")])

    def compose(self) -> ComposeResult:
        yield self.mirror
        yield self.slider
        yield self.steps

    @property
    def step(self) -> int:
        return self.steps.cursor

    def at(self, step: int) -> Step | None:
        return self.film[step] if self.film and 0 <= step < self.film.shot else None

    def load(self, run: Run, film: Film, step: int, annotations: Annotations) -> None:
        self.run, self.film, self.annotations = run, film, annotations
        self._words = ["the game starts", *(step.words for step in each_step(film.replay))]
        self._fit(film, controls=False)
        self.steps.put(range(len(film.replay.actions) + 1))
        self.steps.find(step.__eq__)
        self.draw()

    def _fit(self, film: Film, controls: bool) -> None:
        self.mirror.styles.max_height = (
            film.replay.setup.size.rows + _BORDER_ROWS + MOST_CONTROL_ROWS * controls
        )

    def _row(self, step: int, width: int) -> Line:
        assert self.film and self.run
        shot = self.at(step)
        action = self._words[step]
        line = [(f"{step:>7,}  ", "muted"), (action, "bold" if shot and step > self.run.fork else "")]
        line += [("  ← branched off here", "info")] * bool(self.run.parent and step == self.run.fork)
        line += [("  → a branch starts here", "info")] * (step in self.forks)
        marks, commentary = self.annotations.marks.get(step, ()), self.annotations.commentary
        line += [
            (f"  ◆ {each.kind}", MARK_TONES.get(each.kind, "warn"))
            for each in marks
            if not (shot and shot.symptom)
        ]
        if shot and shot.symptom:
            line.append((f"  ✘ {shot.symptom.title}", "bad"))
        elif shot and shot.seen.exit:
            line.append(("  the game ends", "muted"))
        if (thought := commentary.get(step)) and thought != commentary.get(step - 1):
            line.append((f"  “{thought}”", "italic muted"))
        return line

    @property
    def marked_steps(self) -> list[int]:
        return sorted({*self.annotations.marks, *(self.film.symptoms if self.film else ())})

    def go_to(self, step: int) -> None:
        self.steps.go_to(step)
        self.draw()

    @on(Moved)
    def _moved(self, moved: Moved) -> None:
        moved.stop()
        self.draw()

    def draw(self) -> None:
        film, step = self.film, self.step
        if film is None or self._drawn == (film, step):
            return
        self.slider.refresh()
        self._on_step()
        if now := self.at(step):
            before, self._drawn = self.at(step - 1), (film, step)
            if now.seen.controls:
                self._fit(film, controls=True)
            self.mirror.caption("Mirror · changed cells are underlined")
            self.mirror.show(now.seen, before.seen if before else None)
        else:
            self._drawn = None
            ended = "The game did not get this far this time."
            self.mirror.say(
                [(ended if film.finished else f"Playing the run again: step {film.shot:,}…", "muted")]
            )
