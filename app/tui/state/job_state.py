"""What is known of the current job. The panes draw from this, and it holds no widget."""

import time
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, NamedTuple

from playtroupe.model.results import events
from playtroupe.model.results.coverage import Coverage
from playtroupe.model.results.events import Phase, PlayerState
from playtroupe.model.results.findings import Finding, Result, Stats
from playtroupe.model.results.opinions import Claim, ClaimStatus
from playtroupe.model.results.rule_checks import RuleResult
from playtroupe.model.text import counted
from playtroupe.tui.state.planning import PLANNER, Planning
from playtroupe.tui.words import terse

if TYPE_CHECKING:
    from playtroupe.jobs.job import Job
    from playtroupe.project.options import Options

SCROLLBACK = 500
EVERYONE = "everyone"
# No persona's name holds a space.
AGENT = "your agent"
_MOST_WAITING_SAMPLES = 48
_SECONDS_TO_SEEM_IDLE = 1.5
_RATE_SECONDS = 3


class Said(NamedTuple):
    name: str
    action: str
    reason: str
    persona: bool


@dataclass(eq=False)
class Feed:
    """One player's stream."""

    player: str
    state: PlayerState = PlayerState.PLAYING
    detail: str = ""
    waiting: str = ""
    consults: bool = False
    """It has called a model. The supervisor and the summary do, though they never act."""
    cost_usd: float = 0.0
    said: deque[Said] = field(default_factory=lambda: deque(maxlen=SCROLLBACK))
    total: int = 0
    actions: int = 0
    latest: events.Acted | None = None
    acted_at: float = float("-inf")

    @property
    def name(self) -> str:
        return self.player.rpartition(":")[2] if self.player != EVERYONE else "Everyone"

    @property
    def persona(self) -> bool:
        return self.player.startswith("persona:")

    @property
    def paid(self) -> bool:
        return (self.persona and self.name != AGENT) or self.consults

    @property
    def plays(self) -> bool:
        return ":" in self.player

    @property
    def status(self) -> str:
        """The roles take turns on the workers, so most of them are waiting at any moment."""
        if self.state is not PlayerState.PLAYING:
            return self.state
        if self.player == PLANNER:
            return self.waiting or "working"
        resting = not self.persona and time.monotonic() - self.acted_at > _SECONDS_TO_SEEM_IDLE
        return self.waiting or ("waiting" if resting else "playing")

    def look_at(self, step: events.Acted) -> None:
        """Only some of a graphical game's samples have a screenshot, and the mirror must not flicker between."""
        last = self.latest
        pictured = last and last.observation.screenshot and last.persona == step.persona
        if step.observation.screenshot or not pictured:
            self.latest = step

    def add(self, step: events.Acted) -> None:
        self.said.append(Said(step.role, terse(step.action or "start"), step.reason, step.persona))
        self.total, self.acted_at = self.total + 1, time.monotonic()
        self.actions += step.action is not None


