"""The replay file. Each format has only added fields, so one model reads them all."""

import base64
import json
import re
import zlib
from dataclasses import asdict
from itertools import chain, islice, repeat
from typing import Annotated, Any, Literal, NamedTuple

from pydantic import ConfigDict, Field, model_validator

from playtroupe.model.actions import action_to_data
from playtroupe.model.config import Launch, Variable
from playtroupe.model.errors import InputError
from playtroupe.model.game import Clock, Game, Pace, Setup
from playtroupe.model.replay import (
    MOST_STEPS,
    Caption,
    Goal,
    Origin,
    Phrase,
    Rate,
    Region,
    Replay,
    Stake,
    Waymark,
    image_of,
    with_image,
)
from playtroupe.model.schema import ActionField, Pattern, SizeField, Table, refuse_newer_format, validated
from playtroupe.model.secret_names import recorded, settings_with_names
from playtroupe.model.symptoms import Kind, Symptom

REPLAY_FORMAT = 3
_MOST_SCREEN_BYTES = 16 << 20
_JSON_STRING = re.compile(rb'"(?:[^"\\]++|\\.)*+"?')
STEP_NOTES = ("screen", "saw", "chose", "ran", "label", "asked")

Column = Annotated[int, Field(ge=0, le=100_000)]


class _Step(Table):
    action: ActionField
    screen: str = ""
    saw: str = ""
    chose: str = ""
    ran: str = ""
    label: str = ""
    asked: str = ""

    @model_validator(mode="before")
    @classmethod
    def _split(cls, data: object) -> object:
        if not isinstance(data, dict):
            return {"action": data}
        notes = {key: data[key] for key in STEP_NOTES if key in data}
        return {"action": {key: data[key] for key in data if key not in notes}, **notes}


class _Finding(Table):
    model_config = ConfigDict(extra="ignore")
    kind: Kind
    title: str = ""
    identity: str = ""
    site: str = ""
    trigger: str = ""
    trace: str = ""
    statement: str = ""
    expected: str = ""
    observed: str = ""
    callers: tuple[str, ...] = ()
    called_from: str = ""
    swallowed: bool = False


class _Origin(Table):
    asked: str = ""
    any_input: bool = False
    function: str = ""
    body: str = ""
    statement: str = ""
    stakes: tuple[Stake, ...] | None = None
    phrases: tuple[Phrase, ...] = ()
    lacked_expected: bool = False


class _Goal(Table):
    name: str
    pattern: Pattern
    at_end: bool = False
    in_plan: bool = False


class _File(Table):
    format: Literal[1, 2, 3]
    game: Launch | None = None
    demo: str | None = None
    project: str | None = None
    config: str | None = None
    secret_env: tuple[Variable, ...] = ()
    build: str = ""
    image: str = Field(default="", pattern=r"^(sha256:[0-9a-f]{64})?$")
    seed: int
    size: SizeField
    clock: Clock
    pace: Pace = Pace.TURNS
    seeds_v8: bool = False
    keeps_files: bool = False
    finding: _Finding | None = None
    goal: _Goal | None = None
    origin: _Origin | None = None
    other_seeds: tuple[Column, Column] | None = None
    callers: tuple[str, ...] = ()
    status: Literal["open", "fixed"] = "open"
    checked: bool = False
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
    config: str | None = None
    """In a kept file: the name of the config that it plays, or nothing for its own settings."""
    secret_env: tuple[str, ...] = ()
    """The game's variables whose values are left out."""


