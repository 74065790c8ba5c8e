"""Before play: which clock this game can be trusted on, and whether it runs in real time."""

import re
import time
from dataclasses import dataclass, replace
from typing import NamedTuple

from playtroupe.drivers.contract import Driver, Patience, SeesInside
from playtroupe.evidence.failed_starts import not_the_games_fault
from playtroupe.evidence.session import Inside, Session
from playtroupe.model.actions import ENTER, Action, Key, Text, Use, Wait
from playtroupe.model.code.source import Code
from playtroupe.model.config import Config
from playtroupe.model.errors import LaunchError
from playtroupe.model.game import Clock, Pace, Setup
from playtroupe.model.observation import STALLED, Observation
from playtroupe.model.obstacle import Obstacle
from playtroupe.model.replay import Replay
from playtroupe.model.symptoms import Kind, Symptom
from playtroupe.oracles.judge import needs_instruments

_TRIAL_KEYS = (Key("Space"), ENTER, Key("y"), Key("1"), Key("Right"), ENTER)
_TRIAL_LINES = (Text("y"), Text("1"), Text("help"))
_BRIEF = Patience(step=1.0)
_BRIEF_CONTROL = Patience(step=0.7, startup=2.0)
_CONTROL_SECONDS, _FAIR_SECONDS = 0.7, 5.0
_OTHER_SEEDS = 2
_CHANGES_IN_A_ROW = 3


@dataclass(frozen=True, slots=True)
class Calibration:
    setup: Setup
    first_screen: Observation
    fallback: str = ""
    """Why a more controlled clock was not used."""
    repeats_exactly: bool = False
    failure: Replay | None = None
    """The game fails before it can be played."""
    fails_plainly: bool = False
    """It also does so without our instruments."""
    trial: "_Trial | None" = None
    obstacle: Obstacle | None = None
    """The game cannot be played here, through no bug of its own."""


class _Trial(NamedTuple):
    setup: Setup
    first: Observation
    screens: tuple[object, ...]
    symptom: Symptom | None
    actions: tuple[Action, ...]
    played: int
    """How many of our own inputs it took, probes apart."""
    gap: str | None
    last: Observation

    @property
    def responds(self) -> bool:
        return len(set(self.screens)) > 1

    @property
    def took_no_input(self) -> bool:
        return not self.played and self.last.over

    @property
    def unplayable(self) -> bool:
        """A game that reports an error at the start and carries on can still be played."""
        if self.played or self.symptom is None:
            return False
        return self.last.over or self.symptom.kind is Kind.STARTUP_FAILURE


