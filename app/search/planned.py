"""What a test plan gives the bots: features, words, lines to head for, and scripts to play."""

import ast
import re
from collections.abc import Callable, Generator, Iterator

from playtroupe.model.actions import Action
from playtroupe.model.code.source import Code, position
from playtroupe.model.plan import Part, Plan
from playtroupe.model.results.rule_checks import RuleChecks
from playtroupe.model.symptoms import Symptom
from playtroupe.oracles.plan.process import Moment
from playtroupe.oracles.plan.rules import count
from playtroupe.oracles.plan.scripts import Ending, follow
from playtroupe.perception.outline import Outline
from playtroupe.search import tuning
from playtroupe.search.bot import plain
from playtroupe.search.features import CELL, HIGHEST, RULE, SCRIPTED, Feature
from playtroupe.search.player import Move
from playtroupe.search.world import World

_TYPEABLE, _PHRASE = re.compile(r"\w[\w' -]{0,23}"), re.compile(r"(?<!\\)[A-Za-z]{2,}(?: [A-Za-z]+)+")
_COMMON, _MOST_LINES_OF_A_PHRASE, _RANKS_IN_A_UNIT = 200, 3, 1000


def _texts_in(source: str) -> list[str]:
    nodes = ast.walk(ast.parse(source))
    return [each.value for each in nodes if isinstance(each, ast.Constant) and isinstance(each.value, str)]


def words_in(plan: Plan | None) -> list[str]:
    texts = (text for part in (plan.parts.values() if plan else ()) for text in _texts_in(part.source))
    return list(dict.fromkeys(filter(_TYPEABLE.fullmatch, texts)))


def lines_named(plan: Plan | None, code: Code) -> frozenset[int]:
    """Those that its rules and goals cite, and those that print the words which they wait for."""
    parts = [*plan.of_kind("rule"), *plan.of_kind("goal")] if plan else []
    places: list[tuple[int, int]] = []
    for part in parts:
        for path, line in part.citations:
            places += ((n, line) for n, file in enumerate(code.files) if f"/{file.path}".endswith(f"/{path}"))
        patterns = (text for text in _texts_in(part.source) if text != part.doc)
        for phrase in (phrase for text in patterns for phrase in _PHRASE.findall(text)):
            found = [
                (number, file.text.count("\n", 0, match.start()) + 1)
                for number, file in enumerate(code.files)
                for match in re.finditer(phrase, file.text)
            ]
            if len(found) <= _MOST_LINES_OF_A_PHRASE:
                places += found
    outlines = {number: Outline(code.files[number]) for number, _ in places}
    return frozenset(position(number, outlines[number].at_or_before(line)) for number, line in places)


def relaunches(plan: Plan, script: Part) -> bool:
    """It may do so through a function of the plan's own."""
    in_parts = sum(part.source.count("relaunch") for part in plan.parts.values())
    return "relaunch" in script.source or plan.text.count("relaunch") > in_parts


class Planned:
    def __init__(self, world: World, plan_name: str, latest: Callable[[], Moment | None]) -> None:
        self._world, self._plan_name, self._latest = world, plan_name, latest
        self._common: set[int] = set()
        self._script: tuple[Part, Generator[Action, None, Ending]] | None = None
        self.checks = RuleChecks()
        self.symptoms: list[Symptom] = []
        """Of the script that has just ended."""

    @property
    def is_in_a_script(self) -> bool:
        return self._script is not None

    def features(self) -> Iterator[Feature]:
        """Each branch of a rule is one, so that play is drawn through them to the assertion."""
        if not (now := self._latest()):
            return
        for number in now.reply.reached:
            if number not in self._common:
                probe = now.process.probes[number]
                name = f"{probe.owner} {probe.check or probe.line}"
                if self._world.seen[f"{RULE} {name}"] > _COMMON:
                    self._common.add(number)
                yield Feature(RULE, name, tuning.MAJOR)
        for name in now.reply.goals:
            yield Feature(RULE, name, tuning.MAJOR)
        for name, value in now.reply.progress:
            if isinstance(value, str):
                yield Feature(CELL, f"{name} {value}", tuning.USUAL)
            else:
                yield Feature(HIGHEST, name, tuning.USUAL, round(value * _RANKS_IN_A_UNIT))
        if self._script and not self._script[0].anywhere:
            yield Feature(SCRIPTED, f"{self._script[0].name} {now.number}", tuning.SLIGHT)

    def play(self, script: Part) -> Iterator[Move]:
        if first := self._latest():
            self._script = script, follow(script.name, first, self._latest)
            self.checks.applied[script.name] += 1
            while action := self._advance():
                yield plain(action, f"follows the script {script.name}")

    def _advance(self) -> Action | None:
        assert self._script
        script, actions = self._script
        try:
            return next(actions)
        except StopIteration as end:
            self._script, (reply, self.symptoms) = None, end.value
        count(self.checks, reply, self._plan_name)
        if reply.stopped:
            self.checks.skipped[script.name] = f"at line {reply.stopped[0]}, {reply.stopped[1]}"
        elif reply.wants:
            self.checks.skipped.setdefault(script.name, "where the game failed, or when the time ran out")
        elif not (reply.failures or reply.faults):
            self.checks.finished[script.name] += 1
        return None

    def finish(self) -> list[Symptom]:
        """A script is still shown the step that ended the game."""
        if self._script and self._advance():
            self._script[1].close()
        symptoms, self.symptoms, self._script = self.symptoms, [], None
        return symptoms
