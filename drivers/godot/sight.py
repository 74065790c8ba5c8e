"""From the addon's observation to ours."""

import re
import zlib
from collections.abc import Iterator
from typing import Any

from wcwidth import wcswidth

from playtroupe.drivers.godot.inputs import JOYPAD, Press, pressing
from playtroupe.drivers.godot.survey import Survey
from playtroupe.drivers.layout import Placed, flaws_of, lay_out, new_rows
from playtroupe.model.controls import Box, Control, with_unique_names
from playtroupe.model.keys import held_key
from playtroupe.model.observation import Complaint, Observation, flat_state
from playtroupe.model.scene import Scene, Thing
from playtroupe.model.size import Size
from playtroupe.model.symptoms import Kind

Report = dict[str, Any]

# The player counts as being somewhere new after this many pixels, or metres.
_STRIDE = {2: 64, 3: 2}
_MOST_LINES = 60
_MARKS = {"player": "@", "body": "*", "area": "+"}
_NEW_SCENE = re.compile(r"\d")


def _lines(texts: list[list[Any]]) -> Iterator[Placed]:
    for text, x, y, width, height in texts:
        lines = text.split("\n", _MOST_LINES)[:_MOST_LINES]
        for index, line in enumerate(lines):
            if line := line.strip():
                yield Placed(line, x, y + height * index / len(lines), width, height / len(lines))


def _with_marks(text: str, things: list[list[Any]], size: Size, surface: Size) -> str:
    """Bodies go where there is no text near, so that a person can follow a headless game."""
    rows = text.split("\n")
    words = list(rows)
    for kind, x, y in sorted(things, key=lambda thing: thing[0] == "player"):
        column, row = x * size.cols // surface.cols, y * size.rows // surface.rows
        rows += [""] * (row + 1 - len(rows))
        near = words[row] if row < len(words) else ""
        if not near[max(0, column - 3) : column + 4].strip() and wcswidth(near) == len(near):
            rows[row] = rows[row][:column].ljust(column) + _MARKS[kind] + rows[row][column + 1 :]
    return "\n".join(rows)


def _restored(value: Any) -> Any:
    """JSON has no NaN or infinity, and those are just what a rule may look for."""
    if not isinstance(value, dict):
        return value
    return (
        float(value["$float"]) if "$float" in value else {key: _restored(each) for key, each in value.items()}
    )


def _not_finite(report: Report) -> tuple[Complaint, ...]:
    if not (lost := report["not_finite"]):
        return ()
    title = f"The position of {lost['node']} is not a finite number"
    return (Complaint(Kind.OUT_OF_WORLD, title, lost["file"] or report["scene"]),)


class Sight:
    def __init__(
        self, size: Size, survey: Survey, step_ms: int, scenes: tuple[str, ...], *, rendered: bool
    ) -> None:
        self.rendered, self._known = rendered, scenes
        self._keys = tuple(filter(None, (held_key(name.lower()) for name in survey.keys)))
        self.size, self._survey, self._step_ms = size, survey, step_ms
        self._inputs: dict[str, Press] = {}
        self._offer: object = None
        self._controls: tuple[Control, ...] = ()
        self._layout: tuple[object, ...] = ()
        self._text = ""
        self._scenes = frozenset[str]()
        self.presses: dict[str, Press] = {}
        """For each control that has no place on the screen."""

    def blank(self) -> Observation:
        return Observation("", size=self.size, full_screen=True, cursor_visible=False)

    def read_controls(self, report: Report) -> None:
        """Has to see every report, because the input map comes only when it has changed."""
        if "input_map" in report:
            self._offer = None
            self._inputs = {
                name: pressing("action", name=name)
                for name, _ in report["input_map"]
                if not name.startswith("ui_") or name in self._survey.interface_actions
            } | (JOYPAD if self._survey.reads_joypad else {})
        if self._offer != (offer := report["controls"]):
            shown = [
                Control(name, "field" if role == "field" else "button", Box(*box))
                for role, name, *box in report["controls"]
            ]
            # Actions come first, so that their names never depend on what is on the screen.
            self._controls = with_unique_names([*(Control(name, "action") for name in self._inputs), *shown])
            self._offer = offer
            names = (control.name for control in self._controls)
            self.presses = dict(zip(names, self._inputs.values(), strict=False))

    def observation(self, report: Report) -> Observation:
        surface, before = Size(*(max(1, side) for side in report["size"])), self._text
        if self._layout != (layout := (report["texts"], surface, self.size)):
            self._layout, self._text = layout, lay_out(_lines(report["texts"]), self.size, surface)
        scene, position = report["scene"], report.get("player", {}).get("position")
        place = [axis // _STRIDE[len(position)] for axis in position] if position else report["arrangement"]
        known = {
            "scene": scene,
            "paused": report["paused"],
            "player": dict(zip("xyz", position or (), strict=False)),
        }
        entered = () if scene in self._scenes else (_NEW_SCENE.sub(lambda n: chr(65 + int(n[0])), scene),)
        self._scenes |= {scene}
        return Observation(
            self._text,
            # Not in the text, where every step of an enemy would count as a new screen.
            styled=_with_marks(self._text, report["things"], self.size, surface),
            size=self.size,
            cursor_visible=False,
            printed=new_rows(before, self._text) if before is not self._text else "",
            reads_lines=report["typing"],
            full_screen=True,
            takes_clicks=True,
            timer_ms=self._step_ms,
            controls=self._controls,
            surface=surface,
            picture=zlib.crc32(f"{scene}{place}".encode(errors="replace")) or 1,
            state=flat_state({"godot": known} | _restored(report["state"])),
            milestones=entered,
            errors=_not_finite(report),
            scene=Scene(
                scene,
                tuple(position or ()),
                tuple(map(Thing.of, report["objects"])),
                self._keys,
                report["captured"],
                report["loading"],
                tuple(report["entered"]),
                self._known,
                resizes=True,
            ),
            counts={name: int(count) for name, count in report["counts"].items()},
            memory_kb=int(report["memory"]) // 1024,
            flaws=flaws_of(report["flaws"]),
        )
