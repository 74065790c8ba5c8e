"""Plays a replay in a fresh process, with no player in the loop."""

import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

from playtroupe.drivers.contract import FULL_PATIENCE, Driver, Patience, Renders
from playtroupe.evidence import spots
from playtroupe.evidence.checkpoints import Checkpoints
from playtroupe.evidence.replies import Reply, replies_in
from playtroupe.evidence.session import Inside, Session
from playtroupe.model.actions import Action, Wait
from playtroupe.model.code.signals import COUNT_BITS, FailedFrame
from playtroupe.model.config import Launch
from playtroupe.model.observation import Observation
from playtroupe.model.replay import Caption, Goal, Replay
from playtroupe.model.symptoms import Kind, Symptom
from playtroupe.oracles.judge import needs_instruments
from playtroupe.oracles.logic.dead_ends import Outlook, WinSearch, winning_actions
from playtroupe.oracles.plan.failures import Trigger
from playtroupe.oracles.ruling import HELD, Ruling
from playtroupe.oracles.softlock import MOST_PROBES
from playtroupe.perception.buttons import kinds_of_button
from playtroupe.perception.captions import caption_of
from playtroupe.perception.view import View


class Frame(NamedTuple):
    text: str
    styled: str
    screenshot: bytes | None = None
    caption: Caption = Caption()
    """Of the step that led to it."""


@dataclass(frozen=True, slots=True)
class Trial:
    """One request to replay. It can be sent to another process."""

    replay: Replay
    patience: Patience = FULL_PATIENCE
    frames: bool = False
    paced: bool = False
    """Lets each step take its time, as it does on our clock."""
    screenshot: bool = False
    """Of the last screen."""
    pictured_steps: int = 0
    """Of this many frames at the end, with `frames`."""
    inside: Inside = Inside.NOTHING
    reaches: frozenset[int] = frozenset()
    """Probes. If there are any, it has reproduced once one of them runs."""
    rewinds: bool = False
    """It may start from a snapshot of an earlier one. Such a trial verifies nothing, and has no frames."""
    rendered: bool = False
    """For pictures of a game that is played headless. Such a trial verifies nothing."""
    replies: bool = False
    """Notes what each step said."""
    bursts: bool = False
    """It may look only at the last step, and at any after which the game stalls or ends. It verifies nothing."""

    def draws(self, actions_left: int) -> bool:
        return max(0, actions_left) < max(self.pictured_steps, self.screenshot)


class Mark(NamedTuple):
    """Two hashes of a screen."""

    look: int
    buttons: int
    """Of the kinds of button on it. A menu has the same whatever its clock and its tooltips say."""


@dataclass(frozen=True, slots=True)
class Outcome:
    reproduced: bool
    actions: tuple[Action, ...]
    """What was played: no more than it took, and with any probes."""
    screen: str
    symptom: Symptom | None
    """The expected one, else the last other one."""
    build: str
    marks: tuple[Mark, ...]
    """Equal marks mean equal screens, within this outcome. A burst leaves none."""
    frames: tuple[Frame, ...] = ()
    slowest_step: float = 0.0
    screenshot: bytes | None = None
    symptom_step: int = 0
    failures: tuple[FailedFrame, ...] = ()
    """Where the last step raised errors, if the trial asked."""
    rulings: tuple[Ruling, ...] = ()
    """On the expected symptom, for each step that was played."""
    replies: tuple[Reply, ...] = ()
    """One for each action, if the trial asked."""
    ended: bool = False
    """The game was over after the last step."""
    was_reported: bool = False
    """The game's engine reported an error at that step."""


Replayer = Callable[[Trial], Outcome]
StepWatcher = Callable[[Action | None, Observation], None]


class Trail(NamedTuple):
    """The way to a checkpoint."""

    marks: tuple[Mark, ...]
    has_gaps: bool
    """The oracles missed some of its steps, so only another burst may go on from it."""


