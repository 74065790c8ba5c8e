"""An episode with its oracles, and a record of what was done to it."""

from collections.abc import Mapping
from dataclasses import replace
from enum import Enum
from types import TracebackType
from typing import Self, cast

from playtroupe.drivers.contract import (
    FULL_PATIENCE,
    Bursts,
    Cheats,
    Driver,
    Episode,
    Glance,
    Patience,
    Relaunches,
    Rewinds,
    SeesInside,
    SkipsDrawing,
    StartsUndrawn,
)
from playtroupe.evidence.screening import screen_error, screened
from playtroupe.model.actions import (
    Action,
    Cheat,
    Drag,
    Hold,
    Relaunch,
    Reload,
    Use,
    Wait,
    is_gesture,
    repeated,
    times_of,
)
from playtroupe.model.cloning import cloned
from playtroupe.model.config import Launch
from playtroupe.model.controls import find_control
from playtroupe.model.errors import PlaytroupeError, TrustRequired
from playtroupe.model.game import Setup
from playtroupe.model.observation import Activity, Observation
from playtroupe.model.replay import Goal
from playtroupe.model.results.rule_checks import RuleChecks
from playtroupe.model.secret_names import for_the_game, names_in, record
from playtroupe.model.secrets import remember
from playtroupe.model.symptoms import Kind, Symptom
from playtroupe.oracles.judge import Judge
from playtroupe.oracles.plan.process import Moment
from playtroupe.oracles.reading import Reading
from playtroupe.oracles.ruling import Ruling


class Inside(Enum):
    """How much of the game's inside an episode shows, where its driver can show any."""

    NOTHING, SIGNALS, FAILURES = range(3)


def _started(driver: Driver, setup: Setup, patience: Patience, inside: Inside, rewindable: bool) -> Episode:
    if rewindable and isinstance(driver, Rewinds) and driver.can_rewind(setup):
        explain = None if inside is Inside.NOTHING else inside is Inside.FAILURES
        return driver.start_for_snapshots(setup, patience, explain)
    if inside is not Inside.NOTHING and isinstance(driver, SeesInside):
        return driver.start_with_instruments(setup, patience, inside is Inside.FAILURES)
    return driver.start(setup, patience)


