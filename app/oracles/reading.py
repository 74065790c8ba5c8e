"""A step as the logic oracles read it, and the suspicions that they raise."""

from playtroupe.model.actions import Action, Key, Text, Wait
from playtroupe.model.observation import Observation
from playtroupe.model.symptoms import SUSPECTED, Kind, Symptom
from playtroupe.oracles.masking import as_title
from playtroupe.perception.caching import once
from playtroupe.perception.choices import meaning_of
from playtroupe.perception.language import LOOKING
from playtroupe.perception.lines import Line
from playtroupe.perception.values import Values, shown, values_in, values_on
from playtroupe.perception.view import View, view_of


class Reading:
    def __init__(self, action: Action | None, seen: Observation, before: "Reading | None") -> None:
        self.action, self.seen, self.view = action, seen, view_of(seen, action)
        self.before: View = before.view if before else self.view
        self.values_before: Values = before.values if before else {}
        self.typed = action.text.strip() if isinstance(action, Text) else ""
        self.tested: set[str] = set()
        """The experiments that this step has completed, whatever they showed: each a kind, and what it was of."""

    @once
    def values(self) -> Values:
        same = self.action and not self.view.transcript and self.seen.text == self.before.seen.text
        if same:
            return self.values_before
        values = values_on(self.view)
        for name in self._quoted_in_refusals() if values and self.typed else ():
            values.pop(name, None)
        return values

    def _quoted_in_refusals(self) -> list[str]:
        """“Invalid bet: -5” repeats the answer, and is no count of the game's."""
        return [
            name
            for line in self.view.prose
            if self.typed in line.text and line.rejects
            for name, value in values_in(line.text)
            if shown(value) == self.typed
        ]

    @once
    def meaning(self) -> str:
        return meaning_of(self.action, self.before)

    @once
    def fresh(self) -> list[Line]:
        """The prose that the step brought up."""
        if self.view.transcript or not self.action:
            return self.view.prose
        known = {line.text for line in self.before.prose}
        return [line for line in self.view.prose if line.text not in known]

    @once
    def only_looks(self) -> bool:
        """It should have changed nothing."""
        reads_on = self.before.paging and not self.typed and isinstance(self.action, Key | Text)
        return reads_on or isinstance(self.action, Wait) or bool(LOOKING.fullmatch(self.meaning))


def suspicion(
    kind: Kind, name: str, site: str, title: str, expected: str, observed: str, test: str = ""
) -> Symptom:
    """One cause has one `name` and `site`. `test` is the entry in `tested` that shows it to be fixed."""
    return Symptom(
        kind,
        as_title(title),
        SUSPECTED + name,
        site,
        test or kind,
        expected=as_title(expected),
        observed=as_title(observed),
    )
