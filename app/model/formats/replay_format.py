"""The replay file. Format 2 adds `seeds_v8`, and a file without that is still written as format 1."""

import base64
import json
import zlib
from dataclasses import asdict
from typing import Annotated, Any, Literal, NamedTuple

from pydantic import ConfigDict, Field, model_validator

from playtroupe.model.actions import action_to_data
from playtroupe.model.config import Launch
from playtroupe.model.errors import InputError
from playtroupe.model.game import Clock, Game, Pace, Setup
from playtroupe.model.replay import Goal, Region, Replay, image_of, with_image
from playtroupe.model.schema import ActionField, Pattern, SizeField, Table, refuse_newer_format, validated
from playtroupe.model.symptoms import Kind, Symptom

REPLAY_FORMAT = 2
_MOST_SCREEN_BYTES = 256 << 20

Column = Annotated[int, Field(ge=0, le=100_000)]


class _Step(Table):
    action: ActionField
    screen: str = ""
    saw: str = ""

    @model_validator(mode="before")
    @classmethod
    def _split(cls, data: object) -> object:
        if not isinstance(data, dict):
            return {"action": data}
        return {
            "action": {key: data[key] for key in data if key not in ("screen", "saw")},
            "saw": data.get("saw", ""),
            "screen": data.get("screen", ""),
        }


class _Finding(Table):
    model_config = ConfigDict(extra="ignore")
    kind: Kind
    title: str = ""
    identity: str
    site: str = ""
    trigger: str = ""
    trace: str = ""


class _Goal(Table):
    name: str
    pattern: Pattern
    at_end: bool = False


class _File(Table):
    format: Literal[1, 2]
    game: Launch | None = None
    demo: str | None = None
    project: str | None = None
    build: str = ""
    image: str = Field(default="", pattern=r"^(sha256:[0-9a-f]{64})?$")
    seed: int
    size: SizeField
    clock: Clock
    pace: Pace = Pace.TURNS
    seeds_v8: bool = False
    finding: _Finding | None = None
    goal: _Goal | None = None
    status: Literal["open", "fixed"] = "open"
    first_screen: str = ""
    first_saw: str = ""
    steps: tuple[_Step, ...]
    volatile: tuple[tuple[Column, Column, Column], ...] = ()
    screens: str = ""


class ReplayFile(NamedTuple):
    replay: Replay
    launch: Launch | None
    demo: str | None
    project: str | None
    """The project's folder from the file's, for a file kept outside `.playtroupe/`."""


def replay_text(replay: Replay, game: Game, project: str | None = None) -> str:
    """One step a line, so that it reads and diffs well."""
    setup, expects = replay.setup, replay.expects
    fields: dict[str, Any] = {"format": REPLAY_FORMAT if setup.seeds_v8 else 1}
    if game.demo:
        fields["demo"] = game.demo
    else:
        fields["game"] = game.config.launch().model_dump(mode="json", exclude_defaults=True)
    fields |= {
        "project": project,
        "build": replay.build.partition("@")[0],
        "image": image_of(replay.build) or None,
    }
    fields |= {"seed": setup.seed, "size": str(setup.size), "clock": setup.clock, "pace": setup.pace}
    fields["seeds_v8"] = setup.seeds_v8 or None
    if isinstance(expects, Symptom):
        # The trace stays in the store: it names this machine's paths.
        fields["finding"] = {"signature": expects.signature} | {
            k: v for k, v in asdict(expects).items() if v and k != "trace"
        }
    elif expects:
        fields["goal"] = {name: value for name, value in expects._asdict().items() if value is not False}
    if replay.landmarks and isinstance(expects, Symptom):
        fields["status"] = "fixed" if replay.fixed else "open"
    hashes, marks = iter(replay.hashes), iter(replay.landmarks)
    fields["first_saw"] = next(marks, None)
    fields["first_screen"] = next(hashes, None)
    steps = [
        action_to_data(action)
        | ({"saw": saw} if (saw := next(marks, "")) else {})
        | ({"screen": h} if (h := next(hashes, "")) else {})
        for action in replay.actions
    ]
    fields |= {"steps": steps, "volatile": replay.volatile or None}
    if replay.screens:
        fields["screens"] = base64.b64encode(zlib.compress(json.dumps(replay.screens).encode(), 9)).decode()
    lines = []
    for name, value in fields.items():
        if name == "steps" and steps:
            lines.append('  "steps": [\n' + ",\n".join(f"    {json.dumps(step)}" for step in steps) + "\n  ]")
        elif value is not None:
            lines.append(f'  "{name}": {json.dumps(value)}')
    return "{\n" + ",\n".join(lines) + "\n}\n"


def _screens(packed: str) -> tuple[str, ...]:
    """They only explain a divergence, so a replay whose screens are damaged still plays."""
    try:
        screens = json.loads(zlib.decompressobj().decompress(base64.b64decode(packed), _MOST_SCREEN_BYTES))
        return tuple(screens) if all(isinstance(screen, str) for screen in screens) else ()
    except (ValueError, TypeError, RecursionError, zlib.error):
        return ()


def parse_replay(data: object, source: str) -> ReplayFile:
    refuse_newer_format(data, REPLAY_FORMAT, source)
    if not isinstance(data, dict) or "steps" not in data:
        raise InputError(
            f"{source} is not a replay: it has no steps.", "`playtroupe findings` lists the replays."
        )
    file = validated(_File, data, source)
    if (file.game is None) == (file.demo is None):
        raise InputError(
            f"{source} must name either a game or a demo.", "Restore the field, or record it again."
        )
    expects: Symptom | Goal | None = None
    if file.finding:
        expects = Symptom(**file.finding.model_dump())
    elif file.goal:
        expects = Goal(file.goal.name, file.goal.pattern, file.goal.at_end)
    hashes = (file.first_screen, *(step.screen for step in file.steps))
    marks = (file.first_saw, *(step.saw for step in file.steps))
    replay = Replay(
        Setup(file.seed, file.size, file.clock, file.pace, file.seeds_v8),
        tuple(step.action for step in file.steps),
        expects,
        with_image(file.build, file.image),
        hashes if any(hashes) else (),
        _screens(file.screens),
        tuple(Region(*region) for region in file.volatile),
        marks if any(marks) else (),
        file.status == "fixed",
    )
    return ReplayFile(replay, file.game, file.demo, file.project)
