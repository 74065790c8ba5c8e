"""From the addon's observation to a frame, and the facts that go with it."""

import re
import zlib
from collections.abc import Iterator
from typing import Any

from playtroupe.drivers.godot.inputs import JOYPAD
from playtroupe.drivers.godot.survey import Survey
from playtroupe.drivers.layout import Placed
from playtroupe.drivers.window.flaws import flaws_of
from playtroupe.drivers.window.frame import Frame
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
_SETTINGS = ("setting", "slider")
_NEW_SCENE = re.compile(r"\d")


def _lines(texts: list[list[Any]]) -> Iterator[Placed]:
    for text, x, y, width, height in texts:
        lines = text.split("\n", _MOST_LINES)[:_MOST_LINES]
        for index, line in enumerate(lines):
            if line := line.strip():
                yield Placed(line, x, y + height * index / len(lines), width, height / len(lines))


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
    def __init__(self, survey: Survey, step_ms: int, scenes: tuple[str, ...]) -> None:
        self._known, self._survey, self._step_ms = scenes, survey, step_ms
        self._keys = tuple(filter(None, (held_key(name.lower()) for name in survey.keys)))
        self._actions: tuple[Control, ...] = ()
        self._offer: object = None
        self._controls: tuple[Control, ...] = ()
        self._scenes = frozenset[str]()

    def read_controls(self, report: Report) -> None:
        """Has to see every report, because the input map comes only when it has changed."""
        if "input_map" in report:
            own = self._survey.interface_actions
            names = [name for name, _ in report["input_map"] if not name.startswith("ui_") or name in own]
            names += JOYPAD if self._survey.reads_joypad else ()
            self._offer, self._actions = None, tuple(Control(name, "action") for name in names)
        if self._offer != (offer := report["controls"]):
            shown = [
                Control(name, "field" if role == "field" else "button", Box(*box), role in _SETTINGS)
                for role, name, *box in offer
            ]
            # Actions come first, so that their names never depend on what is on the screen.
            self._offer, self._controls = offer, with_unique_names([*self._actions, *shown])

    def frame(self, report: Report) -> Frame:
        scene, position = report["scene"], report.get("player", {}).get("position")
        place = [axis // _STRIDE[len(position)] for axis in position] if position else report["arrangement"]
        return Frame(
            Size(*(max(1, side) for side in report["size"])),
            Scene(
                scene,
                tuple(position or ()),
                tuple(map(Thing.of, report["objects"])),
                self._keys,
                report["captured"],
                report["loading"],
                tuple(report["entered"]),
                self._known,
                resizes=True,
                knows_of_a_fall=bool(report.get("player", {}).get("falling_out")),
            ),
            tuple(_lines(report["texts"])),
            self._controls,
            zlib.crc32(f"{scene}{place}".encode(errors="replace")) or 1,
            flaws_of(report["flaws"]),
            marks=report["things"],
        )

    def facts(self, report: Report) -> Observation:
        scene, position = report["scene"], report.get("player", {}).get("position")
        player = dict(zip("xyz", position or (), strict=False))
        known = {"scene": scene, "paused": report["paused"], "player": player}
        entered = () if scene in self._scenes else (_NEW_SCENE.sub(lambda n: chr(65 + int(n[0])), scene),)
        self._scenes |= {scene}
        return Observation(
            "",
            reads_lines=report["typing"],
            takes_clicks=True,
            timer_ms=self._step_ms,
            state=flat_state({"godot": known} | _restored(report["state"])),
            milestones=entered,
            errors=_not_finite(report),
            notes=tuple(f"A cheat could not set {name}." for name in report["unset"]),
            counts={name: int(count) for name, count in report["counts"].items()},
            memory_kb=int(report["memory"]) // 1024,
        )
