"""The driver's side of a plan's `STATE`.

GDScript cannot catch an error: the engine prints it, and goes on with a null. So the addon prints a mark before
each expression and one after the last. What lies between them is not the game's, and voids that expression's value.
"""

import re
from collections.abc import Mapping
from typing import Any

from playtroupe.drivers.godot.project import Project
from playtroupe.drivers.instruments.gdscript.expressions import Translator, Withheld
from playtroupe.drivers.instruments.state import row_of

_MARK = "playtroupe-state"
_SECTION = re.compile(rf"{_MARK} \d+\n.*?{_MARK} end\n", re.DOTALL)
_PART = re.compile(rf"{_MARK} (\d+)\n(.*?)(?={_MARK} )", re.DOTALL)
_ERROR = re.compile(r"^(?:USER )?(?:SCRIPT )?ERROR: (.*)", re.MULTILINE)


def _with_floats(value: Any) -> Any:
    """The engine's JSON has no infinity and no NaN."""
    match value:
        case {"$float": "inf" | "-inf" | "nan" as text}:
            return float(text)
        case dict():
            return {name: _with_floats(each) for name, each in value.items()}
        case list():
            return [_with_floats(each) for each in value]
    return value


class State:
    def __init__(self, expressions: Mapping[str, str], project: Project) -> None:
        scripts = {
            name: text
            for name, text in project.texts.items()
            if name.endswith(".gd") and project.is_own(name)
        }
        words = re.findall(r"\w+", " ".join(expressions.values()))
        translator = Translator(scripts, {word for word in words if project.settings.get("autoload", word)})
        self.sources: dict[str, str] = {}
        self._refusals: dict[str, str] = {}
        self._parse_errors: dict[int, str] = {}
        """The engine prints each only once in its life."""
        for name, expression in expressions.items():
            try:
                self.sources[name] = translator.translated(expression)
            except Withheld as refusal:
                self._refusals[name] = str(refusal)

    def sifted(self, results: list[list[Any]], said: str) -> tuple[str, str]:
        """The row, and what is left of the engine's stderr. Each result holds its value, or nothing."""
        sections = _SECTION.findall(said)
        printed = {int(number): text for number, text in _PART.findall(sections[-1])} if sections else {}
        values, problems = {}, dict(self._refusals)
        for number, (name, result) in enumerate(zip(self.sources, results, strict=False)):
            error = _ERROR.search(printed.get(number, ""))
            if not result:
                if error:
                    self._parse_errors[number] = error[1]
                problems[name] = self._parse_errors.get(number, "it is not a GDScript expression")
            elif error:
                problems[name] = error[1]
            elif number not in printed:
                problems[name] = "the engine's errors could not be heard, so the value may be wrong"
            else:
                values[name] = _with_floats(result[0])
        return row_of(values, problems), _SECTION.sub("", said)
