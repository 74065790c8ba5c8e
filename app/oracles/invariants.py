"""The designer's own rules, over what the screen shows, what an adapter exposes, and the game's variables."""

import re

from playtroupe.model.actions import Text
from playtroupe.model.config import Invariant, Launch
from playtroupe.model.expressions import BEFORE, Value, expression
from playtroupe.model.patterns import last_match, matches
from playtroupe.model.symptoms import Kind, Symptom
from playtroupe.oracles.adapters import adapter_of
from playtroupe.oracles.masking import as_title
from playtroupe.oracles.names import Binding
from playtroupe.oracles.oracle import Oracle, Step
from playtroupe.oracles.ruling import HELD, Ruling, broken, not_checked
from playtroupe.perception.view import view_of

# "Gold: 5" says how much there is, and wins over "gold 5". "5 gold" may be a price, and is not read.
_NUMBER = r"[-−]?[$€£¥]?[-−]?\d+(?:,\d{3})*(?:\.\d+)?"
_LABELLED = tuple(re.compile(rf"\b([A-Za-z]\w*){joint}({_NUMBER})\b") for joint in (" +", " *[:=] *"))
_SIGNS = str.maketrans({"−": "-", **dict.fromkeys(",$€£¥")})
BY_VARIABLES = "variables"
_UNREAD = not_checked("Its values could not be read.")


def rules_of(launch: Launch) -> tuple[Invariant, ...]:
    return (*launch.invariants, *adapter_of(launch).invariants)


def plain_names(check: str) -> list[str]:
    """The names in a rule, each without any `before.`."""
    return list(dict.fromkeys(name.removeprefix(f"{BEFORE}.") for name in expression(check).names))


def _typed_value(text: str) -> Value:
    for kind in (int, float):
        try:
            return kind(text.translate(_SIGNS))
        except ValueError:
            continue
    return text


class Invariants(Oracle):
    def __init__(self, launch: Launch, rules: tuple[Invariant, ...] | None = None) -> None:
        self._adapter, self._counters = adapter_of(launch), launch.counters
        self._rules = rules_of(launch) if rules is None else rules
        self._known: dict[str, Value] = {}
        """The latest value that the screen has shown for each label."""
        self._shown_text = ""
        self._bindings = [
            Binding(name) for name in {n for rule in self._rules for n in plain_names(rule.check)}
        ]
        self._inside: dict[str, Value] = {}
        self._rulings: dict[str, Ruling] = {}
        self._examined = -1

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
        view = view_of(seen, action)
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
        was, self._inside = self._inside, self._variables(step)
        values |= self._inside | {f"{BEFORE}.{name}": was[name] for name in was.keys() - self._known.keys()}
        self._shown_text, self._examined = text, step.number
        rulings = [self._check(rule, step, said, values) for rule in self._rules]
        was_broken = {title for title, ruling in self._rulings.items() if ruling.symptom}
        self._rulings = {rule.title: ruling for rule, ruling in zip(self._rules, rulings, strict=True)}
        # One that stays broken is said once, so that play goes on to break the others.
        return [
            each.symptom for title, each in self._rulings.items() if each.symptom and title not in was_broken
        ]

    def _variables(self, step: Step) -> dict[str, Value]:
        """A name that the screen has ever shown means what it shows."""
        signals, found = step.seen.signals, dict[str, Value]()
        for binding in self._bindings if signals and not step.seen.over else ():
            if signals and binding.name not in self._known:
                if (value := binding.read(signals)) is not None:
                    found[binding.name] = value
                elif binding.ambiguity or binding.gap:
                    self._note_unread(binding, step)
        return found

    def _note_unread(self, binding: Binding, step: Step) -> None:
        notes = step.rule_checks.ambiguous if binding.ambiguity else step.rule_checks.skipped
        for rule in self._rules:
            if binding.name in plain_names(rule.check):
                notes[rule.title] = binding.ambiguity or binding.gap

    def _check(self, rule: Invariant, step: Step, said: str, values: dict[str, Value]) -> Ruling:
        """A rule that does not apply to a step cannot break there, but its values may be seen to fit."""
        action, match = step.action, last_match(rule.when, said) if rule.when else None
        applies = bool(match or not rule.when)
        if rule.after:
            typed = action.text if isinstance(action, Text) else str(action)
            applies = applies and bool(action) and matches(rule.after, typed)
        if match:
            groups = match.groupdict().items()
            values = values | {name.lower(): _typed_value(text) for name, text in groups if text}
        check = expression(rule.check)
        holds = check.holds(values)
        if applies and holds is not None:
            step.rule_checks.applied[rule.title] += 1
            if not holds:
                step.rule_checks.broke[rule.title] += 1
        if holds:
            ruling = HELD
        elif holds is None:
            ruling = _UNREAD
        elif not applies:
            ruling = not_checked("The rule's `when` or `after` no longer matches that step.")
        else:
            facts = ", ".join(f"{name} = {values[name]!r}" for name in check.names)
            trigger = BY_VARIABLES if self._inside.keys() & plain_names(rule.check) else ""
            title = as_title(f"Broken: {rule.title} ({facts})")
            ruling = broken(Symptom(Kind.INVARIANT, title, rule.title, rule.check, trigger, facts))
        return ruling._replace(values=values)

    def ruling_of(self, rule: Invariant, step: Step) -> Ruling:
        if self._examined != step.number:
            return not_checked("The game does not finish that step.")
        ruling, names = self._rulings[rule.title], plain_names(rule.check)
        latest = {**self._known, **ruling.values}
        if ruling.why == _UNREAD.why:
            unread = ", ".join(name for name in names if name not in ruling.values) or "its values"
            problem = step.rule_checks.ambiguous.get(
                rule.title, f"{unread} can no longer be read at that step"
            )
            ruling = not_checked(f"The rule was not checked: {problem}.")
        return ruling._replace(values={name: latest[name] for name in names if name in latest})

    def rule_on(self, expected: Symptom, step: Step) -> Ruling | None:
        if expected.kind is not Kind.INVARIANT:
            return None
        for rule in self._rules:
            if rule.title == expected.identity:
                return self.ruling_of(rule, step)
        return not_checked(
            f"The config no longer has the rule “{expected.identity}”. Give a rule that `name`, or delete this file."
        )
