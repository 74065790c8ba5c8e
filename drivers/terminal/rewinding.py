"""Takes a snapshot of an episode, and starts another from one."""

import termios
from dataclasses import dataclass, field

from playtroupe.drivers.process.preload.shared_page import ALARM, SharedPage
from playtroupe.drivers.process.syscalls import Waiting
from playtroupe.drivers.sandbox.written_files import TooMuch
from playtroupe.drivers.terminal import parking
from playtroupe.drivers.terminal.episode import TerminalEpisode
from playtroupe.drivers.terminal.held_files import HeldFiles
from playtroupe.drivers.terminal.parking import Copy, Lost
from playtroupe.drivers.terminal.proc_watch import ProcWatch
from playtroupe.drivers.terminal.rest import RestWaiter, Stopped
from playtroupe.drivers.terminal.snapshots import Sandbox, Snapshot, Snapshots
from playtroupe.model.errors import ToolFault
from playtroupe.model.game import Setup
from playtroupe.model.observation import Activity

_SECONDS_TO_COME_TO_REST = 5


@dataclass
class Rewindable:
    """One episode in a sandbox that may outlive it."""

    snapshots: Snapshots
    sandbox: Sandbox
    setup: Setup
    page: SharedPage
    waiter: RestWaiter
    episode: TerminalEpisode = field(init=False)

    def _waiting_process(self) -> int | None:
        """Where a signal goes unnoticed: in a read, which starts again, or in one of our library's waits."""
        watch, terminal = self.waiter.watch, self.waiter.terminal
        alone = watch.alone() if isinstance(watch, ProcWatch) else None
        if not alone or self.episode.observe().activity is not Activity.READY or not self.page.can_be_copied:
            return None
        pid, inner_id, waiting = alone
        in_our_wait = any(timer.owner == inner_id and timer.kind != ALARM for timer in self.page.timers())
        in_our_wait |= self.page.awaits_its_seed
        if not (waiting is Waiting.KEYBOARD or (waiting is Waiting.FILES and in_our_wait)):
            return None
        if terminal.input_unread() or (terminal.half_a_line and terminal.buffers_lines()):
            return None
        return pid if parking.can_be_parked(pid) else None

    def wake(self, kept: Snapshot) -> None:
        """Has the parked process make a copy."""
        copy, self.sandbox.shared = kept.parked.wake(self.page), kept.held
        self.sandbox.play(copy)
        self.waiter.follow(ProcWatch(self.sandbox.launcher.pid, copy.pid, 0, True, copy=True), copy)

    def follow(self, kept: Snapshot) -> None:
        """Also waits until the copy waits as its parent did."""
        self.wake(kept)
        self.waiter.begin_step(_SECONDS_TO_COME_TO_REST)
        try:
            self.waiter.wait(lambda: False)
        except Stopped:
            raise Lost from None
        self.page.refresh()

    def snapshot(self) -> Snapshot | None:
        sandbox, terminal, page = self.sandbox, self.waiter.terminal, self.page
        if sandbox.broken or not (pid := self._waiting_process()):
            return None
        try:
            files, screen = sandbox.files(pid).read(), getattr(terminal.screen, "saved")()  # noqa: B009
            held = HeldFiles.of(pid, sandbox.places)
        except (OSError, TooMuch):
            return None
        if screen is None or not held.can_be_watched:
            return None
        parked = sandbox.playing or Copy(pid, page)
        size = parking.own_bytes(pid) + len(screen)
        state = (files, page.saved(), termios.tcgetattr(terminal.slave), screen, self.episode.saved())
        kept = Snapshot(sandbox, parked, size, self.setup, held, *state)
        sandbox.first = sandbox.first or parked
        sandbox.playing = parked  # So that the sandbox is not ended to make room.
        self.snapshots.add(kept)
        page.ask_to_park()
        try:
            self.follow(kept)
        except (Lost, OSError):
            sandbox.broken = True
            raise ToolFault(
                "The game could not go on after a snapshot.", "Set PLAYTROUPE_SNAPSHOTS=off."
            ) from None
        return kept

    def end(self) -> None:
        sandbox, watch, seen = self.sandbox, self.waiter.watch, self.episode.observe()
        # The keeper has ended the whole sandbox if the game went over a limit.
        if sandbox.snapshots and not (sandbox.broken or seen.limit):
            sandbox.stop_playing(isinstance(watch, ProcWatch) and watch.had_children)
        if not sandbox.snapshots or sandbox.broken or seen.limit:
            self.snapshots.end(sandbox)
