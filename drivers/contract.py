"""What every driver does. A crash is a value in an observation; an exception is never the game's fault."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, Protocol, runtime_checkable

from playtroupe.model.actions import Action, Cheat
from playtroupe.model.code.source import Code
from playtroupe.model.game import Clock, Game, Setup
from playtroupe.model.observation import Observation

if TYPE_CHECKING:
    from PIL.Image import Image


class Patience(NamedTuple):
    """Seconds to wait for the game, in place of its own timeouts."""

    step: float | None = None
    startup: float | None = None


FULL_PATIENCE = Patience()


class Episode(Protocol):
    """One life of the game. It knows nothing of players or findings."""

    def observe(self) -> Observation:
        """The latest settled state."""

    def act(self, action: Action) -> Observation:
        """Does one thing and waits until the game has settled, ended or stalled."""

    def screenshot(self) -> bytes | None:
        """A PNG of the latest state, where the game draws one. It does not change the play."""

    def freeze(self) -> None:
        """Keeps the game from running on until the next action, whatever clock it has."""

    def clock_gap(self) -> str | None:
        """Why the clock that was asked for does not hold for this game, if it does not."""

    def close(self) -> None:
        """Ends every process of the episode and throws away what it wrote."""


class Driver(Protocol):
    """Runs one episode at a time, for the thread that opened it."""

    def clocks(self) -> tuple[Clock, ...]:
        """The clocks that it can offer on this machine, the most controlled first."""

    def start(self, setup: Setup, patience: Patience = FULL_PATIENCE) -> Episode:
        """Launches the game and waits for its first screen."""

    def conditions(self) -> dict[str, str]:
        """What is really in force, such as the sandbox."""

    def caveats(self) -> list[str]:
        """What this machine keeps the driver from doing."""

    def build(self) -> str:
        """A hash that changes when the game does."""

    def close(self) -> int | None:
        """Returns how many processes outlived their episodes, or None if that could not be checked."""


@runtime_checkable
class SeesInside(Protocol):
    """A driver may also be this. It is not public API yet."""

    def code(self, setup: Setup) -> Code:
        """The first call starts the game, to find its code."""

    def start_with_instruments(self, setup: Setup, patience: Patience, explain: bool) -> Episode:
        """As `start`, with `signals` on each observation. With `explain`, they also say where errors were raised."""


class Snapshot(Protocol):
    alive: bool
    """The driver drops old ones to stay within its limits."""


@runtime_checkable
class Rewinds(Protocol):
    """A driver may also be this. It is not public API yet."""

    def can_rewind(self, setup: Setup) -> bool: ...

    def start_for_snapshots(self, setup: Setup, patience: Patience, explain: bool | None) -> Episode:
        """As `start_with_instruments`, or as `start` if `explain` is None."""

    def snapshot(self, episode: Episode) -> Snapshot | None:
        """Of an episode from `start_for_snapshots` or `resume`, which then plays on. None where that is unsafe."""

    def resume(self, snapshot: Any, patience: Patience) -> Episode | None:
        """An episode that stands where the snapshot was taken. None if that has been lost."""


@runtime_checkable
class StartsWarm(Protocol):
    """A driver may also be this. It is not public API yet."""

    def start_warm(self, setup: Setup, inside: bool) -> Episode | None:
        """As `start`, or `start_with_instruments`, from a copy of a runtime that has already loaded. None if it cannot.

        What the runtime drew as it loaded, such as the order of its sets, is not that of the seed. The caller has to
        check that the game plays the same.
        """


@runtime_checkable
class Hurries(Protocol):
    """An episode may also be this. It is not public API yet."""

    def way_here(self) -> object:
        """What has been played, for `hurry`."""

    def hurry(self, way: Any) -> bool:
        """From some point on that way, with no look between the steps. False if it has ended up anywhere else."""


@runtime_checkable
class Cheats(Protocol):
    """An episode may also be this. It is not public API yet."""

    def cheat(self, cheat: Cheat) -> Observation:
        """It takes instruments. A note on the observation says so if it could not be done."""


@runtime_checkable
class Loads(Protocol):
    """A driver may also be this. It is not public API yet."""

    def loadable(self) -> tuple[str, ...]:
        """The game's files that a cheat can load."""


class Glance(NamedTuple):
    printed: bytes
    is_ready: bool
    """The game waits for more. Otherwise the episode's `observe` says what has become of it."""


@runtime_checkable
class Bursts(Protocol):
    """An episode may also be this. It is not public API yet."""

    def glance(self, action: Action) -> Glance:
        """Plays exactly as `act` does, but reads neither the screen nor the signals."""

    def hits(self) -> tuple[int, ...]:
        """As in `Signals`, of all the steps since they were last read."""


@runtime_checkable
class SkipsDrawing(Protocol):
    """An episode may also be this. It is not public API yet."""

    draws: bool
    """While this is off, steps are quicker, and a screenshot may show an earlier one. The play is the same."""


@runtime_checkable
class StartsUndrawn(Protocol):
    """A driver may also be this. All apply to the next episode. It is not public API yet."""

    draws: bool
    """As in `SkipsDrawing`, for the first screen."""
    pictures: bool
    """While this is off, no screenshot will be asked for, so nothing at all has to be drawn."""
    rehearses: bool
    """While this is on, nothing will be verified, so input may take a quicker way than a player's does."""


@runtime_checkable
class Renders(Protocol):
    """A driver whose usual episodes draw nothing may also be this. It is not public API yet."""

    can_render: bool
    """It can do so here, and `start` does not do it already."""

    def start_rendered(self, setup: Setup) -> Episode:
        """As `start`, with screenshots."""


@runtime_checkable
class Films(Protocol):
    """A driver may also be this. It is not public API yet."""

    def film(self, show: "Callable[[int, Image], None]") -> None:
        """Its later episodes show their frames as they play, each with the game's time in milliseconds."""


@runtime_checkable
class Relaunches(Protocol):
    """A driver may also be this. It is not public API yet."""

    def can_relaunch(self) -> bool: ...

    def relaunch(self, cut: bool) -> Episode:
        """After an episode whose setup `keeps_files` has been closed. See `Relaunch`."""


def renders(driver: Driver) -> bool:
    return isinstance(driver, Renders) and driver.can_render


class Diagnosis(NamedTuple):
    """One line of `playtroupe doctor`."""

    name: str
    status: Literal["ok", "limited", "missing", "failed", "not run"]
    detail: str
    repair: str = ""


class DriverKind(Protocol):
    """A module or object that the registry knows by name. Importing it has to be quick."""

    DEFAULTS: dict[str, Any]
    """Config fields that differ for its games, unless the user sets them."""

    def detect(self, target: str) -> dict[str, Any] | None:
        """If this path or URL is one of its games, the config's fields for it: at least `target` or `command`."""

    def open(self, game: Game, should_stop: Callable[[], bool]) -> Driver:
        """`should_stop` is asked during long steps, which then raise `Interrupted`."""


class Checkup(Protocol):
    """What `playtroupe doctor` asks of a driver. A kind may have one, from a function `checkup()`."""

    def diagnose(self) -> list[Diagnosis]:
        """What it needs of this machine. If a line is `missing`, it cannot run."""

    def write_game(self, folder: Path, broken: bool) -> dict[str, Any]:
        """A tiny game, with its config's fields. The broken one soon raises an error that says `planted`."""
