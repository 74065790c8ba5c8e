"""The one-line bars: tabs, status and key hints. Redrawing one never lays the screen out again."""

from collections.abc import Callable
from functools import partial

from textual import events
from textual.binding import Binding
from textual.geometry import Region
from textual.strip import Strip
from textual.widget import Widget

from playtroupe.tui.widgets.canvas import paint
from playtroupe.tui.words import Line, Span, length

Target = tuple[Line, Callable[[], object] | None]
"""A part of a bar, and what a click on it does."""

_ALWAYS_HINTED = ("app.help", "app.quit")


class Bar(Widget):
    ALLOW_SELECT = False

    def __init__(self, draw: Callable[[int], Line], *, id: str | None = None) -> None:
        super().__init__(id=id)
        self._draw = draw

    def render_lines(self, crop: Region) -> list[Strip]:
        return paint(
            self, crop, lambda _, canvas: canvas.strip(self._draw(canvas.width)), super().render_lines
        )


class Buttons(Bar):
    def __init__(self, targets: Callable[[int], list[Target]], *, id: str | None = None) -> None:
        super().__init__(lambda width: [span for line, _ in targets(width) for span in line], id=id)
        self._targets = targets

    def on_click(self, click: events.Click) -> None:
        x = click.x
        for line, act in self._targets(self.size.width):
            if 0 <= x < length(line) and act:
                act()
            x -= length(line)


def hint(key: str, what: str) -> list[Span]:
    return [(f" {key}", "bold key"), (f" {what} ", "")]


class Hints(Buttons):
    """As many of the keys in force as fit. Help and quit always do."""

    def __init__(self) -> None:
        super().__init__(self._hints)

    def on_mount(self) -> None:
        self.screen.bindings_updated_signal.subscribe(self, lambda _: self.refresh())

    def _target(self, binding: Binding) -> Target:
        return hint(self.app.get_key_display(binding), binding.description), partial(
            self.app.simulate_key, binding.key
        )

    def _hints(self, width: int) -> list[Target]:
        shown: dict[str, Target] = {}
        for _, binding, enabled, _ in self.screen.active_bindings.values():
            if binding.show and enabled:
                shown.setdefault(binding.action, self._target(binding))
        last = [shown.pop(action) for action in _ALWAYS_HINTED if action in shown]
        room, first = width - sum(length(line) for line, _ in last), []
        for target in shown.values():
            if length(target[0]) <= room:
                first.append(target)
                room -= length(target[0])
        return [*first, ([(" " * room, "")], None), *last]
