"""The screen of one game: start a job, watch it, stop it."""

from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, replace

from rich.text import Text
from textual import work
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Container
from textual.message import Message
from textual.screen import Screen
from textual.widgets import Footer, OptionList, Static

from playtroupe.jobs.job import Job
from playtroupe.jobs.options import Options
from playtroupe.model import events
from playtroupe.model.errors import PlaytroupeError, ToolFault, TrustRequired
from playtroupe.model.findings import Result, Stats
from playtroupe.model.game import Game
from playtroupe.model.text import counted
from playtroupe.reports.plain import conditions_line, headline, result_lines
from playtroupe.tui.findings import Details, FindingList
from playtroupe.tui.mirror import Mirror
from playtroupe.tui.stream import ActionStream
from playtroupe.tui.trust import TrustDialog
from playtroupe.tui.words import plain

OPTIONS = Options(live=True)
_FRAMES_PER_SECOND = 15
_MOST_WAITING_FRAMES = 8
_STOPPING = "Stopping"
_PHASES = {
    events.Phase.CHECKING: "Trying the game",
    events.Phase.PLAYING: "Playing",
    events.Phase.PROVING: "Proving findings",
}


class PlayScreen(Screen[None]):
    AUTO_FOCUS = "FindingList"
    BINDINGS = [  # noqa: RUF012
        Binding("s", "start", "Start"),
        Binding("s,x", "stop", "Stop"),
        Binding("b", "next_bot", "Next bot"),
        Binding("r", "report", "Report"),
        Binding("escape", "back", "Games"),
        Binding("q", "app.quit", "Quit"),
    ]

    @dataclass
    class Told(Message):
        event: events.Event

    @dataclass
    class Finished(Message):
        result: Result

    @dataclass
    class Failed(Message):
        error: PlaytroupeError

    def __init__(self, game: Game, start: bool) -> None:
        super().__init__()
        self._game, self._start_at_once = game, start
        self.job: Job | None = None
        self.result: Result | None = None
        self._after_stop: Callable[[], object] | None = None
        self._frames: deque[events.Acted] = deque(maxlen=_MOST_WAITING_FRAMES)
        self._bots, self._watched = 1, 0
        self._state, self._stats = "Ready", Stats()

    def compose(self) -> ComposeResult:
        yield Static(id="status")
        with Container(id="panes"):
            yield Mirror(
                f"\n  Press s to start. Bots will play for {OPTIONS.seconds:g} seconds, free of charge."
            )
            yield ActionStream()
            yield FindingList()
        yield Static(id="conditions")
        yield Footer()

    def on_mount(self) -> None:
        self.set_interval(1 / _FRAMES_PER_SECOND, self._draw_frame)
        self._show_status()
        if self._start_at_once:
            self.action_start()

    def on_unmount(self) -> None:
        if self.job:
            self.job.cancel()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        running = self.job is not None
        return {
            "start": not running,
            "stop": running,
            "next_bot": running and self._bots > 1,
            "report": self.result is not None,
        }.get(action, True)

    def key_enter(self) -> None:
        if not self.job and not self.result:
            self.action_start()

    def action_start(self) -> None:
        self.job, self.result, self._stats = Job(self._game, OPTIONS, self._hear), None, Stats()
        self.query_one(FindingList).reset()
        self.query_one(ActionStream).clear()
        self.query_one(Mirror).say("\n  Starting the game…")
        self.refresh_bindings()
        self._run(self.job)

    @work(thread=True)
    def _run(self, job: Job) -> None:
        try:
            self.post_message(self.Finished(job.run()))
        except PlaytroupeError as error:
            self.post_message(self.Failed(error))
        except Exception as error:
            self.post_message(
                self.Failed(ToolFault(f"Playtroupe itself failed: {error!r}", "Please report this."))
            )

    def _hear(self, event: events.Event) -> None:
        """In the job's threads. Frames come in bursts, so they wait in a queue to be shown evenly."""
        if not isinstance(event, events.Acted):
            self.post_message(self.Told(event))
            return
        self._bots = max(self._bots, event.run + 1)
        if event.run == self._watched:
            self._frames.append(event)

    def _draw_frame(self) -> None:
        if self._frames:
            step, mirror = self._frames.popleft(), self.query_one(Mirror)
            mirror.show(step.observation)
            mirror.border_subtitle = (
                f"bot {step.run + 1} of {self._bots} · {step.role} · {step.observation.size}"
            )
            self.query_one(ActionStream).add(step)

    def on_play_screen_told(self, told: Told) -> None:
        match told.event:
            case events.PhaseBegan(phase, conditions) if self._state != _STOPPING:
                self._state = _PHASES[phase]
                self.query_one("#conditions", Static).update(plain(conditions_line(conditions)))
            case events.Progressed(stats):
                self._stats = stats
                if stats.play_seconds < 2:
                    self.refresh_bindings()
            case events.FindingChanged(finding, replaces):
                self.query_one(FindingList).put(finding, replaces)
            case events.Shrinking(finding_id, actions):
                self.query_one(FindingList).show_shrinking(finding_id, actions)
            case events.RouteFound(route):
                self.notify(
                    plain(f"Reached {route.name} in {counted(len(route.replay.actions), 'action')}.").plain,
                    markup=False,
                )
            case events.Noted(text):
                self.notify(plain(text).plain, markup=False)
        self._show_status()

    def _show_status(self) -> None:
        stats, parts = self._stats, [self._state]
        if stats.actions:
            clock = f"{stats.play_seconds:.0f}/{OPTIONS.seconds:g} s"
            parts += [clock, counted(stats.actions, "action"), counted(stats.states, "state")]
        name = plain(f" {self._game.name[:24]} ", "bold reverse")
        self.query_one("#status", Static).update(
            Text.assemble(name, " ", plain(" · ".join(parts)), no_wrap=True, overflow="ellipsis")
        )

    def _ended(self, state: str) -> None:
        self.job, self._state = None, state
        self._frames.clear()
        self._show_status()
        self.refresh_bindings()
        if self._after_stop:
            self.app.call_later(self._after_stop)

    def on_play_screen_finished(self, finished: Finished) -> None:
        self.result, self._stats = finished.result, finished.result.stats
        for finding in self.result.findings:
            self.query_one(FindingList).put(finding)
        self._ended(headline(self.result))

    def on_play_screen_failed(self, failed: Failed) -> None:
        self._ended("Could not start")
        self.query_one(Mirror).say("\n  The game did not start. Press s to try again, or Esc for another.")
        if self._after_stop:
            return
        if isinstance(failed.error, TrustRequired):
            self.app.push_screen(TrustDialog(failed.error), self._on_trust)
        else:
            self.app.push_screen(
                Details("Could not start", [("", failed.error.cause), ("Next", failed.error.next_step)])
            )

    def _on_trust(self, trusted: bool | None) -> None:
        if trusted:
            self._game = replace(self._game, trusted=True)
            self.action_start()

    def stop(self, then: Callable[[], object] | None = None) -> None:
        if self.job:
            self.job.cancel()
            self._after_stop, self._state = then, _STOPPING
            self._show_status()

    def action_stop(self) -> None:
        self.stop()

    def action_back(self) -> None:
        if self.job:
            self.stop(then=self.app.pop_screen)
        else:
            self.app.pop_screen()

    def action_next_bot(self) -> None:
        self._watched = (self._watched + 1) % self._bots
        self._frames.clear()

    def action_report(self) -> None:
        if self.result:
            self.app.push_screen(Details("Report", [("", "\n".join(result_lines(self.result)))]))

    def on_option_list_option_selected(self, selected: OptionList.OptionSelected) -> None:
        if finding := self.query_one(FindingList).findings.get(selected.option.id or ""):
            self.app.push_screen(Details.of(finding))