Marks = Checkpoints[Trail]
# A snapshot takes a few milliseconds, and those of a large game should still be a small part of the play.
_SECONDS_BETWEEN_CHECKPOINTS, _PLAY_PER_CHECKPOINT = 0.015, 5


def _script(replay: Replay, session: Session, resumed: bool) -> Iterator[Action | None]:
    if not resumed:
        yield None
    yield from replay.actions[len(session.actions) :]
    for _ in range(MOST_PROBES):
        if session.probe:
            yield session.probe


def _outlook(session: Session, expects: Symptom, any_reply: bool) -> Outlook:
    """While shrinking, the last step has to get the same reply, or it would be blamed for another one's harm."""
    view = View(session.latest, session.actions[-1] if session.actions else None)
    search = WinSearch(winning_actions(expects), view, lambda: session.latest)
    if not session.latest.over and (any_reply or any(line.template == expects.site for line in view.prose)):
        for action in search.actions():
            session.act(action, draws=False)
    return search.outlook


def _inside(trial: Trial, launch: Launch) -> Inside:
    """A rule about variables cannot be judged without reading them. Nothing else is proven with instruments."""
    expects = trial.replay.expects
    if expects and Kind.RULE in expects.experiment:
        is_needed = bool(launch.state_expressions)
    else:
        is_needed = bool(trial.reaches) or (isinstance(expects, Symptom) and needs_instruments(expects))
    if trial.inside is not Inside.NOTHING or not (is_needed or trial.replay.cheats):
        return trial.inside
    # A report's rule is not in the config, so only a replay that explains reads all that it may name.
    return Inside.FAILURES if getattr(expects, "kind", None) is Kind.REPORTED else Inside.SIGNALS


def _usable(checkpoints: Marks, trial: Trial, inside: Inside) -> Marks | None:
    """None where an oracle has to have seen every step with this very symptom in mind."""
    expects = trial.replay.expects
    if not (trial.rewinds and trial.replay.actions):
        return None
    if expects and Kind.RULE in expects.experiment:
        is_of_a_script = isinstance(expects, Symptom) and Trigger.of(expects).steps
        return None if is_of_a_script else checkpoints.for_the_plan(inside)
    has_conditions = (
        isinstance(expects, Symptom) and expects.kind is Kind.REPORTED and expects.trigger not in ("", "{}")
    )
    if has_conditions or (expects and expects.experiment):
        return None
    return checkpoints if inside is Inside.NOTHING else None


