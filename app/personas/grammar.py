"""Schemas that admit only valid moves. A local server holds its model to them, so even a small one can play."""

from collections.abc import Sequence
from typing import Any

from playtroupe.model.observation import Observation

_KEYS = ("Up", "Down", "Left", "Right", "Enter", "Space", "Escape", "Tab", "Backspace")
_WORDS = {"type": "string", "minLength": 1, "maxLength": 80}
_PRINTABLE = "[a-zA-Z0-9 .,?!'-]"


def _object(**fields: Any) -> dict[str, Any]:
    return {"type": "object", "properties": fields, "required": list(fields), "additionalProperties": False}


def _move(kind: str, pattern: str) -> dict[str, Any]:
    return _object(kind={"const": kind}, value={"type": "string", "pattern": f"^{pattern}$"})


def _moves(seen: Observation) -> Sequence[dict[str, Any]]:
    moves = [_move("line", f"{_PRINTABLE}{{0,40}}")] * (seen.takes_keys and not seen.surface)
    moves += [_move("key", f"({'|'.join(_KEYS)}|[a-zA-Z0-9?.,<>])")] * (
        seen.takes_keys and not seen.reads_lines
    )
    moves += [_move("click", "[0-9]{1,3},[0-9]{1,3}")] * seen.takes_clicks
    names = [control.name for control in seen.controls]
    moves += [_object(kind={"const": "use"}, value={"enum": names})] * bool(names)
    return [*moves, _move("wait", "[1-9][0-9]{1,3}")][: len(moves) + (not seen.reads_lines or not moves)]


def grammars(seen: Observation, most_actions: int) -> dict[str, dict[str, Any]]:
    """For this screen. Notes and reports keep their own tools."""
    actions = {"type": "array", "items": {"anyOf": _moves(seen)}, "minItems": 1, "maxItems": most_actions}
    return {"act": _object(commentary=_WORDS, actions=actions)}
