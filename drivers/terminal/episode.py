"""One life of a terminal game."""

import os
import re
import signal
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from playtroupe.drivers.contract import Glance, Patience
from playtroupe.drivers.instruments.reader import PageReader
from playtroupe.drivers.process import lineage
from playtroupe.drivers.process.launcher import Launcher
from playtroupe.drivers.process.preload.shared_page import SharedPage
from playtroupe.drivers.sandbox.isolation import Excuse
from playtroupe.drivers.terminal import keyboard
from playtroupe.drivers.terminal.rest import RestWaiter, Stopped
from playtroupe.drivers.terminal.timekeepers import RealTime, Step, VirtualTime
from playtroupe.model.actions import Action, Cheat, Click, Key, Resize, Text, Wait, typed_by
from playtroupe.model.config import Launch
from playtroupe.model.errors import ToolFault
from playtroupe.model.game import Clock, Pace, Setup
from playtroupe.model.observation import STALLED, Activity, Exit, Observation
from playtroupe.model.obstacle import Obstacle

_CURSOR_VISIBLE = 25
_PROBE_SECONDS = 0.5
_NO_PEER = (
    "The game waited with a network socket open. It gets no network, so play beyond that was not tested."
)
_WINDOW_LIBRARY = re.compile(
    rb"/lib(?:SDL|glfw|raylib|sfml-window|allegro|Qt\dGui|gtk-|tk\d|GL\.|EGL\.|vulkan)"
)
_MOVES_BETWEEN_ROWS = re.compile(rb"\x1b\[[0-9;]*[HAfdF]")


class Saved(NamedTuple):
    latest: Observation
    realtime: bool
    has_listened: bool
    animating: bool
    signals: tuple[PageReader, object] | None


