"""What models say of a game. None of it is a finding, until a person confirms a claim."""

from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path

from playtroupe.model.replay import Replay
from playtroupe.model.results.money import NO_USAGE, Usage

DISCLAIMER = "Claims, impressions and the summary are a model's opinions. They are not findings."
ALWAYS_FOR_HUMANS = "Whether it is fun, how it feels in the hand, and whether people would come back."


class ClaimStatus(StrEnum):
    REPRODUCED = "reproduced"
    UNCHECKED = "unchecked"
    DROPPED = "dropped"
    CONFIRMED = "confirmed"
    DISMISSED = "dismissed"

    @property
    def wording(self) -> str:
        return {
            ClaimStatus.REPRODUCED: "observation reproduced, needs your judgement",
            ClaimStatus.UNCHECKED: "quoted truly, but not replayed",
            ClaimStatus.DROPPED: "dropped",
            ClaimStatus.CONFIRMED: "confirmed by you",
            ClaimStatus.DISMISSED: "dismissed by you",
        }[self]


@dataclass(frozen=True, slots=True)
class Claim:
    """A persona's suspected bug."""

    id: str
    personas: tuple[str, ...]
    title: str
    expected: str
    observed: str
    quote: str
    step: int
    """In the first persona's run."""
    status: ClaimStatus
    reason: str = ""
    """Why it was dropped."""
    screen: str = ""
    replay: Replay | None = None
    path: Path | None = None
    after: tuple[str, ...] = ()
    without: tuple[str, ...] = ()
    """With `after`: what the game must not, or must, have shown before the quote for it to be wrong."""
    finding: str = ""
    """The id of the finding that confirming it has made."""


class Feeling(StrEnum):
    CONFUSION = "confusion"
    FRICTION = "friction"
    LOST = "lost"
    """The first point at which it did not know what to do."""
    DELIGHT = "delight"
    QUIT = "quit"


@dataclass(frozen=True, slots=True)
class Impression:
    persona: str
    kind: Feeling
    text: str
    step: int
    screen: str = ""


class Verdict(StrEnum):
    MET = "met"
    NOT_MET = "not met"
    NOT_TESTED = "not tested"


@dataclass(frozen=True, slots=True)
class Criterion:
    text: str
    verdict: Verdict = Verdict.NOT_TESTED
    persona: str = ""
    step: int | None = None
    quote: str = ""
    """Checked against that step's screen."""
    remark: str = ""


@dataclass(frozen=True, slots=True)
class Theme:
    """One thing that personas said, each in its own words."""

    text: str
    personas: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Evidence:
    persona: str
    step: int
    shows: str


@dataclass(frozen=True, slots=True)
class Summary:
    question: str
    answer: str
    criteria: tuple[Criterion, ...]
    themes: tuple[Theme, ...] = ()
    needs_humans: tuple[str, ...] = (ALWAYS_FOR_HUMANS,)
    model: str = ""
    """Empty when no model wrote it."""
    evidence: tuple[Evidence, ...] = ()
    """The steps that the answer rests on."""


class Ending(StrEnum):
    PLAYING = "playing"
    FINISHED = "finished"
    GAVE_UP = "gave up"
    OUT_OF_ACTIONS = "out of actions"
    STOPPED = "stopped"
    BUDGET = "out of budget"
    MODEL_FAILED = "the model failed"
    FAILED = "failed"


PLAYED_OUT = (Ending.FINISHED, Ending.GAVE_UP, Ending.OUT_OF_ACTIONS)


@dataclass(frozen=True, slots=True)
class Moment:
    """One step of a persona's run. Its number is its place in the run; a new life starts with no action."""

    life: int
    depth: int
    """How many of the life's actions had been played."""
    action: str
    commentary: str
    screen: str
    news: str = ""
    """The words that the step brought up. Version 0.1 did not keep them."""


@dataclass(frozen=True, slots=True)
class PersonaRun:
    persona: str
    model: str
    ending: Ending = Ending.PLAYING
    reason: str = ""
    actions: int = 0
    calls: int = 0
    usage: Usage = NO_USAGE
    cost_usd: float = 0.0
    lives: tuple[Replay, ...] = ()
    moments: tuple[Moment, ...] = ()
    impressions: tuple[Impression, ...] = ()
    criteria: tuple[Criterion, ...] = ()
    memory: tuple[str, ...] = ()
    answers: tuple[tuple[str, str], ...] = ()
    """The brief's feedback questions, each with its answer."""

    def replay_to(self, step: int) -> Replay:
        moment = self.moments[step]
        life = self.lives[moment.life]
        return Replay(life.setup, life.actions[: moment.depth])
