"""One game's screen: its panes, and the job that they watch."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from importlib import import_module
from typing import TYPE_CHECKING

from textual.app import ComposeResult
from textual.binding import Binding
from textual.message import Message
from textual.screen import Screen

from playtroupe.model import events
from playtroupe.model.errors import CredentialsError, PlaytroupeError
from playtroupe.model.findings import Result
from playtroupe.model.game import Game
from playtroupe.tui.bars import Bar, Buttons, Hints, Target
from playtroupe.tui.dialogs import Question
from playtroupe.tui.errands import post
from playtroupe.tui.group import Group
from playtroupe.tui.live import LivePane
from playtroupe.tui.pane import Desk, Pane, Start, Visit
from playtroupe.tui.purse import ask_for_key, obtain_consent
from playtroupe.tui.show import Show
from playtroupe.tui.status import status_line
from playtroupe.tui.words import length

if TYPE_CHECKING:
    from playtroupe.jobs.pricing import Consent

# Each is imported and mounted when it is first visited, which keeps the first paint quick.
PANES = {
    "brief": "brief.BriefPane",
    "price": "price.PricePane",
    "live": "live.LivePane",
    "findings": "triage.FindingsPane",
    "claims": "claims.ClaimsPane",
    "impressions": "impressions.ImpressionsPane",
    "timeline": "timeline.TimelinePane",
    "jobs": "jobs.JobsPane",
}
_TICKS_A_SECOND = 8


class Left(Message):
    """The user is done with this game, and its job has ended."""


class GameScreen(Screen[None]):
    HEADING = "This game"
    AUTO_FOCUS = None
    BINDINGS = [
        Binding("s", "start", "Start", tooltip="Start a job"),
        Binding("s", "stop", "Stop", tooltip="Stop playing, and prove what was found"),
        Binding("s", "cancel", "Stop now", tooltip="Stop proving too, and keep what there is"),
        *(
            Binding(
                str(number),
                f"visit('{name}')",
                name.capitalize(),
                show=False,
                tooltip=f"Go to {name.capitalize()}",
            )
            for number, name in enumerate(PANES, start=1)
        ),
        Binding("right_square_bracket", "turn(1)", "Next pane", show=False),
        Binding("left_square_bracket", "turn(-1)", "Previous pane", show=False),
        Binding("g", "leave", "Games", tooltip="Back to the list of games"),
    ]

    def __init__(
        self, desk: Desk, first: Visit | None = None, on_result: Callable[[Result], None] = lambda _: None
    ) -> None:
        super().__init__()
        self.desk, self._first, self._on_result = desk, first, on_result
        self.live = LivePane(desk)
        self.panes: dict[str, Pane] = {"live": self.live}
        self.front = "live"
        self._tabs = Buttons(self._tab_targets, id="tabs")
        self._status = Bar(lambda width: status_line(desk, width), id="status")
        self._ticks = 0
        self._leaving = False

    def compose(self) -> ComposeResult:
        yield self._tabs
        yield self._status
        yield Group(self.live, id="panes")
        yield Hints()

    def on_mount(self) -> None:
        self._ticker = self.set_interval(1 / _TICKS_A_SECOND, self._tick, pause=True)
        self.live.visit(None)
        if self._first:
            self.post_message(self._first)

    def _tab_targets(self, width: int) -> list[Target]:
        def tabs(gap: str) -> list[Target]:
            return [
                (
                    [(f" {number} {name.capitalize()}{gap}", "bold reverse key")]
                    if name == self.front
                    else [(f" {number} ", "key"), (name.capitalize() + gap, "")],
                    partial(self.post_message, Visit(name)),
                )
                for number, name in enumerate(PANES, start=1)
            ]

        return tabs(" ") if sum(length(line) for line, _ in tabs(" ")) <= width else tabs("")

    async def on_visit(self, visit: Visit) -> None:
        if visit.pane not in self.panes:
            module, name = PANES[visit.pane].split(".")
            self.panes[visit.pane] = getattr(import_module(f"playtroupe.tui.{module}"), name)(self.desk)
            self.panes[visit.pane].display = False
            await self.query_one("#panes").mount(self.panes[visit.pane])
        self.panes[self.front].settle()
        self.front = visit.pane
        for name, pane in self.panes.items():
            pane.display = name == self.front
        self.panes[self.front].visit(visit.at)
        self._tabs.refresh()
        self._status.refresh()

    async def action_visit(self, name: str) -> None:
        await self.on_visit(Visit(name))

    async def action_turn(self, by: int) -> None:
        names = list(PANES)
        await self.action_visit(names[(names.index(self.front) + by) % len(names)])

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        show = self.desk.show
        playing = show.phase is events.Phase.PLAYING and any(
            feed.state in (events.PlayerState.PLAYING, events.PlayerState.PAUSED)
            for feed in show.feeds.values()
            if feed.plays
        )
        running = show.job is not None
        return {"start": not running, "stop": playing, "cancel": running and not playing}.get(action, True)

    def action_start(self) -> None:
        self.on_start(Start(self.desk.options))

    def on_start(self, start: Start) -> None:
        """The config is read again, since mending it is often the next step after an error."""

        def reread(game: Game) -> None:
            desk.game = game
            self._cast(start)

        desk = self.desk
        self.panes[self.front].errand(
            lambda: desk.choice.game(desk.game.trusted) if desk.choice else desk.game, reread
        )

    def _cast(self, start: Start) -> None:
        if self.desk.show.job:
            self.panes[self.front].notice.say("A job is running. Press s to stop it first.", "warn")
        elif start.options.uses_a_model:
            self.panes[self.front].settle()
            obtain_consent(self.panes[self.front], start.options, partial(self._begin, start))
        elif start.options.seconds:
            self._begin(start)
        else:
            self.panes[self.front].notice.say(
                "Nobody would play. Press 2 to choose bots or personas.", "warn"
            )

    def _begin(self, start: Start, consent: "Consent | None" = None) -> None:
        from playtroupe.jobs import history, timeline
        from playtroupe.jobs.job import Job

        desk = self.desk
        if desk.show.job or desk.should_stop():
            return
        show = desk.show = Show(start.options)
        desk.reopened = None
        job = show.job = Job(
            desk.game,
            replace(start.options, live=True),
            partial(self._listen, show),
            desk.should_stop,
            consent=consent,
        )

        def run() -> Result:
            if start.fork:
                timeline.branch_job(desk.game, job.id, *start.fork)
            if start.resumes:
                history.note_resumed(desk.game, start.resumes, job.id)
            # Told from this thread, since the screen may be gone by the time that the job has stopped.
            self._on_result(result := job.run())
            return result

        desk.errands.run(self, run, self._ended, partial(self._failed, start), slow=True)
        self._ticker.resume()
        self._tell(None)
        self.post_message(Visit("live"))

    def _listen(self, show: Show, event: events.Event) -> None:
        """In the job's threads."""
        if isinstance(event, events.Acted) and not event.persona:
            show.offer(event)
        else:
            post(self, partial(self._take, show, event))

    def _take(self, show: Show, event: events.Event) -> None:
        show.take(event)
        if not isinstance(event, events.Progressed | events.Acted | events.Consulted):
            self._tell(event)

    def _tell(self, event: events.Event | None) -> None:
        for pane in self.panes.values():
            if pane.is_mounted:
                pane.hear(event)
        if not isinstance(event, events.Shrinking):
            self._status.refresh()
            self.refresh_bindings()

    def _tick(self) -> None:
        self.desk.show.advance()
        self._ticks += 1
        if self.is_active:
            self.panes[self.front].tick()
            if not self._ticks % 3:
                self._status.refresh()

    def _ended(self, result: Result | None) -> None:
        self._ticker.pause()
        self.desk.show.end(result)
        self._tell(None)
        if self._leaving:
            self._leave()

    def _failed(self, start: Start, error: PlaytroupeError) -> None:
        self._ended(None)
        if self.desk.should_stop():
            return
        self.live.mirrors[0].say([("The job did not start.", "muted")])
        desk, again = self.desk, partial(self.on_start, start)
        if isinstance(error, CredentialsError):
            rekey = partial(ask_for_key, self.app, desk.errands, desk.wallet, lambda _: again(), error.cause)
            self.live.fail(CredentialsError(error.cause, "You can enter another key here."), rekey)
        else:
            self.live.fail(error, again)

    def action_stop(self) -> None:
        if job := self.desk.show.job:
            job.controls.stop()

    def action_cancel(self) -> None:
        if job := self.desk.show.job:
            job.cancel()
            self.desk.show.cancelled = True
            self._status.refresh()

    def wind_down(self) -> None:
        self.panes[self.front].settle()
        self.action_cancel()

    def action_leave(self) -> None:
        def answered(answer: str | None) -> None:
            if answer:
                self._leaving = True
                self.wind_down()
                self._leave()

        if self.desk.show.job:
            text = "It will be stopped. What it has found is kept, and it can be resumed."
            self.app.push_screen(Question("A job is running", text, {"leave": "Stop and leave"}), answered)
        else:
            answered("leave")

    def _leave(self) -> None:
        if not self.desk.show.job and not self.desk.left:
            self.desk.left = True
            self.app.post_message(Left())
