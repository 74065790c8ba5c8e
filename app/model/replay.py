"""A replay: all that it takes to play the same episode again, and what should come of it."""

from dataclasses import dataclass
from typing import NamedTuple

from playtroupe.model.actions import Action, Cheat, Key, Relaunch, Resize, Text
from playtroupe.model.game import Setup
from playtroupe.model.size import STANDARD_SIZE
from playtroupe.model.symptoms import Kind, Symptom

MOST_STEPS = 100_000
_LONGEST_USUAL_TEXT = 40
BEST_SCORE = "best score"
"""The name of the route to the highest score that the bots reached."""


def with_image(build: str, image: str) -> str:
    """The build of a game in a container ends in its image's digest."""
    return f"{build}@{image}" if image else build


def image_of(build: str) -> str:
    return build.partition("@")[2]


def change_between(recorded: str, now: str) -> str | None:
    """What to tell the user when a replay meets another build."""
    if recorded in ("", now):
        return None
    if (before := image_of(recorded)) != (after := image_of(now)):
        was, runs = (f"in the image {each}" if each else "in no container" for each in (before, after))
        return f"This was recorded {was}, and now runs {runs}."
    return "The game has changed since this was recorded."


class Goal(NamedTuple):
    name: str
    pattern: str = ""
    at_end: bool = False
    """Only the screen after the last action counts."""
    in_plan: bool = False
    """It is the test plan's goal of that name, and has no pattern."""

    @property
    def experiment(self) -> frozenset[Kind]:
        """As for a symptom."""
        return frozenset([Kind.RULE] if self.in_plan else [])


class Region(NamedTuple):
    """Characters `start` to `end`, the latter excluded, of one row."""

    row: int
    start: int
    end: int


class Waymark(NamedTuple):
    """What a step meant, by which it is found again in a game that has changed."""

    chose: str = ""
    """The label of the option that it picked."""
    ran: tuple[str, ...] = ()
    """Hashes of a few statements that it was the first to run, or that few other steps ran."""


class Caption(NamedTuple):
    """A step in the game's words. It is only for people to read."""

    label: str = ""
    """Of the option that it picked, or what it pointed at."""
    asked: str = ""
    """The question that it answered, if the answer says little by itself."""


class Stake(NamedTuple):
    """A number that a failure may depend on."""

    name: str
    first: int | float | None
    before: int | float | None
    """Just before the step that fails."""
    after: int | float | None = None
    """Only of a rule's names."""


class Phrase(NamedTuple):
    """Words of a report's quote, and how often one of the game's files has them."""

    path: str
    words: str
    times: int


class Origin(NamedTuple):
    """Where a replay's failure comes from. The code is known by hashes, so that no source is shared."""

    asked: str = ""
    """The question that the last input answered."""
    any_input: bool = False
    """Nonsense in place of that input fails too."""
    function: str = ""
    body: str = ""
    statement: str = ""
    """The one that failed, or that printed a report's quote."""
    stakes: tuple[Stake, ...] | None = None
    """None in a replay of format 2."""
    phrases: tuple[Phrase, ...] = ()
    lacked_expected: bool = False
    """The step did not show what the report says that it should."""


class Rate(NamedTuple):
    reproduced: int
    attempts: int


@dataclass(frozen=True, slots=True)
class Replay:
    setup: Setup
    actions: tuple[Action, ...]
    expects: Symptom | Goal | None = None
    build: str = ""
    """A hash of the game's program and scripts when this was recorded."""
    hashes: tuple[str, ...] = ()
    """One for the first screen, then one an action. Empty until it has been replayed."""
    screens: tuple[str, ...] = ()
    """The text behind the hashes, kept for diffs while there is room."""
    volatile: tuple[Region, ...] = ()
    landmarks: tuple[str, ...] = ()
    """A few words for each screen, by which the way is known after a change of looks."""
    fixed: bool = False
    """A recheck has shown that the bug is gone, or a person has said so."""
    waymarks: tuple[Waymark, ...] = ()
    """One an action, once it has been marked."""
    origin: Origin | None = None
    other_seeds: Rate | None = None
    """How often the same actions fail with other seeds, if that was measured."""
    callers: tuple[str, ...] = ()
    """Hashes of all the calls through which its failure has been seen, by any steps."""
    checked: bool = False
    """It is `fixed` on the evidence of a check, so later checks need evidence too."""
    captions: tuple[Caption, ...] = ()
    """One an action, once it has been replayed."""

    @property
    def is_vouched_for(self) -> bool:
        """A person says that it is fixed."""
        return self.fixed and not self.checked

    @property
    def cheats(self) -> list[Cheat]:
        return [action for action in self.actions if isinstance(action, Cheat)]

    @property
    def oddities(self) -> int:
        """How many kinds of thing it takes that few players do."""
        (cols, rows), actions = self.setup.size, self.actions
        texts = [each.text for each in actions if isinstance(each, Text)]
        keys = [each.name for each in actions if isinstance(each, Key)]
        is_small = cols < STANDARD_SIZE.cols or rows < STANDARD_SIZE.rows
        return sum(
            (
                is_small or any(isinstance(each, Resize) for each in actions),
                any(len(text) > _LONGEST_USUAL_TEXT or not text.isprintable() for text in texts),
                any(key.startswith(("Ctrl+", "Alt+")) for key in keys),
                Relaunch(cut=True) in actions,
                bool(self.cheats),
            )
        )

    def without_cheats(self) -> "Replay":
        honest = tuple(action for action in self.actions if not isinstance(action, Cheat))
        return Replay(self.setup, honest, self.expects, self.build, callers=self.callers)

    def unmarked(self) -> "Replay":
        """Without what only holds for these very actions."""
        return Replay(self.setup, self.actions, self.expects, self.build, callers=self.callers)

    def until(self, step: int) -> "Replay":
        """The way to a step, with nothing expected there."""
        return Replay(self.setup, self.actions[:step], build=self.build)