def _next_input(config: Config, seen: Observation, index: int) -> Action | None:
    if index < len(config.opening):
        return config.opening[index]
    index -= len(config.opening)
    inputs: list[Action] = [key for key in _TRIAL_KEYS if key.name not in config.never_press]
    if config.keys is not None:
        inputs = [*(Key(name) for name in config.keys if name not in config.never_press), *config.inputs]
    elif seen.reads_lines:
        inputs = list(_TRIAL_LINES)
    elif seen.controls and (index % 2 or not seen.takes_keys):
        return Use(seen.controls[index // 2 % len(seen.controls)].name) if index < len(_TRIAL_KEYS) else None
    return inputs[index] if index < min(len(inputs), len(_TRIAL_KEYS)) else None


def _try(
    driver: Driver,
    config: Config,
    setup: Setup,
    patience: Patience,
    seconds: float = _FAIR_SECONDS,
    inside: Inside = Inside.NOTHING,
) -> _Trial:
    with Session(driver, config, setup, patience, inside, draws=False, pictures=False) as session:
        first, played, deadline = session.latest, 0, time.monotonic() + seconds
        screens, gap = [first.look], session.episode.clock_gap()
        while not (session.latest.over or (session.symptom and not session.symptom.is_suspicion)):
            action = session.probe
            if action is None:
                if time.monotonic() > deadline or not (action := _next_input(config, session.latest, played)):
                    break
                played += 1
            screens.append(session.act(action, draws=False).look)
        gap = gap or session.episode.clock_gap()
        actions = tuple(session.actions)
        return _Trial(setup, first, tuple(screens), session.symptom, actions, played, gap, session.latest)


def _words(seen: Observation) -> set[str]:
    return set(re.findall(r"[^\W\d]{3,}", seen.text))


def _look_alike(one: Observation, other: Observation) -> bool:
    ours, theirs = _words(one), _words(other)
    return 2 * len(ours & theirs) >= min(len(ours), len(theirs))


def _difference(trial: _Trial, control: _Trial) -> str | None:
    # Only our library sees a crash that the game catches. Without it, the game just ends in the same way.
    ends_alike = trial.last.exit and (trial.last.exit, trial.actions) == (control.last.exit, control.actions)
    if trial.symptom and not control.symptom and not ends_alike:
        return f"with our library it fails ({trial.symptom.title})"
    if trial.first.over and not control.first.over:
        return "with our library it ends at once"
    if control.responds and not control.symptom and not trial.responds:
        return "with our library it does not answer to input"
    return None


def _objection(driver: Driver, config: Config, setup: Setup, trial: _Trial, control: _Trial) -> str | None:
    """One seed may just be unlucky, so a difference counts only when other seeds show it too."""
    # A window is looked at after a set time, in which a slow machine gets less far on the real clock.
    unlike = not (trial.first.surface or _look_alike(trial.first, control.first))
    if not (difference := _difference(trial, control)) and not unlike:
        return None
    others = [
        _try(driver, config, replace(setup, seed=setup.seed + n + 1), _BRIEF) for n in range(_OTHER_SEEDS)
    ]
    if difference:
        return difference if all(_difference(other, control) for other in others) else None
    again = _try(driver, config, replace(setup, clock=Clock.REAL), _BRIEF_CONTROL, 0)
    steady = _words(again.first) == _words(control.first) and all(
        _words(o.first) == _words(trial.first) for o in others
    )
    return (
        "with our library it shows another first screen"
        if steady and control.first.activity not in STALLED
        else None
    )


def _runs_by_itself(driver: Driver, config: Config, setup: Setup) -> bool:
    pause = Wait(1000 if setup.clock is Clock.VIRTUAL else 200)
    with Session(driver, config, setup, _BRIEF, draws=False, pictures=False) as session:
        for index in range(len(config.opening) + len(_TRIAL_KEYS) + 1):
            if session.latest.activity in STALLED and not session.latest.over:
                # It never waits for a key. If it takes one all the same, it is polling.
                return not session.act(ENTER).over and session.latest.activity in STALLED
            changes = 0
            while changes < _CHANGES_IN_A_ROW and not (session.latest.over or session.latest.reads_lines):
                before = session.latest.look
                if session.act(pause, draws=False).look == before:
                    break
                changes += 1
            if changes == _CHANGES_IN_A_ROW:
                return True
            if session.latest.over or not (action := _next_input(config, session.latest, index)):
                break
            session.act(action, draws=False)
    return False


def _agree(one: _Trial, other: _Trial) -> bool:
    """A slow game's trial is cut short by real time, and so not always at the same step."""
    shared = min(len(one.screens), len(other.screens))
    is_cut = not (one.last.over or other.last.over or one.symptom or other.symptom)
    return one.screens[:shared] == other.screens[:shared] if is_cut else one.screens == other.screens


def _obstacle(config: Config, trial: _Trial) -> Obstacle | None:
    if trial.took_no_input:
        return not_the_games_fault(config, trial.last)
    # A page with nothing to press. One with buttons may work without what it missed, which play will show.
    first = trial.first
    if first.obstacle and not (trial.responds or first.controls):
        return first.obstacle._replace(screen=first.text)
    return None


def calibrate(driver: Driver, config: Config, setup: Setup) -> Calibration:
    clocks = driver.clocks()
    if config.clock != "auto":
        if Clock(config.clock) not in clocks:
            raise LaunchError(
                f"The {config.clock} clock is not available here.", 'Set clock = "auto" in the config.'
            )
        clocks = (Clock(config.clock),)
    setup = replace(setup, pace=Pace.TURNS if config.pace == "auto" else Pace(config.pace))
    fallback, control = "", None
    for clock in clocks:
        setup = replace(setup, clock=clock)
        trial = _try(
            driver, config, setup, _BRIEF, _CONTROL_SECONDS if clock is not Clock.VIRTUAL else _FAIR_SECONDS
        )
        if clock is clocks[-1]:
            break
        if not (objection := trial.gap):
            # A healthy start needs only a brief look at the plain game; a failed one needs a fair one.
            look = (_BRIEF, _FAIR_SECONDS) if trial.symptom else (_BRIEF_CONTROL, _CONTROL_SECONDS)
            control = control or _try(driver, config, replace(setup, clock=Clock.REAL), *look)
            if not (objection := _objection(driver, config, setup, trial, control)):
                break
        fallback = fallback or objection
    if obstacle := _obstacle(config, trial):
        return Calibration(setup, trial.first, fallback, obstacle=obstacle)
    if trial.unplayable and (control is None or control.unplayable or control.first.exit):
        failure = Replay(setup, trial.actions, trial.symptom)
        return Calibration(setup, trial.first, fallback, failure=failure, fails_plainly=control is not None)
    exact = clock is Clock.VIRTUAL and _agree(trial, _try(driver, config, setup, _BRIEF))
    if config.pace == "auto" and _runs_by_itself(driver, config, setup):
        setup = replace(setup, pace=Pace.REALTIME)
    return Calibration(setup, trial.first, fallback, exact, trial=trial)


def find_code(driver: Driver, config: Config, calibration: Calibration) -> Code:
    """The game's code, once a trial has shown that it plays the same with instruments as without."""
    if not isinstance(driver, SeesInside):
        return Code(missing=f"the {config.driver} driver cannot see inside a game")
    plain = calibration.trial
    if plain is None:
        return Code(missing="the game did not start")
    if not (code := driver.code(plain.setup)).can_be_seen:
        return code
    probed = _try(driver, config, plain.setup, Patience(), inside=Inside.SIGNALS)
    # An error's report may quote the line that raised it, with our probes in it.
    shared = min(len(plain.screens), len(probed.screens)) - bool(plain.symptom or probed.symptom)
    differs = calibration.repeats_exactly and plain.screens[:shared] != probed.screens[:shared]
    # What only instruments can see, such as a broken rule about a variable, is no difference in play.
    fails = probed.symptom and not plain.symptom and not needs_instruments(probed.symptom)
    if differs or fails or (probed.first.over and not plain.first.over):
        culprit = "our instruments or the plan's STATE" if config.state_expressions else "our instruments"
        return Code(missing=f"the game plays differently with {culprit} in it, so they were left out")
    # An engine may show a first screen with none of the game's own scripts.
    if code.probes and not (
        (signals := probed.first.signals) and (signals.hits or probed.first.surface or code.story)
    ):
        return Code(missing="our instruments did not attach. A static program, for one, cannot load them")
    return code