def play(
    driver: Driver,
    launch: Launch,
    trial: Trial,
    watcher: StepWatcher | None = None,
    checkpoints: Marks | None = None,
) -> Outcome:
    replay, build = trial.replay, driver.build()
    expects, same_build = replay.expects, replay.build in ("", build)
    marks: list[Mark] = []
    frames: list[Frame] = []
    slowest = 0.0
    rulings: list[Ruling] = []
    observed: list[tuple[Action | None, Observation]] = []
    reproduced, symptom, symptom_step = False, None, 0
    inside, watching = _inside(trial, launch), expects.experiment if expects else frozenset()
    checkpoints = _usable(checkpoints, trial, inside) if checkpoints else None
    if checkpoints:  # The last action is always played, since it is the one that is judged.
        session, earlier = checkpoints.start(
            replay.setup, replay.actions[:-1], trial.patience, lambda way: trial.bursts or not way.has_gaps
        )
    else:
        episode = None
        if trial.rendered and isinstance(driver, Renders) and driver.can_render:
            episode = driver.start_rendered(replay.setup)
        draws = trial.draws(len(replay.actions))
        session = Session(
            driver,
            launch,
            replay.setup,
            trial.patience,
            inside,
            episode=episode,
            draws=draws,
            watching=watching,
        )
        earlier = None
    marks += earlier.marks if earlier else ()
    has_gaps, keep_at = bool(earlier and earlier.has_gaps), time.monotonic() + _SECONDS_BETWEEN_CHECKPOINTS
    with session:
        for action in _script(replay, session, earlier is not None):
            if action and not session.takes(action):
                break
            before, left = session.latest, len(replay.actions) - len(session.actions) - 1
            # Only a step that has been seen can be kept.
            keeps = checkpoints and (not action or time.monotonic() > keep_at)
            if action and trial.bursts and session.can_burst and left > 0 and not keeps:
                if session.glance(action).is_ready and not session.symptom:
                    has_gaps = True
                    continue
            elif action:
                session.act(action, trial.draws(left))
            seen = session.latest
            spare_ms = launch.step_ms - int(seen.seconds * 1000)
            if trial.paced and spare_ms > 0 and not (seen.over or session.symptom or session.probe):
                seen = session.act(Wait(spare_ms))
            marks.append(Mark(hash((seen.look, seen.cursor)), hash(kinds_of_button(seen.controls))))
            if trial.frames:
                pictured = trial.pictured_steps > max(0, len(replay.actions) - len(session.actions))
                picture = session.screenshot() if pictured else None
                if frames and (earlier_picture := frames[-1].screenshot):
                    aimed = spots.with_marks(earlier_picture, before, spots.aimed_at(action, before))
                    frames[-1] = frames[-1]._replace(screenshot=aimed)
                caption = caption_of(action, before) if action else Caption()
                frames.append(Frame(seen.text, seen.styled, picture, caption))
            if action and not seen.input_unread:
                slowest = max(slowest, seen.seconds)
            if trial.replies:
                observed.append((action, seen))
            if watcher:
                watcher(action, seen)
            if session.symptom:
                symptom, symptom_step = session.symptom, len(session.actions)
            if trial.reaches:
                hits = seen.signals.hits if seen.signals else ()
                reproduced = any(hit >> COUNT_BITS in trial.reaches for hit in hits)
            elif isinstance(expects, Goal):
                due = not expects.at_end or len(session.actions) == len(replay.actions)
                reproduced = due and session.meets(expects)
            elif expects:
                rulings.append(session.rule_on(expects, same_build))
                if again := rulings[-1].shows_again(expects):
                    reproduced, symptom = True, again
            if reproduced:
                break
            if checkpoints and keeps and len(session.actions) < len(replay.actions):
                began = time.monotonic()
                checkpoints.keep(session, partial(Trail, tuple(marks), has_gaps))
                took = time.monotonic() - began
                keep_at = began + took + max(_SECONDS_BETWEEN_CHECKPOINTS, _PLAY_PER_CHECKPOINT * took)
        if expects is None and not trial.reaches:
            reproduced = len(session.actions) >= len(replay.actions)
        played, screen = tuple(session.actions), session.latest.text
        picture = session.screenshot() if trial.screenshot else None
        if reproduced and symptom and session.latest.surface:
            trouble = spots.trouble_in(session.latest, symptom, played)
            picture = spots.with_marks(picture, session.latest, trouble)
            if frames:
                last = spots.with_marks(frames[-1].screenshot, session.latest, trouble)
                frames[-1] = frames[-1]._replace(screenshot=last)
        if trial.screenshot and not picture and len(frames) > 1:
            picture = frames[-2].screenshot  # A window that has crashed shows nothing any more.
        if isinstance(expects, Symptom) and expects.kind is Kind.UNWINNABLE and played == replay.actions:
            outlook = _outlook(session, expects, any_reply=not trial.rewinds)
            reproduced, symptom = (True, expects) if outlook is Outlook.UNWINNABLE else (False, symptom)
            if outlook is Outlook.WON:
                rulings.append(HELD)
    return Outcome(
        reproduced,
        played,
        screen,
        symptom,
        build,
        () if has_gaps else tuple(marks),
        tuple(frames),
        slowest,
        picture,
        symptom_step,
        session.latest.signals.failures if session.latest.signals else (),
        tuple(rulings),
        replies_in(observed),
        session.latest.over,
        bool(session.latest.errors),
    )