def replay_text(replay: Replay, game: Game, project: str | None = None, config: str | None = None) -> str:
    """One step a line, so that it reads and diffs well."""
    setup, expects = replay.setup, replay.expects
    fields: dict[str, Any] = {"format": REPLAY_FORMAT, "config": config}
    if game.demo:
        fields["demo"] = game.demo
    else:
        settings = game.config.launch().model_dump(mode="json", exclude_defaults=True)
        fields["game"], left_out = settings_with_names(settings, game.config.secrets)
        fields["secret_env"] = left_out or None
    fields |= {
        "project": project,
        "build": replay.build.partition("@")[0],
        "image": image_of(replay.build) or None,
    }
    fields |= {"seed": setup.seed, "size": str(setup.size), "clock": setup.clock, "pace": setup.pace}
    fields["seeds_v8"] = setup.seeds_v8 or None
    fields["keeps_files"] = setup.keeps_files or None
    if isinstance(expects, Symptom):
        # The trace stays in the store: it names this machine's paths.
        fields["finding"] = {"signature": expects.signature} | {
            k: v for k, v in asdict(expects).items() if v and k != "trace"
        }
    elif expects:
        fields["goal"] = {name: value for name, value in expects._asdict().items() if value is not False}
    fields["origin"] = replay.origin and {
        name: value
        for name, value in replay.origin._asdict().items()
        if value != Origin._field_defaults[name]
    }
    fields["other_seeds"] = replay.other_seeds
    fields["callers"] = replay.callers or None
    if (replay.landmarks or replay.fixed) and isinstance(expects, Symptom):
        fields["status"] = "fixed" if replay.fixed else "open"
        fields["checked"] = replay.checked or None
    hashes, marks = iter(replay.hashes), iter(replay.landmarks)
    fields["first_saw"] = next(marks, None)
    fields["first_screen"] = next(hashes, None)
    steps = []
    actions = recorded(replay.actions, game.config.secrets)
    captions = iter(replay.captions if len(replay.captions) == len(actions) else ())
    for action, (chose, ran) in zip(actions, chain(replay.waymarks, repeat(Waymark())), strict=False):
        notes = {"chose": chose, "saw": next(marks, ""), "ran": " ".join(ran), "screen": next(hashes, "")}
        notes = next(captions, Caption())._asdict() | notes
        steps.append(action_to_data(action) | {name: note for name, note in notes.items() if note})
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


def _screens(packed: str, most: int) -> tuple[str, ...]:
    """They only explain a divergence, so a replay whose screens are damaged or too large still plays."""
    try:
        unpacker = zlib.decompressobj()
        data = unpacker.decompress(base64.b64decode(packed), _MOST_SCREEN_BYTES)
        found = islice(_JSON_STRING.finditer(data), most) if unpacker.eof else ()
        return tuple(json.loads(screen[0]) for screen in found)
    except (ValueError, zlib.error):
        return ()


def parse_replay(data: object, source: str) -> ReplayFile:
    refuse_newer_format(data, REPLAY_FORMAT, source)
    if not isinstance(data, dict) or "steps" not in data:
        raise InputError(
            f"{source} is not a replay: it has no steps.", "`playtroupe findings` lists the replays."
        )
    if isinstance(data["steps"], list) and len(data["steps"]) > MOST_STEPS:
        raise InputError(f"{source} has over {MOST_STEPS:,} steps.", "Check that it is the file you meant.")
    file = validated(_File, data, source)
    if (file.game is None) == (file.demo is None):
        raise InputError(
            f"{source} must name either a game or a demo.", "Restore the field, or record it again."
        )
    expects: Symptom | Goal | None = None
    if file.finding:
        expects = Symptom(**file.finding.model_dump())
    elif file.goal:
        expects = Goal(**dict(file.goal))
    hashes = (file.first_screen, *(step.screen for step in file.steps))
    marks = (file.first_saw, *(step.saw for step in file.steps))
    waymarks = tuple(Waymark(step.chose, tuple(step.ran.split())) for step in file.steps)
    captions = tuple(Caption(step.label, step.asked) for step in file.steps)
    replay = Replay(
        Setup(file.seed, file.size, file.clock, file.pace, file.seeds_v8, file.keeps_files),
        tuple(step.action for step in file.steps),
        expects,
        with_image(file.build, file.image),
        hashes if any(hashes) else (),
        _screens(file.screens, len(hashes)),
        tuple(Region(*region) for region in file.volatile),
        marks if any(marks) else (),
        file.status == "fixed",
        waymarks if any(map(any, waymarks)) else (),
        Origin(**dict(file.origin)) if file.origin else None,
        file.other_seeds and Rate(*file.other_seeds),
        file.callers,
        file.checked and file.status == "fixed",
        captions if any(map(any, captions)) else (),
    )
    return ReplayFile(replay, file.game, file.demo, file.project, file.config, file.secret_env)
