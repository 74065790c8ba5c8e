"""A game that stands still between actions, with rewind, the bots and proof at hand."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from types import TracebackType
from typing import Any, Self

from playtroupe.jobs.job import Job
from playtroupe.jobs.simulation import Simulation
from playtroupe.model.actions import Action, Relaunch, Text, Use, action_from_data, is_gesture
from playtroupe.model.code.signals import PlanState
from playtroupe.model.controls import find_control
from playtroupe.model.errors import InputError, Interrupted, PlaytroupeError
from playtroupe.model.expressions import Value
from playtroupe.model.game import Game
from playtroupe.model.observation import STALLED, Observation
from playtroupe.model.patterns import checked_pattern
from playtroupe.model.replay import MOST_STEPS, Replay
from playtroupe.model.reports import AGENT, Conditions
from playtroupe.model.results.checks import Check
from playtroupe.model.results.events import Listener
from playtroupe.model.results.findings import Finding, Result
from playtroupe.model.results.opinions import Moment
from playtroupe.model.secret_names import record, recorded
from playtroupe.model.symptoms import Symptom
from playtroupe.oracles.softlock import MOST_PROBES
from playtroupe.personas.quotes import FalseQuote, step_showing
from playtroupe.project import keeping
from playtroupe.project.options import Options, Sampling
from playtroupe.project.subjects import finding_subject
from playtroupe.proving import gate, reported
from playtroupe.search.player import Permissions
from playtroupe.workers.pool import Pool
from playtroupe.workers.preflight import obstacle, try_out
from playtroupe.workers.remote_session import RemoteSession, Step
from playtroupe.workflows.film import REEL_STEPS
from playtroupe.workflows.playing import places
from playtroupe.workflows.playing.journal import Journal
from playtroupe.workflows.trying_plans import Tried, evaluate, try_plan

MOST_ACTIONS, LONGEST_SEARCH = 200, 600
_PROOF_SECONDS = 20


@dataclass(frozen=True, slots=True)
class Turn:
    """Where play stands."""

    step: int
    replies: tuple[str, ...]
    """The words that each of the latest steps brought up."""
    symptom: Symptom | None
    seen: Observation = field(repr=False)
    remark: str = ""

    @property
    def news(self) -> str:
        return "\n".join(filter(None, self.replies))

    @property
    def screen(self) -> str:
        return self.seen.text

    @property
    def controls(self) -> tuple[str, ...]:
        return tuple(control.name for control in self.seen.controls)

    @property
    def over(self) -> bool:
        return self.seen.over


def _actions(given: Iterable[object]) -> list[Action]:
    try:
        actions = [*map(action_from_data, given)]
    except ValueError as error:
        raise InputError(
            f"{error}.", 'Nothing was played. An example: [{"line": "look"}, {"key": "Up"}]'
        ) from None
    if len(actions) > MOST_ACTIONS:
        raise InputError(f"That is over {MOST_ACTIONS} actions.", "Nothing was played. Send them in parts.")
    return actions


class Session:
    """For one thread at a time. Its calls raise `PlaytroupeError`, and it can be used again after one."""

    def __init__(self, load: Callable[[], Game], should_stop: Callable[[], bool] = lambda: False) -> None:
        """`load` is called for each start, search and check, since the config may have been edited."""
        self._load, self._should_stop = load, should_stop
        self._remote: RemoteSession | None = None
        self._journal: Journal | None = None
        self._way: Replay | None = None
        self._steps: list[Step] = []

    @property
    def replay(self) -> Replay:
        if not self._way:
            raise InputError("No game has been started.", "Call start first.")
        return self._way

    @property
    def _game(self) -> Game:
        return self._remote.game if self._remote else self._load()

    def _turn(self, since: int, remark: str = "") -> Turn:
        steps = self._steps[since:]
        symptom = next((each.symptom for each in reversed(steps) if each.symptom), None)
        if self._journal and steps:
            self._journal.show(self.replay, self._steps[-1].seen)
        return Turn(
            len(self._steps) - 1, tuple(each.news for each in steps), symptom, self._steps[-1].seen, remark
        )

    def _guarded(self, call: Callable[[RemoteSession], object]) -> None:
        """A call that is cut short leaves the game at an unknown step, so the next one plays the way again."""
        if self._remote is None:
            self.resume(self.replay)
        assert self._remote is not None
        try:
            call(self._remote)
        except (PlaytroupeError, Interrupted):
            self._drop_game()
            raise

    def _drop_game(self) -> None:
        if remote := self._remote:
            self._remote = None
            remote.close()

    def _play(self, remote: RemoteSession, actions: Sequence[Action]) -> None:
        while actions and not (self._steps[-1].seen.exit and not isinstance(actions[0], Relaunch)):
            reel = remote.play(actions[:REEL_STEPS], pictures=False)
            self._steps += reel.steps()
            played = list(self.replay.actions)
            for action in actions[: reel.length]:
                record(played, action, remote.game.config.secrets)
            self._way = replace(self.replay, actions=tuple(played))
            actions = actions[reel.length :] if reel.last.seen.exit or not reel.last.seen.over else ()

    def resume(self, way: Replay) -> Turn:
        """Plays that way in a new process of today's game."""

        def open_and_play(remote: RemoteSession) -> None:
            watching = remote.game.config.watched_kinds
            opening = remote.open(way.setup, spacing=1, inside=True, watching=watching, pictures=False)
            self._way, self._steps = Replay(opening.setup, (), build=opening.build), [opening.step]
            self._play(remote, way.actions)

        game = self._load()
        self._drop_game()
        self._remote, self._journal = RemoteSession(game, self._should_stop), self._journal or Journal(game)
        self._guarded(open_and_play)
        short = len(self.replay.actions) < len(way.actions)
        return self._turn(-1, f"The game ended before step {len(way.actions)}." * short)

    def _beginning(self, game: Game, seed: int) -> Replay:
        with Pool(game, self._should_stop) as pool:
            trial, _ = try_out(pool, pool.start_worker(), seed, Options())
        if (stuck := obstacle(trial)) and not trial.failure:
            raise InputError(f"It cannot be played: {stuck.cause}.", stuck.next_step)
        return Replay(trial.setup, game.config.opening)

    def start(
        self, *, finding: str = "", route: str = "", line: str = "", text: str = "", seed: int = 1
    ) -> Turn:
        """A new game, or one at a finding, a route, a `FILE:LINE` or a text. It takes in any edits."""
        if sum(map(bool, (finding, route, line, text))) > 1:
            raise InputError("Several places were given.", "Give one of finding, route, line and text.")
        game = self._load()
        self._store_play()
        if finding or route:
            way, remark = (
                places.before_finding(game, finding) if finding else places.end_of_route(game, route)
            )
        elif line or text:
            way, remark = (places.near_line if line else places.at_text)(
                game, line or text, seed, self._should_stop
            )
        else:
            way, remark = self._beginning(game, seed), ""
        turn = self.resume(way)
        return replace(turn, remark=turn.remark or remark)

    def _as_meant(self, action: Action) -> Action:
        """Where nothing can be typed, a plain word names a control."""
        seen = self._steps[-1].seen
        if isinstance(action, Text) and not seen.takes_keys and find_control(seen.controls, action.text):
            return Use(action.text)
        return action

    def _objection(self, action: Action) -> str:
        seen = self._steps[-1].seen
        if seen.over and not (seen.exit and isinstance(action, Relaunch)):
            return "the game is over"
        if isinstance(action, Use) and not find_control(seen.controls, action.control):
            return "there is no such control now"
        if is_gesture(action) and not seen.scene:
            return "only a game in a window takes that"
        if len(self._steps) > MOST_STEPS:
            return f"a play has at most {MOST_STEPS:,} steps"
        return (
            ""
            if Permissions(self._game.config).allow(action, seen)
            else "the config or the game rules it out"
        )

    def _send(self, action: Action) -> None:
        if isinstance(action, Relaunch) and not self.replay.setup.keeps_files:
            self.resume(replace(self.replay, setup=replace(self.replay.setup, keeps_files=True)))
        self._guarded(lambda remote: self._play(remote, [action]))
        for _ in range(MOST_PROBES):  # Only a stall is probed. Other probes would type into the game.
            if (last := self._steps[-1]).probe and last.seen.activity in STALLED and not last.seen.over:
                self._guarded(lambda remote: self._play(remote, [*filter(None, [self._steps[-1].probe])]))

    def act(self, *actions: object) -> Turn:
        """Each is spelled as in a replay. It stops early at a symptom, or at one that cannot be played."""
        since = len(self.replay.actions) + 1
        wanted = recorded(_actions(actions), self._game.config.secrets)
        for count, action in enumerate(map(self._as_meant, wanted)):
            if objection := self._objection(action):
                if not count:
                    raise InputError(
                        f"{action} was not played: {objection}.",
                        "Rewind, start again, or try another action.",
                    )
                return self._turn(since, f"Stopped before {action}: {objection}.")
            self._send(action)
            if self._steps[-1].symptom and count + 1 < len(wanted):
                return self._turn(since, f"The other {len(wanted) - count - 1} were not played.")
        return self._turn(since)

    def rewind(self, step: int) -> Turn:
        way = self.replay
        if not 0 <= step <= len(way.actions):
            raise InputError(f"There is no step {step}.", f"Give one from 0 to {len(way.actions)}.")
        steps = self._steps[: step + 1]

        def go_back(remote: RemoteSession) -> None:
            done = remote.go_back(way.actions[:step], pictures=False)[1]
            self._way, self._steps = way.until(done), steps[: done + 1]
            self._play(remote, way.actions[done:step])

        if self._journal:
            self._journal.leave(way)
        self._guarded(go_back)
        return self._turn(-1)

    def variables(self) -> dict[str, Value]:
        """By dotted name in small letters. Empty where the game's language shows none."""
        found: dict[str, Value] = {}
        self._guarded(lambda remote: found.update(remote.variables()))
        return found

    def evaluate(self, *expressions: str) -> PlanState:
        """The values of expressions in the game's language at this step, as a plan's `STATE` would get them."""
        return evaluate(self._game, self.replay, expressions, self._should_stop)

    def try_plan(self) -> Tried:
        """The test plan as it is on disk, on this play and on earlier ones."""
        return try_plan(self._load(), self._should_stop, [self._way] if self._way else [])

    def picture(self) -> bytes | None:
        """A PNG, of a graphical game."""
        taken: list[bytes | None] = []
        self._guarded(lambda remote: taken.append(remote.picture()))
        return taken[0]

    def aside(self, should_stop: Callable[[], bool]) -> "Session":
        """A session at this step with no game of its own, so that another thread can search or check."""
        self._store_play()
        other = Session(self._load, should_stop)
        other._way, other._steps = self._way, list(self._steps)
        return other

    def search(
        self,
        *,
        seconds: float = 20,
        from_start: bool = False,
        goal: str = "",
        line: str = "",
        changed: bool = False,
        on_event: Listener = lambda _: None,
    ) -> Result:
        """The bots play on from here, and the session stays where it is. `goal` is a regular expression."""
        if not 0 < seconds <= LONGEST_SEARCH:
            raise InputError(f"A search of {seconds:g} s was asked for.", f"Give up to {LONGEST_SEARCH} s.")
        try:
            goals = (checked_pattern(goal),) * bool(goal)
        except ValueError as error:
            raise InputError(f"{error}.", "Escape its brackets.") from None
        here = self._way if self._way and self._way.actions and not from_start else None
        if here and self._steps[-1].seen.over:
            raise InputError("The game is over at this step.", "Rewind first, or search from the start.")
        if here and here.setup.keeps_files:
            raise InputError("The bots cannot go on from a relaunch.", "Search from the start.")
        self._store_play()
        options = Options(
            seconds=seconds, goals=goals, stop_on_goal=bool(goal), start=here, lines=(line,) * bool(line),
            changed="HEAD" if changed else None, proof_seconds=_PROOF_SECONDS, hub=False,
        )  # fmt: skip
        return Job(self._load(), options, on_event, self._should_stop).run()

    def simulate(
        self, *, seconds: float = 30, on_event: Listener = lambda _: None, **sampling: Any
    ) -> Result:
        """Whole plays from the start. It takes `plays`, `player`, `by` and `against`."""
        options = Options(
            seconds=seconds, proof_seconds=_PROOF_SECONDS, hub=False, sampling=Sampling(**sampling)
        )
        return Simulation(self._load(), options, on_event, self._should_stop).run()

    def _step_showing(self, quote: str) -> int:
        actions = ("", *map(str, self.replay.actions))
        said = (
            f"{each.news}\n{each.seen.text * (each.seen.full_screen or not each.seen.reads_lines)}"
            for each in self._steps
        )
        try:
            return step_showing(
                quote, [Moment(0, 0, action, "", text) for action, text in zip(actions, said, strict=True)]
            )
        except FalseQuote as why:
            raise InputError(
                f"Nothing was reported: {why}.", "Copy the game's words exactly, capitals too, from one step."
            ) from None

    def report_bug(
        self,
        title: str,
        quote: str = "",
        *,
        expected: str = "",
        after: Sequence[str] = (),
        without: Sequence[str] = (),
        rule: str = "",
    ) -> Finding:
        """Proves and shrinks the way to the quote's latest step. With no quote, the way to the latest symptom.

        `rule` may be the name of one in the test plan, which then needs no quote.
        """
        way = self.replay
        if isinstance(after, str) or isinstance(without, str):
            raise InputError("after and without are lists.", 'Write after=["You drop the key"].')
        if (plan := (game := self._load()).config.test_plan) and rule in plan.parts:
            self._store_play()
            return reported.save_broken_rule(game, way, rule, AGENT, self._should_stop)
        shown = [(step, each.symptom) for step, each in enumerate(self._steps) if each.symptom]
        step = self._step_showing(quote) if quote or not shown else shown[-1][0]
        if (symptom := self._steps[step].symptom) and not (quote and symptom.is_suspicion):
            seen = replace(way.until(step), expects=symptom)
        else:
            seen = reported.sighting(
                way.until(step), title, quote, Conditions(tuple(after), tuple(without), rule), expected
            )
        self._store_play()
        return reported.save_finding(self._game, seen, AGENT, lambda _: None, self._should_stop)

    def findings(self, finding: str = "") -> list[Finding]:
        """All of the game's, or the one with that id."""
        game = self._load()
        return [places.finding_named(game, finding)] if finding else places.findings_of(game)

    def keep(self, finding: str) -> str:
        """Writes it as a regression test, and returns the file's path in the project."""
        game = self._load()
        return str(keeping.keep(game, places.finding_named(game, finding)).relative_to(game.project))

    def check(self, finding: str = "") -> list[Check]:
        """On the game as it is now: whether a finding is fixed, or else each of the kept files."""
        game = self._load()
        found = places.finding_named(game, finding) if finding else None
        if found and not keeping.kept_path(game, found.id):
            return [gate.check_finding(finding_subject(game, found), self._should_stop)]
        paths = [(found and keeping.kept_path(game, found.id)) or game.project]
        return list(gate.check(paths, trusted=game.trusted, should_stop=self._should_stop))

    def _store_play(self) -> None:
        if self._journal and self._way:
            self._journal.store(self._way)

    def close(self) -> None:
        self._drop_game()
        self._store_play()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type | None, error: BaseException | None, trace: TracebackType | None) -> None:
        self.close()
