"""The failure that a replay expects: where its code is now, whether that ran, and whether it is only hidden."""

import builtins
import re

from playtroupe.evidence.code_index import CodeIndex, probes_hit
from playtroupe.model.code.signals import FailedFrame
from playtroupe.model.config import Config
from playtroupe.model.observation import Observation
from playtroupe.model.replay import Origin
from playtroupe.model.symptoms import Kind, Symptom
from playtroupe.model.text import last_lines
from playtroupe.oracles.masking import as_title
from playtroupe.oracles.statements import enclosing_line
from playtroupe.oracles.swallowed import OF_BAD_INPUT

_FAILS_ON_PURPOSE = re.compile(r"\s*(?:raise|throw|panic|unreachable|todo|unimplemented|abort)\b")
_RAISES = re.compile(r"\b(?:raise|throw)\b")
_TESTS = re.compile(r"[\s}]*(?:if|elif)\b")
_SHORTEST_MESSAGE = 12


class OldFailure:
    def __init__(self, symptom: Symptom, origin: Origin, index: CodeIndex, config: Config) -> None:
        self._symptom, self._index, self._config = symptom, index, config
        if symptom.kind is Kind.REPORTED:  # Its code printed a quote, and need not run in a game that holds.
            origin = Origin()
        # A file with no origin has the function's name at the end of its identity.
        named = symptom.identity.partition(" in ")[2].split()[1:] if symptom.is_in_code else []
        function = origin.function or "".join(named[-1:]).rpartition(".")[2].replace("<module>", symptom.file)
        statement = "" if symptom.rule_name else origin.statement or symptom.statement
        self._line = index.find(statement, function) if statement and index.code.probes else None
        if self._line is not None:
            self.spans = [index.span(self._line)]
        else:
            self.spans = index.spans_named(function) if function else []
        self.has_changed = bool(origin.body) and all(index.body(span) != origin.body for span in self.spans)
        """Its function is not as it was."""
        self.position = self._deciding_position()
        """What has to run for a fix to be shown. None if the statement is gone, or was never known."""

    def _deciding_position(self) -> int | None:
        """A `raise` or the logging of an error never runs in a game that holds, so there it is the test above it."""
        if self._line is None:
            return None
        lines, row = self._index.lines_around(self._line)
        above, logs = enclosing_line(lines, row), self._symptom.kind is Kind.LOGGED_ERROR
        if _FAILS_ON_PURPOSE.match(lines[row]) or (logs and _TESTS.match(lines[above])):
            return self._index.runnable(self._line - row + above)
        if _RAISES.search(lines[row]) or (logs and _TESTS.match(lines[row])):
            return None
        return self._index.runnable(self._line)

    @property
    def _is_its_own_error(self) -> bool:
        if self._line is None:
            return False
        lines, row = self._index.lines_around(self._line)
        return bool(_RAISES.search(lines[row]))

    @property
    def sees_errors(self) -> bool:
        """The instruments report each error that is raised, caught or not."""
        return bool(self._index.code.probes and self._index.code.counts_every_step)

    def ran(self, probes: frozenset[int] | set[int]) -> bool:
        return self.position is not None and self._index.ran(self.position, probes)

    def function_ran(self, seen: Observation) -> bool:
        ran = self._index.positions(probes_hit(seen))
        return any(span.holds(where) for span in self.spans for where in ran)

    def is_raised_in(self, seen: Observation) -> bool:
        return self.is_among(seen.signals.failures if seen.signals else ())

    def is_swallowed_in(self, seen: Observation) -> bool:
        """Catching everything is a fair answer to bad input. To a mistake in the code, it may only hide it."""
        error = self._symptom.identity.partition(" in ")[0]
        caught = any(error in each.trace for each in seen.signals.caught) if seen.signals else False
        return caught and self.is_raised_in(seen) and not OF_BAD_INPUT.fullmatch(error)

    def is_among(self, failures: tuple[FailedFrame, ...]) -> bool:
        raised = map(self._index.where, failures)
        return any(span.holds(where) for where in raised if where is not None for span in self.spans)

    def hidden(self, seen: Observation) -> str:
        """What to say if the game still fails here, and only catches the error. Handling it well is a fix."""
        if self._symptom.kind not in (Kind.EXCEPTION, Kind.CRASH):
            return ""
        error, _, message = self._symptom.title.removesuffix("…").partition(": ")
        said, raised = " ".join(seen.output.split()), self.is_raised_in(seen)
        code = seen.exit.code if seen.exit else None
        failing_exit = bool(code) and code not in (self._config.normal_exit_codes or ())
        # Only the message of a language's own error is known to be meant for no player.
        builtin = self.sees_errors or hasattr(builtins, error) or error.startswith(("java.", "System."))
        shown = (len(message) >= _SHORTEST_MESSAGE and message in said) or (
            error.isidentifier() and error in said
        )
        if self._is_its_own_error:
            hidden = raised and failing_exit
        elif self.sees_errors and self.spans:
            hidden = raised and (bool(seen.exit) or shown)
        else:
            hidden = failing_exit or (shown and (builtin or bool(seen.exit)))
        last = as_title(last_lines(seen.output, 1))
        ends = "catches the error and ends" if seen.exit else "catches the error and shows it"
        if not hidden:
            return ""
        return f"The game now {ends}: {last}" if seen.exit and last else f"The game now {ends}"
