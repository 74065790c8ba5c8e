"""Playtestr's manifests and replays, read into our own values."""

from typing import Annotated, Any, Literal

from pydantic import ConfigDict, Field
from pydantic.alias_generators import to_camel

from playtroupe.model.actions import Action, Key, Text, Wait
from playtroupe.model.config import Config, Variable
from playtroupe.model.keys import key_name
from playtroupe.model.schema import Pattern, Table, validated
from playtroupe.model.size import Size

_NAMED = ("ArrowUp", "ArrowDown", "ArrowLeft", "ArrowRight", "Enter", "Escape", "Tab", "Backspace", "Space")
# Shorter pauses were only Playtestr's way of letting the screen settle.
_LONGEST_SETTLING_MS = 100

Filled = Annotated[str, Field(min_length=1)]
Positive = Annotated[int, Field(gt=0)]
Milliseconds = Annotated[int, Field(ge=0, le=60_000)]


class _Strict(Table):
    model_config = ConfigDict(alias_generator=to_camel)


class _Lenient(_Strict):
    model_config = ConfigDict(extra="ignore")


class _Terminal(_Strict):
    cols: Positive = 80
    rows: Positive = 24


class _ReplayTerminal(_Terminal):
    model_config = ConfigDict(extra="ignore")


class _Observation(_Strict):
    volatile_patterns: tuple[Pattern, ...] = ()


class _Seed(_Strict):
    mode: Literal["argv", "env"]
    flag: str = "--seed"
    env_name: Variable = "PLAYTESTR_SEED"


class _Manifest(_Strict):
    schema_version: Literal[1]
    id: Filled
    command: Filled
    args: tuple[Filled, ...] = ()
    cwd: str = "."
    env: dict[Variable, str] = Field(default_factory=dict)
    inherit_env: tuple[Variable, ...] = ()
    terminal: _Terminal = _Terminal()
    observation: _Observation = _Observation()
    require_initial_output: bool = True
    startup_timeout_ms: Positive = 3000
    step_timeout_ms: Positive = 250
    exit_grace_ms: Positive = 2500
    episode_timeout_ms: Positive = 30_000
    max_output_bytes: Positive = 2_000_000
    max_artifact_bytes: Positive = 10_000_000
    seed: _Seed | None = None
    allowed_keys: tuple[Filled, ...] | None = None


class PlaytestrAction(_Lenient):
    key: Filled
    hold_ms: Milliseconds = 0
    wait_ms: Milliseconds = 0

    def actions(self) -> list[Action]:
        pause = self.hold_ms + self.wait_ms
        return [
            playtestr_key(self.key),
            *([Wait(pause - _LONGEST_SETTLING_MS)] if pause > _LONGEST_SETTLING_MS else []),
        ]


class PlaytestrReplay(_Lenient):
    version: Literal[1, 2]
    target_id: Filled
    command: Filled
    args: tuple[str, ...] = ()
    cwd: str | None = None
    seed: int | None = None
    terminal: _ReplayTerminal
    actions: tuple[PlaytestrAction, ...]

    @property
    def size(self) -> str:
        return str(Size(self.terminal.cols, self.terminal.rows))


def playtestr_key(key: str) -> Action:
    """What is not one of its nine names, it types."""
    if key in _NAMED or len(key) == 1:
        return Key(key_name(key))
    return Text(key[:-1]) if key[-1] in "\r\n" else Text(key, enter=False)


def manifest_config(data: object, source: str) -> Config:
    manifest = validated(_Manifest, data, source)
    fields: dict[str, Any] = {
        "name": manifest.id,
        "command": [manifest.command, *manifest.args],
        "cwd": manifest.cwd,
        "env": manifest.env,
        "inherit_env": manifest.inherit_env,
        "size": f"{manifest.terminal.cols}x{manifest.terminal.rows}",
        "volatile": manifest.observation.volatile_patterns,
        "require_output": manifest.require_initial_output,
        "timeouts": {"startup": min(3600, manifest.startup_timeout_ms / 1000)},
        "limits": {
            "output_mb": manifest.max_output_bytes / 2**20,
            "artifacts_mb": manifest.max_artifact_bytes / 2**20,
        },
    }
    if seed := manifest.seed:
        fields["seed"] = {"flag": seed.flag} if seed.mode == "argv" else {"variable": seed.env_name}
    if manifest.allowed_keys is not None:
        allowed = [playtestr_key(key) for key in manifest.allowed_keys]
        fields["keys"] = [action.name for action in allowed if isinstance(action, Key)]
        fields["inputs"] = [action for action in allowed if isinstance(action, Text)]
    return validated(Config, fields, source)