class Session:
    def __init__(
        self,
        driver: Driver,
        launch: Launch,
        setup: Setup,
        patience: Patience = FULL_PATIENCE,
        inside: Inside = Inside.NOTHING,
        rewindable: bool = False,
        episode: Episode | None = None,
        draws: bool = True,
        watching: frozenset[Kind] = frozenset(),
        pictures: bool = True,
        rehearses: bool = False,
    ) -> None:
        """`episode` is one that has just been started with `setup`. `draws` is as for `act`.

        `watching` are the kinds whose logic oracles run. Without `pictures`, a screenshot may be blank.
        One that `rehearses` must verify nothing.
        """
        self.setup, self._driver = setup, driver
        if isinstance(driver, StartsUndrawn):
            driver.draws, driver.pictures, driver.rehearses = draws, pictures, rehearses
        try:
            self.episode = episode or _started(driver, setup, patience, inside, rewindable)
        except PlaytroupeError as error:
            screen_error(error, launch.secrets)
            raise
        self._skips_drawing = hasattr(self.episode, "draws")
        self.can_burst = hasattr(self.episode, "glance") and not (launch.secrets or setup.keeps_files)
        """Whether `glance` may be called. What it returns has not been screened for secrets."""
        self.actions: list[Action] = []
        self.has_cheated = False
        # Only an episode that keeps its files can load a save.
        self._judge = Judge(launch, watching if setup.keeps_files else watching - {Kind.SAVE_MISMATCH})
        self._launch, self._secrets = launch, launch.secrets
        remember(self._secrets)
        self._see(self.episode.observe())
        self.symptom = self._judge.examine(None, self.latest)
        """What the latest step showed."""

    def moved_to(self, episode: Episode) -> "Session":
        """The same history, with oracles of its own, for an episode that stands where this one does."""
        session = cloned(self)
        session.episode, session._judge = episode, self._judge.clone()
        return session

    def _see(self, seen: Observation) -> None:
        self._unscreened = seen
        self.latest = screened(seen, self._secrets) if self._secrets else seen

    def screenshot(self) -> bytes | None:
        """A PNG of the latest step, unless a secret is among its words."""
        shown, real = self.latest, self._unscreened
        if (shown.text, shown.controls, shown.scene) != (real.text, real.controls, real.scene):
            return None
        return self.episode.screenshot()

    @property
    def symptoms(self) -> list[Symptom]:
        """All that the latest step showed."""
        return self._judge.symptoms

    @property
    def suspicions(self) -> list[Symptom]:
        return self._judge.suspicions

    @property
    def reading(self) -> Reading:
        """Of the latest step, if any kind is watched for."""
        return self._judge.step.reading

    def takes(self, action: Action) -> bool:
        """A game that has ended well can still be started again."""
        ended_well = self.latest.exit and not self.symptom
        return not self.latest.over or bool(ended_well and isinstance(action, Relaunch) and self.can_relaunch)

    @property
    def can_relaunch(self) -> bool:
        return self.setup.keeps_files and isinstance(self._driver, Relaunches) and self._driver.can_relaunch()

    def rule_on(self, expected: Symptom, same_build: bool) -> Ruling:
        return self._judge.rule_on(expected, same_build)

    @property
    def probe(self) -> Action | None:
        """The action that an oracle needs next."""
        return self._judge.probe

    def take_rule_checks(self) -> RuleChecks:
        """Those since the last call."""
        step = self._judge.step
        checks, step.rule_checks = step.rule_checks, RuleChecks()
        return checks

    @property
    def moment(self) -> Moment | None:
        """The latest step as the plan saw it. A step that failed or stalled has none."""
        moment = self._judge.moment
        return moment if moment and moment.reading.seen is self.latest else None

    def meets(self, goal: Goal) -> bool:
        if goal.in_plan:
            return bool(self.moment and goal.name in self.moment.reply.goals)
        return self.latest.shows(goal.pattern)

    def goals_met(self, patterns: Mapping[str, str]) -> list[Goal]:
        """Of those, and of the plan's."""
        planned = [Goal(name, in_plan=True) for name in self.moment.reply.goals] if self.moment else []
        return [Goal(*goal) for goal in patterns.items() if self.latest.shows(goal[1])] + planned

    def act(self, action: Action, draws: bool = True) -> Observation:
        """Without `draws`, no screenshot will be taken of the step."""
        if self._skips_drawing:
            cast(SkipsDrawing, self.episode).draws = draws
        record(self.actions, action, self._secrets)
        action = self.actions[-1]
        try:
            if isinstance(action, Relaunch) and self.can_relaunch:
                self.episode.close()
                self.episode = cast(Relaunches, self._driver).relaunch(action.cut)
                self._see(self.episode.observe())
            else:
                self._see(self._play(self._with_secrets(self._as_taken(action))))
        except PlaytroupeError as error:
            screen_error(error, self._secrets)
            raise
        self.symptom = self._judge.examine(action, self.latest)
        return self.latest

    def _play(self, action: Action) -> Observation:
        episode = self.episode
        if isinstance(action, Cheat):
            self.has_cheated = True
            if isinstance(episode, Cheats):
                return episode.cheat(action)
            return replace(episode.observe(), printed="", errors=(), notes=("This game takes no cheats.",))
        if (times := times_of(action)) == 1 or hasattr(episode, "repeats"):
            return episode.act(action)
        printed = ""
        for _ in range(times):
            printed += (seen := episode.act(repeated(action, 1))).printed
            if seen.activity is not Activity.READY or seen.errors:
                break
        return replace(seen, printed=printed)

    def glance(self, action: Action) -> Glance:
        """One step of a burst. The oracles see it only if the game does not come to rest, and miss the others."""
        if isinstance(action, Cheat) or times_of(action) > 1:
            return Glance(b"", self.act(action, draws=False).activity is Activity.READY)
        self.actions.append(action)
        self._judge.note_unseen(action)
        glance, self.symptom = cast(Bursts, self.episode).glance(self._as_taken(action)), None
        if not glance.is_ready or self.latest.activity is not Activity.READY:
            self._see(self.episode.observe())
            self.symptom = self._judge.examine(action, self.latest)
        return glance

    def hits(self) -> tuple[int, ...]:
        """Those of a burst so far."""
        return cast(Bursts, self.episode).hits()

    def _with_secrets(self, action: Action) -> Action:
        """The action as the game gets it: with the secrets that it names, and its control's real name."""
        if not self._secrets:
            return action
        if isinstance(action, Use) and (control := find_control(self.latest.controls, action.control)):
            real = self._unscreened.controls[self.latest.controls.index(control)]
            return replace(action, control=real.name)
        launch = self._launch
        own = names_in([action]) & self._secrets.by_name.keys() - launch.env.keys()
        if own and launch.reaches_the_network and not launch.trusted:
            raise TrustRequired(
                f"A step types your variable {min(own)} into a game that reaches the network.",
                "If you trust its config and its steps, pass --trust.",
            )
        return for_the_game(action, self._secrets)

    def _as_taken(self, action: Action) -> Action:
        """A driver that knows no gestures is never sent one."""
        if isinstance(action, Relaunch):
            return Reload() if self.latest.reloads else Wait(0)
        if self.latest.scene or not is_gesture(action):
            return action
        if isinstance(action, Drag):
            return replace(action, hold_ms=0)
        return Wait(action.ms if isinstance(action, Hold) else 0)

    def close(self) -> None:
        self.episode.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type | None, error: BaseException | None, trace: TracebackType | None) -> None:
        self.close()
