"""`playtroupe bench`: plays a Playtestr suite with every strategy at equal action counts, twice."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from itertools import cycle, islice
from pathlib import Path

from playtroupe.drivers import open_driver
from playtroupe.drivers.contract import Driver
from playtroupe.evidence.calibration import calibrate
from playtroupe.evidence.session import Session
from playtroupe.model.actions import Action, Key
from playtroupe.model.config import Config
from playtroupe.model.errors import InputError
from playtroupe.model.formats.suite import Scenario, Suite, counters_of, tags_of
from playtroupe.model.game import Game, Setup
from playtroupe.model.observation import Observation
from playtroupe.model.schema import validated
from playtroupe.model.symptoms import Kind
from playtroupe.oracles.adapters import adapter_of
from playtroupe.project.files import read_json
from playtroupe.project.games import load_game
from playtroupe.project.options import STRATEGIES
from playtroupe.search.batches import Assignment, Batch
from playtroupe.search.player import Permissions
from playtroupe.search.runner import Runner

_PLAYTESTR_KINDS = {
    Kind.EXCEPTION: "crash",
    Kind.OUTPUT_FLOOD: "output-limit",
    Kind.HANG: "timeout",
    Kind.SOFTLOCK: "stall",
}
_PLAYTESTR_KEYS = {name: f"Arrow{name}" for name in ("Up", "Down", "Left", "Right")}
_BASELINE_KEYS = ("?", "h", "Enter", "Space", "Up", "Down", "Left", "Right", "r", "q")
_STALLED_STEPS = 20
_SECONDS_PER_TRIAL = 600


@dataclass(frozen=True, slots=True)
class Trial:
    seed: int
    strategy: str
    actions: int
    score: float = 0.0
    kinds: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class ScenarioResult:
    id: str
    kind: str
    passed: bool
    deterministic: bool
    cleanup_confirmed: bool
    trials: tuple[Trial, ...]

    def mean(self, strategy: str) -> float | None:
        scores = [trial.score for trial in self.trials if trial.strategy == strategy]
        return round(sum(scores) / len(scores), 3) if scores and self.kind == "discovery" else None


@dataclass
class _Evidence:
    config: Config
    tags: set[str] = field(default_factory=set)
    mechanics: set[str] = field(default_factory=set)
    milestones: set[str] = field(default_factory=set)
    last: str = ""

    def see(self, action: Action | None, seen: Observation) -> None:
        text = seen.text if seen.full_screen else f"{seen.output}\n{seen.text}"
        self.tags |= tags_of(text)
        self.mechanics |= {f"semantic:{tag}" for tag in self.tags} | {
            f"counter:{name}" for name in counters_of(text)
        }
        if isinstance(action, Key) and seen.text != self.last:
            self.mechanics.add(f"action:{_PLAYTESTR_KEYS.get(action.name, action.name)}")
        self.milestones.update(adapter_of(self.config).milestones(seen.text))
        self.last = seen.text


def _discover(driver: Driver, config: Config, scenario: Scenario, setup: Setup) -> Iterator[Trial]:
    budget = scenario.episodes * scenario.max_actions_per_episode
    for strategy in STRATEGIES:
        evidence = _Evidence(config)
        assignment = Assignment(0, 1, setup, strategy, episode_actions=scenario.max_actions_per_episode)
        runner = Runner(driver, config, assignment, evidence.see)
        try:
            spent = runner.run(Batch(_SECONDS_PER_TRIAL, budget, config.timeouts.hang)).actions
        finally:
            runner.close()
        expected = scenario.expectations
        yield Trial(
            setup.seed,
            strategy,
            spent,
            expected.score(evidence.mechanics, evidence.milestones, evidence.tags) if expected else 0,
        )


def _script(driver: Driver, config: Config, scenario: Scenario, setup: Setup) -> Iterator[Trial]:
    only = Permissions(config).only
    script = [action for step in scenario.actions or () for action in step.actions()]
    if scenario.actions is None:
        script = list(
            islice(
                cycle([*map(Key, _BASELINE_KEYS)] if only is None else only), scenario.max_actions_per_episode
            )
        )
    kinds, unchanged = set(), 0
    with Session(driver, config, setup) as session:
        while True:
            if symptom := session.symptom:
                kinds.add(_PLAYTESTR_KINDS.get(symptom.kind, symptom.kind.value))
                kinds.update(["crash"] if session.latest.exit and session.latest.exit.code != 0 else [])
            if session.latest.over or not (script or session.probe):
                break
            before = session.latest.text
            unchanged = unchanged + 1 if session.act(session.probe or script.pop(0)).text == before else 0
            kinds.update(["stall"] if unchanged >= _STALLED_STEPS else [])
        yield Trial(setup.seed, "script", len(session.actions), kinds=tuple(sorted(kinds)))


def _run_scenario(scenario: Scenario, game: Game) -> ScenarioResult:
    # Suites expect Playtestr's rule that a failing exit code is a crash.
    config = game.config.model_copy(
        update={"normal_exit_codes": game.config.normal_exit_codes or (0,), "vary_size": False}
    )
    play = _discover if scenario.kind == "discovery" else _script
    driver = open_driver(replace(game, config=config))
    try:
        setup = calibrate(driver, config, Setup(scenario.seeds[0], config.size)).setup
        passes = [
            tuple(
                trial
                for seed in scenario.seeds
                for trial in play(driver, config, scenario, replace(setup, seed=seed))
            )
            for _ in range(2)
        ]
    finally:
        clean = driver.close() == 0
    if scenario.kind == "discovery":
        passed = clean and all(
            trial.score >= scenario.minimum for trial in passes[0] if trial.strategy == "troupe"
        )
    else:
        found = all(set(scenario.expected_finding_kinds) <= set(trial.kinds) for trial in passes[0])
        passed = found and (clean or not scenario.require_cleanup)
    return ScenarioResult(scenario.id, scenario.kind, passed, passes[0] == passes[1], clean, passes[0])


def run_suite(
    path: Path, trusted: bool, on_result: Callable[[ScenarioResult], None]
) -> tuple[str, list[ScenarioResult]]:
    suite, folder = validated(Suite, read_json(path), str(path)), path.resolve().parent
    games = []
    for scenario in suite.scenarios:
        manifest = (folder / scenario.manifest).resolve()
        if not manifest.is_relative_to(folder):
            raise InputError(
                f"{path}: {scenario.id}: {scenario.manifest} is outside the suite's folder.",
                "Move it inside.",
            )
        games.append(load_game(manifest, trusted))
    results = []
    for scenario, game in zip(suite.scenarios, games, strict=True):
        results.append(_run_scenario(scenario, game))
        on_result(results[-1])
    return suite.id, results
