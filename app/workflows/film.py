"""Every screen of a replay, for scrubbing. The game plays its actions again, and a long one's screens are cached."""

import threading
from bisect import bisect_right
from collections.abc import Callable, Mapping
from contextlib import ExitStack
from functools import lru_cache
from itertools import takewhile

from playtroupe.evidence.replaying import Frame
from playtroupe.evidence.screens import screen_hash
from playtroupe.model.game import Clock, Game
from playtroupe.model.replay import Replay, change_between
from playtroupe.proving.replays import NO_CLOCK
from playtroupe.workers.remote_session import Opening, Reel, RemoteSession, Step
from playtroupe.workflows.film_cache import Cached, FilmCache

REEL_STEPS = 64
# They are slow to take and do not compress, so only the last steps of a long run get one.
_MOST_SCREENSHOTS = 300
_SNAPSHOTS, _LEAST_SPACING = 100, 100


def caveats(replay: Replay, opening: Opening) -> list[str]:
    """Why these screens may not be the ones that were seen then."""
    if opening.setup.clock is not replay.setup.clock:
        return [NO_CLOCK]
    if change := change_between(replay.build, opening.build):
        return [f"{change} These are today's screens."]
    return ["It ran on the real clock, so these screens may differ."] * (
        replay.setup.clock is not Clock.VIRTUAL
    )


class Film:
    """One thread may read it while another shoots it. Step 0 is the first screen."""

    def __init__(self, replay: Replay) -> None:
        self.replay = replay
        self.shot = 0
        """How many steps can be shown so far."""
        self.finished = False
        self.notes: list[str] = []
        self.symptoms: list[int] = []
        """The steps that show one."""
        self._session: RemoteSession | None = None
        self._closed, self._lock = False, threading.Lock()
        self._starts: list[int] = []
        self._reels: list[Reel] = []
        self._unpacked = lru_cache(maxsize=8)(lambda index: self._reels[index].steps())

    def __getitem__(self, step: int) -> Step:
        index = bisect_right(self._starts, step) - 1
        return self._unpacked(index)[step - self._starts[index]]

    def add(self, reel: Reel) -> None:
        self._reels.append(reel)
        self._starts.append(self.shot)
        self.symptoms += (self.shot + index for index in reel.symptoms)
        self.shot += reel.length

    def find(
        self, text: str, start: int, by: int, also: Mapping[int, str], should_stop: Callable[[], bool]
    ) -> int | None:
        """The next step from `start` whose action, news or text in `also` holds those words. It wraps round."""
        wanted, count = " ".join(text.casefold().split()), self.shot
        for offset in takewhile(lambda _: not should_stop(), range(1, count + 1)):
            step = (start + by * offset) % count
            words = f"{self.replay.actions[step - 1] if step else ''} {self[step].news} {also.get(step, '')}"
            if wanted in " ".join(words.casefold().split()):
                return step
        return None

    def _check(self, reel: Reel, volatile: tuple[str, ...]) -> None:
        replay = self.replay
        if self.notes or not (hashes := replay.hashes[self.shot : self.shot + reel.length]):
            return
        for number, (step, expected) in enumerate(zip(reel.steps(), hashes, strict=False), start=self.shot):
            if (
                expected
                and screen_hash(Frame(step.seen.text, step.seen.styled), replay.volatile, volatile)
                != expected
            ):
                self.notes.append(f"From step {number} on, the screens differ from the recording.")
                return

    def shoot(self, game: Game, on_progress: Callable[[], None], should_stop: Callable[[], bool]) -> None:
        actions = self.replay.actions
        spacing = max(_LEAST_SPACING, len(actions) // _SNAPSHOTS) * (len(actions) > _LEAST_SPACING)
        with ExitStack() as stack:
            session = stack.enter_context(RemoteSession(game, should_stop))
            cache = FilmCache(game, self.replay, session.build())
            if cached := cache.read():
                self.notes += cached.notes
                for reel in cached.reels:
                    self.add(reel)
                self.finished = True
                return
            opening = session.open(self.replay.setup, spacing, inside=True)
            self.notes += caveats(self.replay, opening)
            reel = Reel.of([opening.step])
            while True:
                self._check(reel, game.config.volatile)
                self.add(reel)
                if self.shot > len(actions) or reel.last.seen.over:
                    break
                on_progress()
                pictured = len(actions) - self.shot < _MOST_SCREENSHOTS
                reel = session.play(actions[self.shot - 1 : self.shot - 1 + REEL_STEPS], pictured)
            can_go_back = session.can_go_back()
            with self._lock:
                if can_go_back and not self._closed:
                    self._session = session
                    stack.pop_all()
        if self.shot <= len(actions):
            self.notes.append(f"This time the game ended at step {self.shot - 1}.")
        cache.write(Cached(self._reels, self.notes))
        self.finished = True

    def hand_over(self) -> RemoteSession | None:
        """The game with its snapshots, if it has any. The caller has to close it."""
        with self._lock:
            session, self._session, self._closed = self._session, None, True
        return session

    def close(self) -> None:
        if session := self.hand_over():
            session.close()