class TerminalEpisode:
    def __init__(
        self,
        launch: Launch,
        setup: Setup,
        waiter: RestWaiter,
        launcher: Launcher,
        page: SharedPage | None,
        *,
        exit_of: Callable[[int], Exit],
        patience: Patience,
        excuse: Excuse | None = None,
        reader: PageReader | None = None,
        end: Callable[[], None] | None = None,
    ) -> None:
        """`end` takes the place of ending all that was launched."""
        self._launch, self._setup, self._waiter, self._launcher, self._page = (
            launch,
            setup,
            waiter,
            launcher,
            page,
        )
        self._terminal = waiter.terminal
        self._exit_of, self._excuse = exit_of, excuse
        self._patience = patience.step or launch.timeouts.hang
        self._startup_patience = patience.startup or launch.timeouts.startup
        self._realtime = setup.pace is Pace.REALTIME
        self._reader, self._end = reader, end or launcher.end_episode
        self._closed = self._has_listened = self._has_glanced = self._full_screen = False
        self._time: RealTime | VirtualTime = RealTime(waiter)
        if page and setup.clock is Clock.VIRTUAL:
            self._time = VirtualTime(waiter, page, launch.timeouts.hang)
        self._latest = Observation("", size=setup.size)
        self._drawn_bytes = -1
        self._frozen: list[int] = []

    def begin(self) -> None:
        self._settle(Step(self._launch.step_ms / 1000, self._realtime, first=True), self._startup_patience)

    def saved(self) -> Saved:
        animating = isinstance(self._time, VirtualTime) and self._time.animating
        signals = (self._reader, self._reader.saved()) if self._reader else None
        return Saved(self._latest, self._realtime, self._has_listened, animating, signals)

    def go_on_from(self, saved: Saved) -> None:
        """In place of `begin`."""
        self._latest, self._realtime, self._has_listened = saved[:3]
        self._drawn_bytes, self._full_screen = 0, saved.latest.full_screen
        if isinstance(self._time, VirtualTime):
            self._time.animating = saved.animating

    def observe(self) -> Observation:
        return self._latest

    def act(self, action: Action) -> Observation:
        self._wake()
        if self._reader:
            self._reader.begin_step(typed_by(action))
        step = self._send(action)
        stalled = self._latest.activity in STALLED
        seen = self._settle(step, min(self._patience, _PROBE_SECONDS) if stalled else self._patience)
        if stalled and seen.activity in STALLED and not seen.input_unread:
            # It takes keys without ever coming to rest: a loop that polls.
            self._realtime = True
        return seen

    def cheat(self, cheat: Cheat) -> Observation:
        """The game does not run, so its screen stays as it is."""
        reader, pid = self._reader, self._waiter.watch.last_process()
        is_done = reader and reader.cheat(cheat, pid)
        self._latest = replace(
            self._latest,
            printed="",
            seconds=0,
            signals=reader.read(pid)._replace(memory=()) if reader else None,
            notes=() if is_done else (cheat.refusal,),
        )
        return self._latest

    def glance(self, action: Action) -> Glance:
        terminal = self._terminal
        if self._latest.activity is not Activity.READY:
            is_ready = self.act(action).activity is Activity.READY
            return Glance(bytes(terminal.output), is_ready)
        self._wake()
        if self._reader and not self._has_glanced:
            self._reader.begin_burst()
        self._has_glanced = True
        step, began = self._send(action), time.monotonic()
        if (activity := self._run(step, self._patience)) is not Activity.READY:
            self._look(step, activity, began)
        return Glance(bytes(terminal.output), activity is Activity.READY)

    def hits(self) -> tuple[int, ...]:
        return self._reader.hits() if self._reader else ()

    def _wake(self) -> None:
        if self._closed or self._latest.over:
            raise ToolFault("An action was sent to a game that has ended.")
        if self._frozen:
            _signal_all(self._frozen, signal.SIGCONT)
            self._frozen = []

    def _send(self, action: Action) -> Step:
        terminal, screen = self._terminal, self._terminal.screen
        step = Step(self._launch.step_ms / 1000, self._realtime)
        self._waiter.watch.begin_step()
        match action:
            case Text(text, enter):
                terminal.send(keyboard.typed_bytes(f"{text}\r" if enter else text))
            case Key(name, hold_ms):
                terminal.send(keyboard.key_bytes(name, screen.mode(keyboard.APPLICATION_CURSOR)))
                if name == "Escape":
                    step = step._replace(escape=True)
                if hold_ms:
                    step = step._replace(seconds=hold_ms / 1000, exact=True)
            case Click():
                terminal.send(keyboard.click_bytes(action, screen))
            case Wait(ms):
                terminal.send(b"")
                step = Step(ms / 1000, exact=True)
            case Resize(size):
                terminal.resize(size)
                self._drawn_bytes = -1
            case _:
                terminal.send(b"")  # A terminal has no such input.
        return step

    def screenshot(self) -> bytes | None:
        return None

    def freeze(self) -> None:
        if self._setup.clock is not Clock.VIRTUAL and not (self._closed or self._frozen):
            keeper = self._launcher.pid
            self._frozen = list(
                lineage.descendants(keeper) if lineage.HAS_PROC else lineage.portable_descendants(keeper)
            )
            _signal_all(self._frozen, signal.SIGSTOP)

    def _settle(self, step: Step, patience: float) -> Observation:
        began = time.monotonic()
        return self._look(step, self._run(step, patience), began)

    def _run(self, step: Step, patience: float) -> Activity:
        self._waiter.begin_step(patience)
        try:
            self._time.run(step)
        except Stopped as stopped:
            activity = stopped.activity
        else:
            activity = Activity.READY
            self._has_listened |= not (self._waiter.unread or step.exact)
        if self._terminal.output:
            self._full_screen = self._is_full_screen()
        return activity

    def _look(self, step: Step, activity: Activity, began: float) -> Observation:
        waiter, terminal, screen, page = self._waiter, self._terminal, self._terminal.screen, self._page
        if page and (activity is not Activity.READY or self._setup.clock is not Clock.VIRTUAL):
            page.refresh()
        changed = terminal.printed_bytes != self._drawn_bytes
        self._drawn_bytes = terminal.printed_bytes
        last, fault = self._latest, page.take_fault() if page else None
        pid = waiter.watch.last_process() if activity is Activity.READY else 0
        signals = (
            self._reader.read(pid, not self._full_screen, bytes(terminal.output)) if self._reader else None
        )
        if fault and signals and self._reader:
            signals = signals._replace(failures=signals.failures + self._reader.frames_of(fault))
        self._latest = Observation(
            text=screen.text() if changed else last.text,
            styled=screen.styled() if changed else last.styled,
            size=terminal.size,
            cursor=screen.cursor() if changed else last.cursor,
            cursor_visible=screen.mode(_CURSOR_VISIBLE) if changed else last.cursor_visible,
            printed=terminal.output.decode("utf-8", "replace"),
            reads_lines=terminal.reads_lines(self._full_screen),
            full_screen=self._full_screen,
            takes_clicks=keyboard.takes_clicks(screen)
            if changed and self._may_take_clicks()
            else last.takes_clicks,
            timer_ms=self._time.timer_ms(),
            activity=activity,
            input_unread=activity in STALLED and waiter.unread,
            exit=None if waiter.exit_status is None else self._exit(waiter.exit_status),
            fault=fault,
            limit=waiter.limit,
            seconds=time.monotonic() - began,
            signals=signals,
        )
        self._has_glanced = False
        if signals and signals.unset:
            self._latest = replace(
                self._latest, notes=tuple(Cheat(name, 0).refusal for name in signals.unset)
            )
        if not self._has_listened and self._latest.input_unread and self._has_a_window():
            self._latest = replace(self._latest, obstacle=Obstacle.of_a_window())
        if (
            self._has_listened
            and self._latest.input_unread
            and activity is not Activity.BUSY
            and self._is_on_the_network()
        ):
            self._latest = replace(self._latest, awaits_network=True, notes=(*self._latest.notes, _NO_PEER))
        if self._excuse:
            self._latest = self._excuse(self._latest, step.first)
        return self._latest

    def _may_take_clicks(self) -> bool:
        """Spares most steps the look at four modes. Long output may have set one in its lost start."""
        terminal = self._terminal
        is_unsure = self._has_glanced or terminal.output_is_cut
        return self._latest.takes_clicks or is_unsure or b"\x1b[?" in terminal.output

    def _is_full_screen(self) -> bool:
        output = self._terminal.output
        if self._terminal.screen.alternate() or _MOVES_BETWEEN_ROWS.search(output):
            return True
        return self._full_screen and b"\n" not in output

    def _exit(self, status: int) -> Exit:
        # Our library notes when the game chose a code that looks like a signal's.
        chosen = status >= 0 and self._page is not None and self._page.chosen_exit_code == status
        return Exit(code=status) if chosen else self._exit_of(status)

    def programs(self) -> list[Path]:
        """The game's live processes, oldest first, each as the link in /proc to what it runs."""
        keeper = self._launcher.pid
        alive = lineage.descendants(keeper) if lineage.HAS_PROC else lineage.portable_descendants(keeper)
        return [Path(f"/proc/{pid}/exe") for pid in sorted(alive)]

    def _is_on_the_network(self) -> bool:
        return any(lineage.has_network_socket(pid) for pid, _ in self._waiter.watch.threads().values())

    def _has_a_window(self) -> bool:
        """With no display, SDL and its like draw into memory and carry on."""
        with suppress(OSError):
            return any(
                _WINDOW_LIBRARY.search(each.with_name("maps").read_bytes()) for each in self.programs()
            )
        return False

    def clock_gap(self) -> str | None:
        if self._page is None:
            return None
        if self._setup.clock is Clock.VIRTUAL and self._page.has_real_timers:
            return "it uses kernel timers (timerfd or timer_create)"
        for pid in {pid for pid, _ in self._waiter.watch.threads().values()}:
            try:
                maps = Path(f"/proc/{pid}/maps").read_bytes()
                program = Path(f"/proc/{pid}/exe")
                name = program.readlink().name
                if _is_go(program):
                    return f"{name} is a Go program, which asks the kernel directly"
            except OSError:
                continue
            if maps and b"libplaytroupe" not in maps:
                return f"{name} does not load our library (it is static, 32-bit or has a clean environment)"
        return None

    def close(self) -> None:
        if self._closed:
            return
        self._closed = True
        try:
            self._end()
        finally:
            self._waiter.watch.close()
            self._terminal.close()
            if self._page:
                self._page.close()


def _signal_all(processes: list[int], number: int) -> None:
    for pid in processes:
        with suppress(OSError):
            os.kill(pid, number)


def _is_go(program: Path) -> bool:
    """By the build id that Go notes in the header, or by its section names at the end."""
    with program.open("rb") as file:
        head = file.read(4096)
        file.seek(max(0, os.fstat(file.fileno()).st_size - 65536))
        return b"Go\0\0" in head or b".go.buildinfo" in head + file.read()