class JobState:
    def __init__(self, options: "Options") -> None:
        self.options = options
        self.job: Job | None = None
        self.planning: Planning | None = None
        """If the planner runs in place of a job. The bots' rounds are then its own."""
        self.result: Result | None = None
        self.rules: tuple[RuleResult, ...] = ()
        self.phase: Phase | None = None
        self.cancelled = False
        self.conditions: dict[str, str] = {}
        self.stats = Stats()
        self.sampled: events.Sampled | None = None
        self.coverage: Coverage | None = None
        self.everyone = Feed(EVERYONE)
        self.feeds: dict[str, Feed] = {}
        self.findings: dict[str, Finding] = {}
        self.claims: dict[str, Claim] = {}
        """Those that were not dropped."""
        self.shrinking: dict[str, int] = {}
        self.news: list[tuple[tuple[str, str], str]] = []
        """Each has a word and its tone, then the text."""
        self.discoveries: list[int] = []
        """New states in each second of play."""
        self._recent: deque[Stats] = deque()
        self._samples: deque[events.Acted] = deque(maxlen=_MOST_WAITING_SAMPLES)
        self._followed: tuple[bool, int | str] | None = None
        self._followed_at = float("-inf")

    @property
    def is_planning(self) -> bool:
        return self.planning is not None and self.planning.at_work

    @property
    def running(self) -> bool:
        return self.job is not None or self.is_planning

    @property
    def rate(self) -> float:
        """Actions a second, lately."""
        first = self._recent[0] if len(self._recent) > 1 and self.running else Stats()
        seconds = self.stats.play_seconds - first.play_seconds
        return (self.stats.actions - first.actions) / seconds if seconds > 0 else 0.0

    @property
    def cost_usd(self) -> float:
        return max(self.stats.cost_usd, sum(feed.cost_usd for feed in self.feeds.values()))

    @property
    def persona_actions(self) -> int:
        return sum(feed.actions for feed in self.feeds.values() if feed.persona and feed.paid)

    @property
    def paused(self) -> bool:
        states = {feed.state for feed in self.feeds.values() if feed.plays}
        return PlayerState.PAUSED in states and PlayerState.PLAYING not in states

    def feed(self, player: str) -> Feed:
        if player not in self.feeds:
            self.feeds[player] = Feed(player)
        return self.feeds[player]

    def offer(self, step: events.Acted) -> None:
        """In the job's threads. A bot's samples come in bursts, and wait here to be shown evenly."""
        self._samples.append(step)

    def advance(self, everything: bool = False) -> None:
        for _ in range(len(self._samples) if everything else -(-len(self._samples) // 2)):
            self.take(self._samples.popleft())

    def take(self, event: events.Event) -> None:
        match event:
            case events.Acted():
                self._acted(event)
            case events.PhaseBegan(phase, conditions):
                self.phase, self.conditions = phase, conditions
            case events.Progressed(stats):
                self._progressed(stats)
            case events.PlayerChanged(player, state, detail) if self.options.seconds or "persona:" in player:
                self.feed(player).state, self.feed(player).detail = state, detail
            case events.Consulted(player, waiting, cost_usd):
                self.feed(player).consults = True
                self.feed(player).waiting, self.feed(player).cost_usd = waiting, cost_usd
            case events.FindingChanged(finding, replaces):
                self.findings.pop(replaces or "", None)
                self.findings[finding.id] = finding
                self.shrinking.pop(finding.id, None)
            case events.CoverageChanged(coverage):
                self.coverage = coverage
            case events.Sampled():
                self.sampled = event
            case events.RulesCounted(results):
                self.rules = results
            case events.PlannerActed():
                self._planner_acted(event)
            case events.Shrinking(finding, actions):
                self.shrinking[finding] = actions
            case events.RouteFound(route):
                self._tell(
                    "Route", "good", f"Reached {route.name} in {counted(len(route.replay.actions), 'step')}."
                )
            case events.ClaimChanged(claim) if claim.status is not ClaimStatus.DROPPED:
                self.claims[claim.id] = claim
                self._tell("Claim", "warn", f"{claim.personas[-1]} suspects: {claim.title}")
            case events.Impressed(felt):
                self._tell("Felt ", "info", f"{felt.persona}, {felt.kind}: {felt.text}")
            case events.Noted(text):
                self._tell("Note ", "muted", text)

    def _tell(self, word: str, tone: str, text: str) -> None:
        self.news.append(((word, tone), text))

    def _acted(self, step: events.Acted) -> None:
        feed, now = self.feed(step.player), time.monotonic()
        feed.add(step)
        self.everyone.add(step)
        # Following live stays with one game, or the mirror would flicker between them. A persona comes first.
        seat = (step.persona, step.role if step.persona else step.run)
        leader = self.feeds.get(self.everyone.latest.player) if self.everyone.latest else None
        held = leader and leader.persona and leader.state is PlayerState.PLAYING
        idle = not held and now - self._followed_at > _SECONDS_TO_SEEM_IDLE
        if seat == self._followed or idle or (step.persona and not held):
            self._followed, self._followed_at = seat, now
            self.everyone.look_at(step)
        feed.look_at(step)

    def _planner_acted(self, act: events.PlannerActed) -> None:
        if self.planning:
            self.planning.acts.append(act)
        for feed in (self.feed(PLANNER), self.everyone):
            feed.said.append(Said(PLANNER, act.verb, act.text, persona=False))
            feed.total += 1

    def _progressed(self, stats: Stats) -> None:
        if self.planning and stats.play_seconds < self.stats.play_seconds:  # Its next round has begun.
            self.stats, self.discoveries = Stats(), []
            self._recent.clear()
        second = int(stats.play_seconds)
        self.discoveries += [0] * (second + 1 - len(self.discoveries))
        self.discoveries[second] += max(0, stats.states - self.stats.states)
        self.stats = stats
        self._recent.append(stats)
        while stats.play_seconds - self._recent[0].play_seconds > _RATE_SECONDS:
            self._recent.popleft()

    def revise(self, now: Callable[[Finding], Finding | None]) -> None:
        """`now` gives each finding as it stands, or None if it has gone."""
        self.findings = {each.id: each for each in map(now, self.findings.values()) if each}
        if self.result:
            self.result = replace(self.result, findings=tuple(filter(None, map(now, self.result.findings))))

    def end(self, result: Result | None) -> None:
        self.advance(everything=True)
        self.job, self.result, self.phase = None, result, None
        self.shrinking.clear()
        if self.planning:
            self.planning.at_work = False
        for feed in self.feeds.values():
            feed.waiting = ""
            if feed.state in (PlayerState.PLAYING, PlayerState.PAUSED):
                feed.state = PlayerState.STOPPED if feed.plays else PlayerState.FINISHED
        if result:
            self.stats, self.findings = result.stats, {finding.id: finding for finding in result.findings}
            self.rules = result.plan
