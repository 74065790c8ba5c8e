"""The troupe at play: the mirror, the players, their streams and what they have found."""

from textual import on
from textual.app import ComposeResult
from textual.binding import Binding

from playtroupe.model.results.events import (
    Acted,
    Awaited,
    ClaimChanged,
    Event,
    FindingChanged,
    Phase,
    PhaseBegan,
    PlayerState,
    Shrinking,
)
from playtroupe.model.results.findings import Finding, Stop
from playtroupe.model.results.money import dollars
from playtroupe.model.results.opinions import Claim, Ending
from playtroupe.model.text import counted
from playtroupe.reports.alike import told_apart
from playtroupe.reports.plain import conditions_line, headline
from playtroupe.tui.panes.finding_text import finding_row
from playtroupe.tui.panes.pane import Pane, Start, Visit
from playtroupe.tui.state.context import GameContext
from playtroupe.tui.state.job_state import EVERYONE, Feed, JobState
from playtroupe.tui.widgets.group import Group
from playtroupe.tui.widgets.mirror import Mirror
from playtroupe.tui.widgets.page import Page, bullet, say
from playtroupe.tui.widgets.rows import Moved, Picked, Rows
from playtroupe.tui.widgets.stream import Stream, spend
from playtroupe.tui.words import Line, fit, plain

_SIGNS = {
    "playing": ("▶", "good"),
    "waiting": ("·", "muted"),
    "paused": ("‖", "warn"),
    "stopped": ("■", "muted"),
    "finished": ("✔", "muted"),
}
_CUT = (Ending.BUDGET, Ending.MODEL_FAILED, Ending.FAILED)
_NO_NEWS = "Routes, claims, impressions and notes on the play appear here."
_TILES, _MOST_STREAMS, _MOST_NEWS = 4, 8, 100
_ROOMY = (170, 44)
_TICKS_A_STREAM_UPDATE = 3


