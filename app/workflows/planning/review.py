"""The bots' rounds with the plan, and the planner's verdicts on what they find."""

from collections import Counter
from collections.abc import Callable
from dataclasses import replace

from playtroupe.jobs.job import Job
from playtroupe.model.errors import Interrupted
from playtroupe.model.game import Game
from playtroupe.model.results.events import Listener
from playtroupe.model.results.findings import Finding, Result, Stop
from playtroupe.model.results.triage import Mark
from playtroupe.model.text import counted, last_lines
from playtroupe.personas.senses import untrusted
from playtroupe.project import triage
from playtroupe.project.options import Options
from playtroupe.project.plans import with_current_plan
from playtroupe.reports import coverage
from playtroupe.reports.steps import steps_line
from playtroupe.search.batches import Sighting
from playtroupe.workers import worker
from playtroupe.workers.pool import Pool
from playtroupe.workflows.planning.tools import Verdict
from playtroupe.workflows.trying_plans import result_line

BY_THE_PLANNER = "The planner"
_MOST_SHOWN, _MOST_OF_A_RULE, _MOST_OTHERS, _MOST_GUARDS = 12, 3, 6, 12
_STEPS_TOLD, _LINES_OF_A_STEP, _LONGEST_STEP, _LONGEST_STATE = 3, 16, 600, 900


class Review:
    def __init__(
        self, game: Game, options: Options, listener: Listener, should_stop: Callable[[], bool]
    ) -> None:
        self._game, self._listener, self._should_stop = game, listener, should_stop
        self._options = Options(
            seconds=options.seconds, seed=options.seed, workers=options.workers, changed=options.changed,
            proof_seconds=max(2 * options.seconds, 20), live=options.live, hub=False,
        )  # fmt: skip
        self.rounds = 0
        self.result: Result | None = None
        self.plan_text = ""
        """As the latest round had it."""
        self.unjudged: dict[str, Finding] = {}
        self.real: dict[str, str] = {}
        self.false: dict[str, str] = {}
        """Each is the rule's name, by the finding's id."""
        self._shown: set[str] = set()
        self.sightings: dict[str, Sighting] = {}
        """The failures that were seen as the plan was tried. The bots might not meet them again by themselves."""
        self.script_seconds = 0.0
        """What its scripts took then. A round lasts that much longer."""

    def play(self) -> Result:
        game = with_current_plan(self._game)
        self.rounds += 1
        options = replace(self._options, seconds=self._options.seconds + int(self.script_seconds))
        job = Job(game, options, self._listener, self._should_stop)
        job.sightings, self.sightings = list(self.sightings.values()), {}
        self.result = job.run()
        self.plan_text = game.plan_file.text if game.plan_file else ""
        if self.result.stop is Stop.CANCELLED:
            raise Interrupted
        return self.result

    def rewritten(self, rule: str) -> None:
        """If it fails in the same way again, that is news."""
        self.sightings = {key: each for key, each in self.sightings.items() if each.symptom.rule_name != rule}
        for finding in [each for each, name in self.false.items() if name == rule]:
            del self.false[finding]
            self._shown.discard(finding)
        for each in list(self.unjudged.values()):
            if each.symptom.rule_name == rule:
                del self.unjudged[each.id]
                self._shown.discard(each.id)

    def _is_news(self, finding: Finding) -> bool:
        was_judged = any(
            note.startswith(f"{BY_THE_PLANNER} blames the game") for note in finding.triage.notes
        )
        is_open = finding.triage.mark is Mark.OPEN and not was_judged
        return (
            bool(finding.symptom.rule_name)
            and finding.always_replays
            and is_open
            and finding.id not in self._shown
        )

    def _failure_lines(self, finding: Finding, pool: Pool) -> list[str]:
        symptom, replay = finding.symptom, finding.replay
        lines = [f"{finding.id} {symptom.title}", f"expected {symptom.expected}, but {symptom.observed}"]
        lines.append(f"{counted(len(replay.actions), 'step')}: {steps_line(replay)}")
        told = list(zip(("the start", *replay.actions), pool.call(worker.said, replay), strict=False))
        for action, (_, news) in told[-_STEPS_TOLD:]:
            lines.append(
                f"after {action}: {last_lines(news, _LINES_OF_A_STEP)[-_LONGEST_STEP:] or '(no new text)'}"
            )
        changes = [row for row in symptom.trace.rpartition("\n\n")[2].split("\n") if " went from " in row]
        return [*lines, "; ".join(changes)[:_LONGEST_STATE]]

    def _in_turn(self, result: Result) -> list[Finding]:
        """One failure of each rule comes before a second of any. An assertion that has shown a bug is left out."""
        blamed = {each.symptom.site for each in result.findings if each.id in self.real}
        of_a_rule, turns = Counter[str](), []
        for each in sorted(filter(self._is_news, result.findings), key=lambda each: len(each.replay.actions)):
            if each.symptom.site not in blamed and of_a_rule[each.symptom.rule_name] < _MOST_OF_A_RULE:
                turns.append((of_a_rule[each.symptom.rule_name], each))
                of_a_rule[each.symptom.rule_name] += 1
        return [finding for _, finding in sorted(turns, key=lambda each: each[0])]

    def news(self, result: Result) -> str:
        """What the planner is told of a round."""
        lines = [f"{counted(result.stats.actions, 'action')} were played.", *map(result_line, result.plan)]
        if result.obstacle:
            lines.append(f"Could not test: {result.obstacle.cause}.")
        others = [each.symptom for each in result.findings if each.stands and not each.symptom.rule_name]
        lines += [f"Found without the plan: {each.title} {each.site}" for each in others[:_MOST_OTHERS]]
        if seen := result.coverage:
            lines += [
                coverage.summary(seen),
                *coverage.changed_lines(seen),
                *coverage.unreached_lines(seen, _MOST_GUARDS),
            ]
        parts = [untrusted("round", "\n".join(lines))]
        with Pool(with_current_plan(self._game), self._should_stop) as pool:
            for each in self._in_turn(result)[: max(0, _MOST_SHOWN - len(self.unjudged))]:
                self._shown.add(each.id)
                self.unjudged[each.id] = each
                parts.append(untrusted("failure", "\n".join(self._failure_lines(each, pool))))
        return "\n".join(parts)

    def judge(self, verdict: Verdict) -> Finding | None:
        """A verdict is a note on the finding, and changes nothing about its proof."""
        if not (finding := self.unjudged.pop(verdict.finding, None)):
            return None
        (self.real if verdict.wrong == "game" else self.false)[finding.id] = finding.symptom.rule_name
        place = f", at {verdict.line}" if verdict.wrong == "game" and verdict.line else ""
        note = f"{BY_THE_PLANNER} blames the {verdict.wrong}{place}: {' '.join(verdict.reason.split())}"
        noted = triage.change(self._game, finding.id, triage.current(self._game, finding.id), note=note)
        return replace(finding, triage=noted)
