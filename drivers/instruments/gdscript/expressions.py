"""Turns an expression of a plan's `STATE` into one that `godot_addon/driver/names.gd` can run."""

import json
import re
from collections.abc import Collection, Mapping
from pathlib import PurePosixPath

from playtroupe.drivers.instruments.gdscript.tokens import COMMENT, STRING

_WITHHELD = frozenset(
    "OS FileAccess DirAccess ResourceLoader ResourceSaver ClassDB Expression GDScript Thread HTTPClient HTTPRequest"
    " StreamPeerTCP PacketPeerUDP TCPServer JavaScriptBridge load preload await breakpoint"
    " seed randomize randi randf randi_range randf_range randfn".split()
)
_DRAWING = frozenset({"pick_random", "shuffle"})
_CLASS_NAME = re.compile(r"^(?:@\w+(?:\(.*\))? +|extends +\S+ +)*class_name +(\w+)", re.MULTILINE)
_PARAMETERS = re.compile(r"\bfunc *\w*\(([^)]*)\)")
_PIECE = re.compile(
    rf"(?P<comment>{COMMENT})"
    rf"|\$(?P<path>{STRING}|[\w/%]+)"
    rf"|(?P<before>(?:^|[(\[,:=+*<>-]|\b(?:return|if|else|and|or|not|in)\b) *)(?P<unique>%[^\W\d][\w/]*)"
    rf"|[r&^]?(?:{STRING})"
    r"|\. *(?P<field>\w+)"
    r"|\b(?P<name>\w+)(?=(?P<call> *\()| *\. *(?P<member>\w+)|)"
)


class Withheld(ValueError):
    pass


class Translator:
    def __init__(self, scripts: Mapping[str, str], autoloads: Collection[str]) -> None:
        """`scripts` are the texts of the game's own, by their paths in the project."""
        self._autoloads = autoloads
        self._classes = {
            found[1]: f"res://{path}" for path, text in scripts.items() if (found := _CLASS_NAME.search(text))
        }
        self._stems: dict[str, list[str]] = {}
        for path in scripts:
            self._stems.setdefault(PurePosixPath(path).stem, []).append(f"res://{path}")

    def translated(self, expression: str) -> str:
        """Raises Withheld."""
        parameters = {
            name for each in _PARAMETERS.findall(expression) for name in re.findall(r"(?:^|,) *(\w+)", each)
        }
        return _PIECE.sub(lambda found: self._piece(found, parameters), expression).strip()

    def _piece(self, found: re.Match[str], parameters: set[str]) -> str:
        name, member = found["name"], found["member"] or ""
        if found["comment"]:
            return ""
        if path := found["path"]:
            return f"get_node({json.dumps(path.strip(chr(34) + chr(39)))})"
        if found["unique"]:
            return f"{found['before']}get_node({json.dumps(found['unique'])})"
        if found["field"] in _DRAWING:
            raise Withheld(f"{found['field']} is withheld, since it draws the game's random numbers")
        if not name or name in parameters or name in self._autoloads:
            return found[0]
        if name in self._classes:
            paths = [self._classes[name]] if member else []
        else:
            paths = [] if found["call"] else self._stems.get(name, [])
        if paths:
            return f"_named({json.dumps(name)}, {json.dumps(paths)}, {json.dumps(member)})"
        if name in _WITHHELD:
            raise Withheld(f"{name} is withheld, since STATE only reads")
        return name