class LivePane(Pane):
    HEADING = "Live"
    ABOUT = (
        "Choose a player to mirror it, or Everyone to follow the action. The bots' roles take turns on the "
        "workers, and are far faster than a screen, so their streams are samples."
    )
    BINDINGS = [
        Binding("enter", "pick", "Open", show=False, tooltip="Start, or open the finding"),
        Binding("space", "pause", "Pause", tooltip="Pause this player, or everyone"),
        Binding("space", "resume", "Resume", tooltip="Resume this player, or everyone"),
        Binding("x", "dismiss", "Stop player", tooltip="Stop this player, or everyone"),
        Binding("t", "tile", "Tile", tooltip="Tile several players' screens, or go back to one"),
        Binding("z", "zoom", "Zoom", tooltip="Give the mirror the whole pane, or go back"),
    ]

    def __init__(self, context: GameContext) -> None:
        super().__init__(context)
        self._tags: dict[str, str] = {}
        self.mirrors, self.streams = [Mirror()], [Stream()]
        self.players = Rows("Players", self._player_row, id="players")
        self.found = Rows[Finding | Claim]("Findings", self._found_row, "None yet.", id="found")
        self.news = Page("News", id="news")
        self._tiled: list[Feed] = []
        self._shown: dict[Mirror, Acted] = {}
        self._job_state: JobState | None = None
        self._ticks = 0
        self._roll_call: object = None
        self._told: object = None

    def compose(self) -> ComposeResult:
        with Group(id="stage"):
            yield Group(*self.mirrors, id="mirrors")
            yield self.players
            yield Group(*self.streams, id="streams")
            yield Group(self.found, self.news, id="harvest")
        yield self.notice

    def visit(self, at: object) -> None:
        self.take_focus(self if self.has_class("-whole") else self.players)
        self.hear(None)

    def hear(self, event: Event | None) -> None:
        job_state = self.context.job_state
        if job_state is not self._job_state:
            self._job_state, self._tiled = job_state, []
            self._shown.clear()
            self._greet()
        if event is None or isinstance(event, FindingChanged | Shrinking | ClaimChanged):
            findings, claims = [*job_state.findings.values()][::-1], [*job_state.claims.values()][::-1]
            self._tags = told_apart(each.entry for each in findings)
            self.found.put([*findings, *claims], lambda each: each.id)
            title = f"Findings ({len(findings)})" if findings else "Findings"
            self.found.border_title = title + f" and claims ({len(claims)})" * bool(claims)
        if self._told != (job_state, len(job_state.news)):
            self._told = (job_state, len(job_state.news))
            self.news.show(
                [bullet(text, *sign) for sign, text in job_state.news[:-_MOST_NEWS:-1]]
                or [say(_NO_NEWS, "muted")]
            )
            if job_state.news and job_state.running and not self.news.display:
                self.notice.say(job_state.news[-1][1], "muted")
        if isinstance(event, Awaited):
            self.mirrors[0].say([("Trying the game…", "muted")], [(f"Waiting for {event.what}.", "")])
        if isinstance(event, PhaseBegan):
            self.mirrors[0].border_subtitle = plain(conditions_line(event.conditions))
        if event is None:
            self._draw()
            self._sum_up()

    def show_agent(self) -> None:
        if not (self.context.job_state.running or self.notice.retry):
            self.notice.say("A coding agent is playing. The Timeline will have its play.", "info")
        self._draw()

    def _greet(self) -> None:
        job_state, mirror = self.context.job_state, self.mirrors[0]
        mirror.caption("Mirror")
        if job_state.planning:
            self.notice.clear()
            mirror.say([("The bots show here when the planner runs them. P shows its work.", "muted")])
        elif job_state.job:
            self.notice.clear()
            mirror.say([("Trying the game…", "muted")])
        elif self.context.first_screen:
            mirror.caption("Mirror · the game's first screen")
            mirror.show(self.context.first_screen)
            self.notice.say(
                "It runs. Press s to start the troupe, P for a plan, or 2 to choose the players.", "bold"
            )
        else:
            mirror.say(
                [("Press s to start.", "bold"), (" Bots will play the game here, free of charge.", "")],
                [("Each bug that they meet is replayed, shrunk and listed under Findings.", "")],
                [],
                *(
                    [(f"{key}  ", "bold key"), (text, "muted")]
                    for key, text in (
                        ("1", "Brief: say what you want to learn"),
                        ("P", "Plan: the rules that the bots check"),
                        ("2", "Price: add AI personas, or change the length"),
                        ("?", "Every key"),
                    )
                ),
            )

    def _sum_up(self) -> None:
        if result := self.context.job_state.result:
            more = "4 opens the findings" if result.findings else "s plays on"
            more += ", 6 the claims" * bool(result.claims) + ", 7 the impressions" * bool(result.personas)
            news = f"{headline(result)}. {more}, R the report."
            if result.model_exit or result.stop is Stop.FAILED:
                cut = [
                    f"{run.persona}: {run.ending}. {run.reason}"
                    for run in result.personas
                    if run.ending in _CUT
                ]
                self.notice.say("\n".join([news, *(cut[:2] or result.notes[-1:])]), "warn")
            elif result.obstacle:
                self.notice.say(f"{headline(result)}.\n{result.obstacle.next_step}", "warn")
            else:
                self.notice.done(news)

    def _player_row(self, feed: Feed, width: int) -> Line:
        job_state, name = self.context.job_state, 22 if width > 50 else 16
        if feed.player == EVERYONE:
            state = ("paused" if job_state.paused else "follow") if job_state.running else ""
            cost = (
                dollars(job_state.cost_usd) if any(each.paid for each in job_state.feeds.values()) else "free"
            )
            return [
                ("  " + fit(feed.name, name), "bold"),
                (fit(state, 9), "muted"),
                (cost * bool(job_state.feeds), "muted"),
            ]
        sign, tone = _SIGNS.get(feed.status, ("…", "info"))
        aim = feed.detail or (feed.latest.objective if feed.latest else "")
        return [
            (f"{sign} ", tone),
            (fit(feed.name, name - 1) + " ", "key" if feed.persona else ""),
            (fit(feed.status, 8) + " ", tone),
            (fit(spend(feed), 7), "muted"),
            (f"  {aim}" if width > 70 else "", "muted"),
        ]

    def _found_row(self, finding: Finding | Claim, width: int) -> Line:
        if isinstance(finding, Claim):
            steps = f" {counted(len(finding.replay.actions) if finding.replay else 0, 'step'):>10} "
            return [
                (fit("? claim", 14), "warn"),
                (fit(finding.title, width - 14 - len(steps)), ""),
                (steps, "muted"),
            ]
        shrinking = self.context.job_state.shrinking.get(finding.id)
        busy = "" if shrinking is None else f"shrinking: {shrinking:,}"
        return finding_row(finding.entry, width, busy, tag=self._tags.get(finding.id, ""))

    def tick(self) -> None:
        self._ticks += 1
        self._draw(streams=not self._ticks % _TICKS_A_STREAM_UPDATE)

    def _draw(self, streams: bool = True) -> None:
        job_state = self.context.job_state
        feeds = sorted(job_state.feeds.values(), key=lambda feed: not feed.persona)
        roll_call = (
            job_state,
            job_state.running,
            [(feed.player, feed.status, feed.cost_usd) for feed in feeds],
        )
        if streams and roll_call != self._roll_call:
            self._roll_call = roll_call
            self.players.put([job_state.everyone, *feeds], lambda feed: feed.player)
            self.refresh_bindings()
        chosen = self.players.current or job_state.everyone
        feeds = [feed for feed in feeds if feed.plays]
        watched = self._tiles(feeds) if self.has_class("-tiled") else [chosen]
        for mirror, feed in zip(self.mirrors, watched, strict=False):
            self._reflect(mirror, feed)
        for mirror in self.mirrors[1:]:
            mirror.visible = mirror in self.mirrors[: len(watched)]
        if streams and not self.has_class("-whole"):
            several = feeds[:_MOST_STREAMS] if self.has_class("-roomy") else []
            if chosen not in several and chosen is not job_state.everyone:
                several[-1:] = [chosen]
            self._stream(several or [chosen])

    def _tiles(self, feeds: list[Feed]) -> list[Feed]:
        """The players who acted last, personas first. One who stays keeps its tile."""
        wanted = sorted(feeds, key=lambda feed: (not feed.persona, -feed.acted_at))[:_TILES]
        names = {feed.player for feed in self._tiled}
        newcomers = [feed for feed in wanted if feed.player not in names]
        stays = {feed.player for feed in wanted}
        self._tiled = [feed if feed.player in stays else newcomers.pop() for feed in self._tiled] + newcomers
        return self._tiled

    def _reflect(self, mirror: Mirror, feed: Feed) -> None:
        if (step := feed.latest) and self._shown.get(mirror) is not step:
            self._shown[mirror] = step
            mirror.show(step.observation)
            alone = not self.has_class("-tiled")
            mirror.caption(f"Mirror · {step.role} · {step.observation.size}" if alone else step.role)
        elif not step and feed.player != EVERYONE:
            self._shown.pop(mirror, None)
            mirror.caption(feed.name if self.has_class("-tiled") else f"Mirror · {feed.name}")
            mirror.say([("This player has not had a turn yet.", "muted")])

    def _stream(self, feeds: list[Feed]) -> None:
        box = self.query_one("#streams")
        while len(self.streams) < len(feeds):
            self.streams.append(Stream())
            box.mount(self.streams[-1])
        box.set_class(len(feeds) > 1, "-several")
        for index, stream in enumerate(self.streams):
            stream.display = index < len(feeds)
            if index < len(feeds):
                stream.follow(feeds[index])

    def on_resize(self) -> None:
        self.set_class(all(have >= need for have, need in zip(self.size, _ROOMY, strict=True)), "-roomy")
        self._draw()

    @on(Moved, "#players")
    def _chosen(self) -> None:
        self._draw()
        self.refresh_bindings()

    def can(self, action: str) -> bool:
        job_state, feed = self.context.job_state, self.players.current
        if action not in ("pause", "resume", "dismiss"):
            return True
        if job_state.planning:
            return False
        if not (feed and (feed.plays or feed is job_state.everyone) and job_state.phase is Phase.PLAYING):
            return False
        state = (
            feed.state
            if feed.player != EVERYONE
            else PlayerState.PAUSED
            if job_state.paused
            else PlayerState.PLAYING
        )
        wanted = {"pause": (PlayerState.PLAYING,), "resume": (PlayerState.PAUSED,)}
        return state in wanted.get(action, (PlayerState.PLAYING, PlayerState.PAUSED))

    def _control(self, verb: str) -> None:
        if (job := self.context.job_state.job) and (feed := self.players.current):
            getattr(job.switches, verb)(None if feed.player == EVERYONE else feed.player)

    def action_pause(self) -> None:
        self._control("pause")

    def action_resume(self) -> None:
        self._control("resume")

    def action_dismiss(self) -> None:
        self._control("stop")

    @on(Picked)
    def action_pick(self) -> None:
        job_state = self.context.job_state
        if finding := self.found.current:
            self.post_message(Visit("claims" if isinstance(finding, Claim) else "findings", finding.id))
        elif not job_state.running and not job_state.result:
            self.post_message(Start(self.context.options))

    async def _arrange(self, whole: bool, tiled: bool) -> None:
        if tiled and len(self.mirrors) == 1:
            self.mirrors += (more := [Mirror() for _ in range(_TILES - 1)])
            await self.query_one("#mirrors").mount(*more)
        for mirror in self.mirrors[1:]:
            mirror.display = tiled
        self.set_class(whole, "-whole").set_class(tiled, "-tiled")
        # The mirrors follow the action only while none has the focus.
        self.can_focus = whole
        self._shown.clear()
        self.take_focus(self if whole else self.players)
        self._draw()

    async def action_tile(self) -> None:
        await self._arrange(not self.has_class("-tiled"), not self.has_class("-tiled"))

    async def action_zoom(self) -> None:
        await self._arrange(not self.has_class("-whole") or self.has_class("-tiled"), False)
