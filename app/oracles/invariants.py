"""The designer's own rules, over what the screen shows, what an adapter exposes, and the game's variables."""

import re
from collections.abc import Mapping

from playtroupe.model.actions import Text
from playtroupe.model.config import Invariant, Launch
from playtroupe.model.expressions import BEFORE, Value, expression
from playtroupe.model.patterns import last_match, matches
from playtroupe.model.symptoms import Kind, Symptom
from playtroupe.oracles.adapters import adapter_of
from playtroupe.oracles.masking import as_title
from playtroupe.oracles.oracle import Oracle, Step
from playtroupe.perception.view import View

# "Gold: 5" says how much there is, and wins over "gold 5". "5 gold" may be a price, and is not read.
_LABELLED = tuple(
    re.compile(rf"\b([A-Za-z]\w*){joint}\$?(-?\d+(?:,\d{{3}})*(?:\.\d+)?)\b") for joint in (" +", " *[:=] *")
)
BY_VARIABLES = "variables"


def _variable(name: str, variables: Mapping[str, Value]) -> Value | None:
    """A dotted name may leave out its owners, as `player.hp` does for `game.player.hp`, if only one fits."""
    for whole in (name, f"self.{name}"):
        if whole in variables:
            return variables[whole]
    fitting = [each for each in variables if each.endswith(f".{name}")] if "." in name else []
    return variables[fitting[0]] if len({variables[each] for each in fitting}) == 1 else None


def _typed_value(text: str) -> Value:
    for kind in (int, float):
        try:
            return kind(text.replace(",", ""))
        except ValueError:
            continue
    return text


class Invariants(Oracle):
    def __init__(self, launch: Launch) -> None:
        self._adapter, self._counters = adapter_of(launch), launch.counters
        self._rules = (*launch.invariants, *self._adapter.invariants)
        self._known: dict[str, Value] = {}
        self._shown_text = ""
        names = (name for rule in self._rules for name in expression(rule.check).names)
        self._names = {name.removeprefix(f"{BEFORE}.") for name in names}
        self._inside: dict[str, Value] = {}

    def _shown(self, text: str, screen: str) -> dict[str, Value]:
        values = {
            name.lower(): _typed_value(value)
            for pattern in _LABELLED
            for name, value in pattern.findall(text)
        }
        for name, pattern in self._counters.items():
            values.pop(name.lower(), None)
            if match := last_match(pattern, text):
                values[name.lower()] = _typed_value((match.groups() or (match[0],))[0] or "")
        return values | dict(self._adapter.state(screen))

    def examine(self, step: Step) -> list[Symptom]:
        """A rule is checked only on a step that shows all that it names: an old value may no longer hold."""
        if not self._rules:
            return []
        action, seen = step.action, step.seen
        view = View(seen, action)
        typed = action.text.strip() if isinstance(action, Text) else ""
        lines = [
            line.text for line in (*view.lines, *([view.prompt] if view.transcript and view.prompt else []))
        ]
        # A refusal that quotes "gold -1" back says nothing about the gold.
        text = "\n".join(
            line for line in lines if not (" " in typed and re.search(r"\d", typed) and typed in line)
        )
        shown = self._shown(text, seen.text) | dict(seen.state or {})
        old_lines = set(self._shown_text.split("\n"))
        said = (
            text if view.transcript else "\n".join(line for line in text.split("\n") if line not in old_lines)
        )
        values = shown | {f"{BEFORE}.{name}": value for name, value in self._known.items()}
        self._known |= shown
        # A name that the screen has ever shown means what it shows.
        hidden = self._names - self._known.keys() if seen.signals and not seen.over else ()
        was, variables = self._inside, seen.signals.variables if seen.signals else {}
        self._inside = {name: value for name in hidden if (value := _variable(name, variables)) is not None}
        values |= self._inside | {f"{BEFORE}.{name}": was[name] for name in was.keys() - self._known.keys()}
        self._shown_text = text
        return [broken for rule in self._rules if (broken := self._check(rule, step, said, values))][:1]

    def _check(self, rule: Invariant, step: Step, said: str, values: dict[str, Value]) -> Symptom | None:
        action = step.action
        if rule.after and not (
            action and matches(rule.after, action.text if isinstance(action, Text) else str(action))
        ):
            return None
        if rule.when:
            if not (match := last_match(rule.when, said)):
                return None
            values = values | {
                name.lower(): _typed_value(text) for name, text in match.groupdict().items() if text
            }
        check = expression(rule.check)
        if (holds := check.holds(values)) is not None:
            step.checked_rules.add(rule.title)
        if holds is not False:
            return None
        facts = ", ".join(f"{name} = {values[name]!r}" for name in check.names)
        read_inside = any(name.removeprefix(f"{BEFORE}.") in self._inside for name in check.names)
        title = as_title(f"Broken: {rule.title} ({facts})")
        return Symptom(Kind.INVARIANT, title, rule.title, rule.check, BY_VARIABLES * read_inside, facts)
