"""Keeps states of a game to go back to: parked copies of the engine, each in the sandbox where it was made."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Generic, Protocol, TypeVar

from playtroupe.drivers.contract import Patience
from playtroupe.drivers.piped import Ended, Late
from playtroupe.drivers.relayed.link import Link
from playtroupe.drivers.window.episode import Way, Window, WindowEpisode

_MOST_SANDBOXES, _FEWEST, _MOST, _SECONDS_TO_PARK = 4, 6, 48, 5
# A copy keeps for itself only the pages that play has changed since, which is about a third of them.
_ROOM_KB, _SHARE_KEPT = 1 << 20, 1 / 3


class Launches(Protocol):
    def close(self) -> int | None: ...


Engine = TypeVar("Engine", bound=Launches)


@dataclass(eq=False)
class Snapshot:
    link: Link
    copy: int
    way: Way
    new_window: Callable[[Patience], Window]
    before_resuming: Callable[[], bool] = lambda: True

    @property
    def alive(self) -> bool:
        return self.copy in self.link.parked and not self.link.is_closed


@dataclass(eq=False)
class _Sandbox(Generic[Engine]):
    folder: Path
    engine: Engine
    link: Link | None = None

    @property
    def is_free(self) -> bool:
        return not self.link or self.link.is_closed


class Snapshots(Generic[Engine]):
    def __init__(self, engine_in: Callable[[Path], Engine]) -> None:
        self._engine_in = engine_in
        self._sandboxes: list[_Sandbox[Engine]] = []
        self._kept: list[Snapshot] = []
        """In both, the one that has been used least lately comes first."""
        self._left: list[int | None] = []

    def launch(self, folder: Path, start: Callable[[Engine], Link]) -> Link:
        """In a sandbox of its own, so that it can stay when others are started."""
        sandbox = next((each for each in self._sandboxes if each.is_free and each.folder == folder), None)
        if not sandbox:
            if len(self._sandboxes) >= _MOST_SANDBOXES:
                self._end(self._sandboxes[0])
            self._sandboxes.append(sandbox := _Sandbox(folder, self._engine_in(folder)))
        sandbox.link = start(sandbox.engine)
        self._touch(sandbox.link)
        return sandbox.link

    def _touch(self, link: Link) -> None:
        self._sandboxes.sort(key=lambda each: each.link is link)

    def _end(self, sandbox: _Sandbox[Engine]) -> None:
        self._sandboxes.remove(sandbox)
        if sandbox.link:
            sandbox.link.close()
        self._left.append(sandbox.engine.close())

    def take(
        self, episode: WindowEpisode, link: Link, new_window: Callable[[Patience], Window]
    ) -> Snapshot | None:
        if not any(each.link is link for each in self._sandboxes):
            return None
        way = episode.way_here()
        with suppress(Ended, Late):
            answer = link.call("park", {}, _SECONDS_TO_PARK)
            if (copy := answer["copy"]) > 0 and link.tell_the_relay("keep", copy, answer["files"]):
                link.parked.add(copy)
                self._kept = [
                    *(each for each in self._kept if each.alive),
                    Snapshot(link, copy, way, new_window),
                ]
                self._make_room(way.seen.memory_kb or 1)
                return self._kept[-1]
        return None

    def _make_room(self, memory_kb: int) -> None:
        """One of the game's start stays, since every other way can be played from it."""
        most = max(_FEWEST, min(_MOST, int(_ROOM_KB / (_SHARE_KEPT * memory_kb))))
        for old in [each for each in self._kept[:-1] if each.way.records][: max(0, len(self._kept) - most)]:
            self._kept.remove(old)
            old.link.parked.remove(old.copy)
            old.link.tell_the_relay("drop", old.copy)
            if not (old.link.parked or old.link.is_playing):
                old.link.close()

    def resume(self, snapshot: Snapshot) -> bool:
        if not (snapshot.alive and snapshot.before_resuming() and snapshot.link.resume(snapshot.copy)):
            snapshot.link.parked.discard(snapshot.copy)
            return False
        self._kept.sort(key=lambda each: each is snapshot)
        self._touch(snapshot.link)
        return True

    def close(self) -> list[int | None]:
        """For each sandbox, how many processes outlived it."""
        while self._sandboxes:
            self._end(self._sandboxes[0])
        return self._left
