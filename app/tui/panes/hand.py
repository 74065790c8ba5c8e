"""Playing by hand. Every key is the game's, but for the few that the bar names."""

from functools import partial
from queue import Empty, SimpleQueue
from typing import NamedTuple

from textual import events
from textual.app import ComposeResult
from textual.containers import Container
from textual.screen import Screen

from playtroupe.model.actions import Action, Key, Text, Use, Wait
from playtroupe.model.errors import Interrupted, PlaytroupeError
from playtroupe.model.game import Pace
from playtroupe.model.keys import key_name
from playtroupe.model.replay import Replay
from playtroupe.model.results.runs import Run
from playtroupe.tui.background import post
from playtroupe.tui.state.context import GameContext
from playtroupe.tui.widgets.bars import Buttons, Target, hint
from playtroupe.tui.widgets.dialogs import Picker
from playtroupe.tui.widgets.mirror import Mirror
from playtroupe.tui.words import Span
from playtroupe.workflows.film import Film
from playtroupe.workflows.hand_play import HandPlay, Turn
from playtroupe.workflows.trial import opening

_FINISH, _CLOCK, _CONTROLS = ("f2", "ctrl+right_square_bracket", "ctrl+c"), "f3", "f4"


class Played(NamedTuple):
    run: Run
    replay: Replay
    first_screen: str
    last_screen: str
    sighting: Replay | None


def action_of(key: events.Key) -> Action | None:
    try:
        return Key(
            key_name(key.character if key.is_printable and key.character and "+" not in key.key else key.key)
        )
    except ValueError:
        return None


class Keyboard(Mirror):
    @property
    def follows(self) -> bool:
        return True


class HandScreen(Screen[Played | PlaytroupeError | None]):
    TAKES_EVERY_KEY = True

    def __init__(
        self, context: GameContext, start: Replay | None, parent: str | None, film: Film | None = None
    ) -> None:
        super().__init__()
        self._film = film
        self._game_context, self._start, self._parent_run = context, start, parent
        self.mirror, self._bar = Keyboard(), Buttons(self._targets)
        self.mirror.can_focus = False
        self.turn: Turn | None = None
        self._pressed: SimpleQueue[Action | None] = SimpleQueue()
        self._finishing = self._clock_runs = False
        self._notes: list[str] = []

    def compose(self) -> ComposeResult:
        yield Container(self.mirror)
        yield self._bar

    def on_mount(self) -> None:
        self.mirror.say([("Playing the way to this step…" if self._start else "Starting the game…", "muted")])
        self._game_context.background.run(self, self._play, self._ended, self._ended, slow=True)

    def _ended(self, outcome: Played | PlaytroupeError | None) -> None:
        if self.app.screen is self:
            self.dismiss(outcome)
        else:
            self.set_timer(0.1, partial(self._ended, outcome))  # A dialog is over it.

    def _should_stop(self) -> bool:
        """Keys that were pressed before the end are still played."""
        return self._game_context.should_stop() or (self._finishing and self.turn is None)

    def _play(self) -> Played | None:
        """In a thread of its own."""
        game = self._game_context.game
        start = self._start or opening(game, self._should_stop)
        play = HandPlay(game, start, self._parent_run, self._should_stop)
        try:
            first = play.begin(self._film)
            self._notes = play.notes
            post(self, partial(self._show, first))
            self._take_keys(play, start.setup.pace is Pace.REALTIME)
        except Interrupted:
            return None
        finally:
            run = play.close()
        return run and Played(run, play.replay, first.seen.text, play.turn.seen.text, play.sighting)

    def _take_keys(self, play: HandPlay, realtime: bool) -> None:
        step_ms, touched = self._game_context.game.config.step_ms, False
        while not self._game_context.should_stop():
            try:
                if (action := self._pressed.get(timeout=step_ms / 1000)) is None:
                    return
                # A real-time game waits for the first key, so that the person can get their bearings.
                self._clock_runs |= realtime and not touched
                touched = True
            except Empty:
                if not self._clock_runs or play.turn.seen.over:
                    continue
                action = Wait(step_ms)
            post(self, partial(self._show, play.act(action)))

    def _show(self, turn: Turn) -> None:
        self.turn = turn
        seen = turn.seen
        self.mirror.styles.max_width = seen.size.cols
        self.mirror.styles.max_height = seen.size.rows + 3 * bool(seen.controls or not seen.takes_keys)
        self.mirror.show(turn.seen, typed=turn.typed)
        self._bar.refresh()

    def _news(self) -> Span:
        turn = self.turn
        if self._finishing:
            return "Saving…", "muted"
        if turn and turn.symptom:
            return f"✘ {turn.symptom.title}", "bad"
        if turn and turn.seen.over:
            return "The game has ended.", "warn"
        if turn and not turn.seen.takes_keys:
            return "Any key lists the moves.", "muted"
        return (" ".join(self._notes), "warn") if self._notes else ("Other keys go to the game.", "muted")

    def _targets(self, width: int) -> list[Target]:
        step = f" You · step {self.turn.steps:,} " if self.turn else " You "
        return [
            ([(step, "bold reverse good")], None),
            (hint("F2", "Finish"), self.finish),
            (hint("F3", "Hold time" if self._clock_runs else "Run time"), self._switch_clock),
            (hint("F4", "Controls") * bool(self.turn and self.turn.seen.controls), self._choose_control),
            ([(" ", ""), self._news()], None),
        ]

    def finish(self) -> None:
        self._finishing = True
        self._pressed.put(None)
        self._bar.refresh()

    def _switch_clock(self) -> None:
        self._clock_runs = not self._clock_runs
        self._bar.refresh()

    def _choose_control(self) -> None:
        def chosen(name: str | None) -> None:
            if name is not None:
                self._pressed.put(Use(name))

        controls = {control.name: control.kind for control in self.turn.seen.controls} if self.turn else {}
        self.app.push_screen(Picker("Controls", controls), chosen)

    def on_key(self, key: events.Key) -> None:
        key.stop()
        key.prevent_default()
        if key.key in _FINISH:
            self.finish()
        elif key.key == _CLOCK:
            self._switch_clock()
        elif (
            self.turn and self.turn.seen.controls and (key.key == _CONTROLS or not self.turn.seen.takes_keys)
        ):
            self._choose_control()
        elif action := action_of(key):
            self._pressed.put(action)

    def on_paste(self, paste: events.Paste) -> None:
        *lines, rest = paste.text.replace("\r\n", "\n").replace("\r", "\n").split("\n")
        for line in lines:
            self._pressed.put(Text(line, enter=False))
            self._pressed.put(Key("Enter"))
        if rest:
            self._pressed.put(Text(rest, enter=False))

    def on_click(self, click: events.Click) -> None:
        area, button = self.mirror.content_region, {2: "middle", 3: "right"}.get(click.button, "left")
        if area.contains_point(click.screen_offset) and (
            action := self.mirror.action_at(click.screen_offset - area.offset, button)
        ):
            self._pressed.put(action)
