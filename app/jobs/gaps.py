"""What a job did not check, in words: not checked is never passed."""

from collections.abc import Iterator, Sequence

from playtroupe.jobs.coverage import CoverageTracker
from playtroupe.model.config import Config
from playtroupe.model.observation import Observation
from playtroupe.model.obstacle import Obstacle
from playtroupe.model.patterns import BACKSPACE
from playtroupe.model.results.coverage import Coverage
from playtroupe.model.results.explored import Explored
from playtroupe.model.results.findings import Experiment, Finding, Result, Stop
from playtroupe.model.results.triage import Mark
from playtroupe.model.results.yields import EXPERIMENT, Yield, Yields
from playtroupe.model.symptoms import Kind
from playtroupe.model.text import counted
from playtroupe.project.options import Options
from playtroupe.proving.prover import Prover
from playtroupe.search.headway import Headway

# A game whose code has mostly run in answer to input is small, and not stuck.
_PERCENT_OF_A_SMALL_GAME = 75
_MOST_PARTS_NAMED = 10
_LACKS = {
    Kind.SAVE_MISMATCH: "no way was found to save, load and see the player's standing",
    Kind.STALE_AFTER_RESTART: "no new game was begun after a gain",
    Kind.NEGATIVE_ACCEPTED: "no amount was asked for, and no money or supplies were shown",
    Kind.CONTRADICTION: "no confirmed value could be set against a status",
    Kind.UNWINNABLE: "no win was found among listed choices",
    Kind.LEAK: "play ended before its turn",
    Kind.LAYOUT: "play ended before its turn",
}


def obstacle_to(
    result: Result, headway: Headway, tracker: CoverageTracker, config: Config, first_screen: str
) -> Obstacle | None:
    """Why the job does not count as a test of the game."""
    if result.stop is Stop.FAILED or any(run.actions for run in result.personas):
        return None
    if result.stop is Stop.UNPLAYABLE:
        return Obstacle(
            "the program ends without taking input, or is allowed none",
            "Check the command's arguments, and `keys` and `never_press` in the config.",
            first_screen,
        )
    if not result.stats.actions:
        return Obstacle("no action was played", "Give it more --seconds or --actions.")
    if failure := headway.fails_at_once(config.normal_exit_codes or ()):
        return failure
    if tracker.percent_played >= _PERCENT_OF_A_SMALL_GAME or result.routes:
        return None
    return headway.obstacle()


def mistyped_patterns(config: Config) -> Iterator[str]:
    patterns = [*config.goals.values(), *config.counters.values(), *config.volatile]
    patterns += [rule.title or "" for rule in config.ignore]
    patterns += [each or "" for rule in config.invariants for each in (rule.when, rule.after)]
    for meant in (each.replace(BACKSPACE, r"\b") for each in patterns if BACKSPACE in each):
        yield (
            f'The pattern "{meant}" holds a backspace, which is what \\b means between double quotes. '
            f"It was read as the edge of a word. Write it with single quotes: '{meant}'."
        )


def unreplayed_failure(findings: Sequence[Finding]) -> Obstacle | None:
    """A failure that there was no time to prove is no bug yet, and no pass either."""
    if any(each.is_bug for each in findings):
        return None
    for each in findings:
        is_open = not (each.symptom.is_suspicion or each.known or each.triage.mark is Mark.INTENDED)
        if is_open and not (each.attempts or each.remark or each.replay.cheats):
            return Obstacle(
                "a failure was seen, and no time was left to replay it",
                f"Raise --proof-seconds, or prove it now: playtroupe verify {each.id}",
            )
    return None


def unproven_goals(config: Config, prover: Prover, seen: set[str]) -> Iterator[str]:
    for name in (name for name in config.goal_names if name not in prover.log.routes):
        if name in prover.routes.failed:
            yield f"Goal {name!r} was seen, but its route did not replay."
        elif name in seen:
            yield f"Goal {name!r} was seen, but no time was left to replay its route. Raise --proof-seconds."
        else:
            yield f"Goal {name!r} was never reached."


def unjudged_steps(unsettled_hangs: int) -> Iterator[str]:
    if unsettled_hangs:
        yield f"{counted(unsettled_hangs, 'slow step')}: no time was left to tell thinking from a hang."


def unreached_code(tracker: CoverageTracker, coverage: Coverage | None, options: Options) -> Iterator[str]:
    """These may go to a hub, so they quote none of the code."""
    if coverage is None:
        yield f"Which of the game's code ran: {tracker.why_unmeasured or 'it was not played'}."
        if options.changed is not None:
            yield f"The changes since {options.changed}: play could not be aimed at them."
        return
    if story := coverage.story:
        if not story.was_searched_whole:
            yield "Every way through the story: the search did not come to its end."
    elif left := coverage.total - coverage.covered:
        yield f"{left:,} of the game's {counted(coverage.total, 'line')} of code never ran."
    if missed := sum(not ran for *_, ran in coverage.changed):
        yield f"{missed:,} of the {counted(len(coverage.changed), 'line')} changed since {options.changed} never ran."
    parts = list(dict.fromkeys(map(str, tracker.left_out)))
    for part in parts[:_MOST_PARTS_NAMED]:
        yield f"Which of this file's code ran: {part}."
    if len(parts) > _MOST_PARTS_NAMED:
        yield f"Which code ran in {counted(len(parts) - _MOST_PARTS_NAMED, 'more file')} that could not be measured."
    if libraries := tracker.code.libraries:
        yield f"Which code ran in what was taken for libraries: {', '.join(libraries[:_MOST_PARTS_NAMED])}."


def unreached_scenes(explored: Explored | None) -> Iterator[str]:
    if explored and (left := len(explored.scenes_unreached)):
        yield f"{left:,} of the game's {counted(left + len(explored.scenes_reached), 'scene')} never came up."


def experiments(config: Config, yields: Yields, first_screen: Observation) -> tuple[Experiment, ...]:
    """Less those that cannot apply to this kind of game."""
    scene = first_screen.scene
    applies = {Kind.LEAK: bool(first_screen.counts), Kind.LAYOUT: bool(scene and not scene.is_opaque)}
    found = []
    for kind, lack in _LACKS.items():
        if runs := yields.get(f"{EXPERIMENT}{kind}", Yield()).uses:
            found.append(Experiment(kind, runs))
        elif applies.get(kind, True):
            found.append(
                Experiment(kind, 0, lack if kind in config.suspected_kinds else "it is switched off")
            )
    return tuple(found)
