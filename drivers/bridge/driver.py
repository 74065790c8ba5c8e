"""Plays a program that speaks the bridge protocol."""

import base64
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import cached_property

from playtroupe.drivers.bridge.protocol import PROTOCOL, BridgeError, Caller, GameFailed, Legal, Seen, read_as
from playtroupe.drivers.contract import FULL_PATIENCE, Patience
from playtroupe.drivers.layout import new_rows
from playtroupe.drivers.piped import Ended, Late, Pipe, PipedProgram
from playtroupe.drivers.sandbox.isolation import Excuse
from playtroupe.model.actions import Action, Use
from playtroupe.model.config import Launch
from playtroupe.model.controls import Control, with_unique_names
from playtroupe.model.errors import ToolFault
from playtroupe.model.game import Clock, Game, Setup
from playtroupe.model.observation import Activity, Complaint, Exit, Observation, flat_state
from playtroupe.model.symptoms import Kind
from playtroupe.model.text import harmless, last_lines

_PNG = b"\x89PNG\r\n\x1a\n"


class BridgeEpisode:
    def __init__(
        self, pipe: Pipe, launch: Launch, setup: Setup, patience: Patience, excuse: Excuse | None
    ) -> None:
        self._excuse = excuse
        self._pipe, self._caller, self._setup = pipe, Caller(pipe), setup
        self._seconds = patience.step or launch.timeouts.hang
        self._startup_seconds = patience.startup or launch.timeouts.startup
        self._moves: dict[str, object] = {}
        self._latest = Observation(
            "", size=setup.size, full_screen=True, cursor_visible=False, takes_keys=False
        )

    def begin(self) -> None:
        params: dict[str, object] = {"protocol": PROTOCOL, "seed": self._setup.seed}
        if self._step("start", params, self._startup_seconds).activity is Activity.BUSY:
            said = last_lines(self._latest.output, 3)
            raise BridgeError(
                f"The bridge did not answer within {self._startup_seconds:g} s of its start."
                + f" It said: {said}" * bool(said),
                "End each reply with a newline, and flush it. If it is just slow, raise timeouts.startup.",
            )

    def observe(self) -> Observation:
        return self._latest

    def act(self, action: Action) -> Observation:
        if self._latest.over:
            raise ToolFault("An action was sent to a game that has ended.")
        if isinstance(action, Use) and action.control in self._moves:
            return self._step("act", {"action": self._moves[action.control]}, self._seconds)
        # A shrunk replay may hold a move that is no longer legal. The game is never given one.
        self._latest = replace(self._latest, printed="", errors=(), seconds=0)
        return self._latest

    def _look(self, seconds: float) -> Observation:
        seen = read_as(Seen, self._caller.call("observe", {}, seconds), "observe")
        legal = [] if seen.over else self._caller.call("legal_actions", {}, seconds)
        names = read_as(Legal, {"result": legal}, "legal_actions").result
        controls = with_unique_names(Control(name, "move") for name in names)
        assert isinstance(legal, list)
        self._moves = {control.name: move for control, move in zip(controls, legal, strict=True)}
        text = "\n".join(harmless(row.expandtabs()).rstrip() for row in seen.text.splitlines()).rstrip("\n")
        stuck = Complaint(Kind.SOFTLOCK, "Softlock: the game is not over, and no action is legal")
        return replace(
            self._latest,
            text=text,
            styled=text,
            notes=(),
            printed=new_rows(self._latest.text, text),
            controls=controls,
            state=flat_state(seen.state),
            errors=() if seen.over or controls else (stuck,),
            activity=Activity.READY if controls else Activity.EXITED,
            exit=None if controls else Exit(code=0),
        )

    def _step(self, method: str, params: dict[str, object], seconds: float) -> Observation:
        began, pipe = time.monotonic(), self._pipe
        stopped = replace(self._latest, printed="", errors=(), controls=(), notes=())
        try:
            self._caller.call(method, params, seconds)
            seen = self._look(seconds)
        except GameFailed as failure:
            # Its state is unknown from here on.
            error = Complaint(Kind.EXCEPTION, failure.message, trace=failure.trace)
            seen = replace(stopped, errors=(error,), activity=Activity.EXITED, exit=Exit(code=0))
        except Late:
            seen = replace(stopped, activity=Activity.BUSY, input_unread=True)
        except Ended:
            activity = Activity.OVER_LIMIT if pipe.limit else Activity.EXITED
            seen = replace(stopped, activity=activity, exit=pipe.exit, limit=pipe.limit)
            if pipe.exit and not pipe.exit.signal:
                title = f"Exits with code {pipe.exit.code} in place of answering {method}"
                seen = replace(
                    seen, errors=(Complaint(Kind.CRASH, title, fallback=True),) * bool(pipe.exit.code)
                )
        said = pipe.take_stderr()
        self._latest = replace(
            seen,
            printed=f"{seen.printed}\n{said}" if said else seen.printed,
            seconds=time.monotonic() - began,
        )
        if self._excuse:
            self._latest = self._excuse(self._latest, method == "start")
        return self._latest

    def screenshot(self) -> bytes | None:
        with suppress(GameFailed, Ended, ValueError):
            if not self._latest.over:
                try:
                    encoded = self._caller.call("screenshot", {}, self._startup_seconds, optional=True)
                except Late:
                    raise BridgeError(
                        "The bridge did not answer screenshot.",
                        "Answer every request, if only with an error.",
                    ) from None
                if isinstance(encoded, str) and (picture := base64.b64decode(encoded)).startswith(_PNG):
                    return picture
        return None

    def freeze(self) -> None:
        """It only moves when it is asked to."""

    def clock_gap(self) -> str | None:
        return None

    def close(self) -> None:
        self._pipe.close()


class BridgeDriver:
    def __init__(self, game: Game, should_stop: Callable[[], bool]) -> None:
        self._game, self._program = game, PipedProgram(game, should_stop)

    def clocks(self) -> tuple[Clock, ...]:
        """The program takes its seed from us, and has no time of its own."""
        return (Clock.VIRTUAL,)

    def start(self, setup: Setup, patience: Patience = FULL_PATIENCE) -> BridgeEpisode:
        # Python orders sets of strings by a hash that differs from run to run.
        pipe = self._program.start([], {"PYTHONHASHSEED": "0"})
        episode = BridgeEpisode(pipe, self._game.config, setup, patience, self._program.staging.excuse)
        try:
            episode.begin()
        except BaseException:
            episode.close()
            raise
        return episode

    def conditions(self) -> dict[str, str]:
        return self._program.staging.conditions | {"driver": f"bridge, protocol {PROTOCOL}"}

    def caveats(self) -> list[str]:
        return self._program.caveats

    @cached_property
    def _build(self) -> str:
        return self._program.staging.build()

    def build(self) -> str:
        return self._build

    def close(self) -> int | None:
        return self._program.close()
