"""Launches terminal games."""

import os
import time
from collections.abc import Callable
from contextlib import closing
from dataclasses import replace
from functools import cached_property
from typing import Any

from playtroupe.drivers.contract import FULL_PATIENCE, Episode, Patience
from playtroupe.drivers.instruments.kit import Kit
from playtroupe.drivers.instruments.page import Mode
from playtroupe.drivers.instruments.reader import PageReader
from playtroupe.drivers.process import lineage, syscalls
from playtroupe.drivers.process.launcher import Launcher
from playtroupe.drivers.process.preload import library_path
from playtroupe.drivers.process.preload.shared_page import SharedPage, with_seed
from playtroupe.drivers.process.runtimes import is_private
from playtroupe.drivers.sandbox.bubblewrap import BubblewrapIsolation
from playtroupe.drivers.sandbox.isolation import Isolation, Preload, Staging
from playtroupe.drivers.sandbox.lasting import LastingFiles
from playtroupe.drivers.sandbox.staging import staging_for
from playtroupe.drivers.sandbox.written_files import TooMuch
from playtroupe.drivers.terminal import parking, proc_watch
from playtroupe.drivers.terminal.episode import TerminalEpisode
from playtroupe.drivers.terminal.rest import RestWaiter
from playtroupe.drivers.terminal.rewinding import Rewindable
from playtroupe.drivers.terminal.screens import emulator
from playtroupe.drivers.terminal.snapshots import Sandbox, Snapshot, Snapshots
from playtroupe.drivers.terminal.terminal import Terminal
from playtroupe.drivers.terminal.watch import QuietWatch, QuietWindow, Watch
from playtroupe.model.code.source import Code
from playtroupe.model.errors import LaunchError
from playtroupe.model.game import Clock, Game, Setup
from playtroupe.model.observation import Exit, Observation

# An agent that is still at work after this is waited for. A game that is only busy is not.
_SURVEY_PATIENCE = Patience(startup=3)
_NOT_EXECUTED = (Exit(code=126), Exit(code=127))


def _settles_exactly() -> bool:
    choice = os.environ.get("PLAYTROUPE_SETTLE") or "exact"
    if choice not in ("exact", "quiet"):
        raise LaunchError(f"PLAYTROUPE_SETTLE is {choice!r}.", "Set it to exact or quiet, or unset it.")
    return choice == "exact" and syscalls.can_be_watched()


def _check_launch(first: Observation, sandboxed: bool) -> None:
    """The programs that start a game report their own failures on its terminal."""
    if sandboxed and first.exit and first.text.startswith("bwrap: "):
        raise LaunchError(
            f"The sandbox could not be set up: {first.output.strip()}", "Check `cwd` and `show`."
        )
    if first.exit in _NOT_EXECUTED and first.text.startswith(("/usr/bin/env: ", "env: ")):
        raise LaunchError(
            f"The game could not be started: {first.output.strip()}",
            "Install what is missing. If it is there, add its folder to `show` in the config.",
        )


class TerminalDriver:
    def __init__(self, game: Game, should_stop: Callable[[], bool]) -> None:
        self._game, self._should_stop = game, should_stop
        self._emulator, self._new_screen = emulator()
        wanted = _settles_exactly()
        self._staging = staging = staging_for(game, should_stop, portable=not wanted)
        self._isolation, self._launcher, self._env = staging.isolation, staging.launcher, staging.env
        self._lasting = LastingFiles(game, staging)
        self._again: Callable[[bool], TerminalEpisode] | None = None
        self._exact = wanted and staging.watchable
        self._window = QuietWindow()
        self._kit: Kit | None = None
        self._code: Code | None = None
        self._library = library_path() if self._exact else None
        self._snapshots = Snapshots()
        self._rewindable: Rewindable | None = None
        self._unseeded: dict[bool, Snapshot | None] = {}
        """By whether it has instruments."""

    def clocks(self) -> tuple[Clock, ...]:
        return tuple(Clock) if self._library else (Clock.REAL,)

    def start(self, setup: Setup, patience: Patience = FULL_PATIENCE) -> TerminalEpisode:
        return self._start(setup, patience, {}, None)

    def code(self, setup: Setup) -> Code:
        if self._code is None:
            kit = self._kit = self._kit or Kit(
                self._game, self._launcher.scratch, self._isolation.lent, self._should_stop
            )
            with closing(self._start(setup, _SURVEY_PATIENCE, kit.variables(self._env), None)) as episode:
                self._code = None if kit.is_preparing else kit.survey(episode.programs)
            if self._code is None:
                with closing(self._start(setup, FULL_PATIENCE, kit.variables(self._env), None)) as episode:
                    self._code = kit.survey(episode.programs)
        return self._code

    def start_with_instruments(self, setup: Setup, patience: Patience, explain: bool) -> TerminalEpisode:
        if not (self.code(setup).can_be_seen and self._kit):
            return self.start(setup, patience)
        reader = self._kit.reader(Mode.EXPLAIN if explain else Mode.PLAY)
        return self._start(setup, patience, self._kit.variables(self._env), reader)

    def can_relaunch(self) -> bool:
        return self._lasting.is_possible

    def relaunch(self, cut: bool) -> TerminalEpisode:
        assert self._again
        return self._again(cut)

    def can_rewind(self, setup: Setup) -> bool:
        wanted = os.environ.get("PLAYTROUPE_SNAPSHOTS") != "off" and setup.clock is Clock.VIRTUAL
        wanted &= not setup.keeps_files
        able = (
            self._library and self._emulator == "ghostty" and lineage.LISTS_CHILDREN and parking.has_pidfds()
        )
        return bool(wanted and able and isinstance(self._isolation, BubblewrapIsolation))

    def start_for_snapshots(self, setup: Setup, patience: Patience, explain: bool | None) -> TerminalEpisode:
        if explain is None or not (self.code(setup).can_be_seen and self._kit):
            return self._start(setup, patience, {}, None, rewindable=True)
        reader = self._kit.reader(Mode.EXPLAIN if explain else Mode.PLAY)
        return self._start(setup, patience, self._kit.variables(self._env), reader, rewindable=True)

    def snapshot(self, episode: Episode) -> Snapshot | None:
        rewindable = self._rewindable
        return rewindable.snapshot() if rewindable and rewindable.episode is episode else None

    def _park_unseeded(self, setup: Setup, inside: bool) -> Snapshot | None:
        reader = self._kit.reader(Mode.PLAY) if inside and self._kit else None
        env = self._kit.variables(self._env) if inside and self._kit else {}
        with closing(
            self._start(setup, FULL_PATIENCE, env, reader, rewindable=True, unseeded=True)
        ) as episode:
            assert self._rewindable
            is_waiting = self._rewindable.page.awaits_its_seed and not episode.observe().printed
            return self._rewindable.snapshot() if is_waiting else None

    def start_warm(self, setup: Setup, inside: bool) -> TerminalEpisode | None:
        config = self._game.config
        if not self.can_rewind(setup) or config.seed.flag or config.seed.variable:
            return None
        inside = inside and self.code(setup).can_be_seen
        if inside not in self._unseeded or ((known := self._unseeded[inside]) and not known.alive):
            self._unseeded[inside] = self._park_unseeded(replace(setup, seed=0), inside)
        kept = self._unseeded[inside]
        return self.resume(kept, FULL_PATIENCE, setup) if kept else None

    def resume(self, snapshot: Any, patience: Patience, start: Setup | None = None) -> TerminalEpisode | None:
        """With a `start`, the snapshot is of a game that waits for its seed, and this is its first step."""
        kept: Snapshot = snapshot
        if kept.alive and not kept.held.are_in_place():
            self._snapshots.drop(kept)
        if not kept.alive:
            return None
        sandbox, setup, saved = kept.sandbox, start or kept.setup, kept.episode
        size, reader = saved.latest.size, saved.signals[0] if saved.signals else None
        self._snapshots.use(kept)
        page = SharedPage(self._launcher.scratch / "page", setup.seed, True)
        page.put_back(with_seed(kept.page, setup.seed) if start else kept.page)
        if reader:
            reader.put_back(saved.signals[1])
        launched = sandbox.clear_terminal(kept.modes, size.rows, size.cols)
        terminal = Terminal(launched, self._new_screen(size, kept.screen), size)  # type: ignore[call-arg]
        watch = proc_watch.ProcWatch(sandbox.launcher.pid, 0, 0, True)
        episode = self._episode(setup, patience, terminal, watch, sandbox.launcher, page, reader, sandbox)
        assert self._rewindable is not None
        try:
            sandbox.files(kept.parked.pid).put_back(kept.files)
            if start:
                self._rewindable.wake(kept)
                episode.begin()
            else:
                episode.go_on_from(saved)
                self._rewindable.follow(kept)
        except BaseException as error:
            sandbox.broken = True
            episode.close()
            if not isinstance(error, OSError | TooMuch | parking.Lost):
                raise
            return None
        return episode

    def _episode(
        self,
        setup: Setup,
        patience: Patience,
        terminal: Terminal,
        watch: Watch,
        launcher: Launcher,
        page: SharedPage | None,
        reader: PageReader | None,
        sandbox: Sandbox | None,
        isolation: Isolation | None = None,
    ) -> TerminalEpisode:
        config = self._game.config
        waiter = RestWaiter(
            terminal, watch, launcher, int(config.limits.output_mb * 2**20), self._should_stop
        )
        rewindable = Rewindable(self._snapshots, sandbox, setup, page, waiter) if sandbox and page else None
        episode = TerminalEpisode(
            config,
            setup,
            waiter,
            launcher,
            page,
            exit_of=(isolation or self._isolation).exit,
            patience=patience,
            excuse=self._staging.excuse,
            reader=reader,
            end=rewindable.end if rewindable else None,
        )
        if rewindable:
            rewindable.episode = episode
        self._rewindable = rewindable
        return episode

    def _start(
        self,
        setup: Setup,
        patience: Patience,
        more_env: dict[str, str],
        reader: PageReader | None,
        rewindable: bool = False,
        staging: Staging | None = None,
        unseeded: bool = False,
    ) -> TerminalEpisode:
        def again(cut: bool) -> TerminalEpisode:
            if reader:
                reader.begin_episode()
            later = replace(setup, seed=setup.seed + 1)
            return self._start(later, patience, more_env, reader, staging=self._lasting.staging(True, cut))

        self._again = again
        lasts = setup.keeps_files and self.can_relaunch()
        staging = staging or (self._lasting.staging(again=False) if lasts else self._staging)
        if setup.clock not in self.clocks():
            raise LaunchError(
                f"The {setup.clock} clock is not available: {self._no_clock}.", "Use the real clock."
            )
        page, preload, sandbox, began_ns = None, None, None, time.time_ns()
        launcher = self._snapshots.launcher() if rewindable else self._launcher
        if self._library and setup.clock is not Clock.REAL:
            preload = Preload(self._library, self._launcher.scratch / "page")
            page = SharedPage(
                preload.page, setup.seed, setup.clock is Clock.VIRTUAL, setup.seeds_v8, unseeded
            )
        try:
            launched = launcher.launch(self._order(staging, setup, preload, more_env))
        except BaseException:
            if page:
                page.close()
            if rewindable:
                self._snapshots.take_back(launcher)
            raise
        if rewindable and isinstance(self._isolation, BubblewrapIsolation):
            self._snapshots.note(sandbox := Sandbox(launcher, launched, self._isolation.places, began_ns))
        terminal = Terminal(launched, self._new_screen(setup.size), setup.size)
        watch: Watch
        if self._exact:
            watch = proc_watch.ProcWatch(
                launcher.pid, launched.pid, self._isolation.wrappers, setup.clock is Clock.VIRTUAL
            )
        else:
            watch = QuietWatch(launched.pid, terminal, self._window)
        episode = self._episode(
            setup, patience, terminal, watch, launcher, page, reader, sandbox, staging.isolation
        )
        try:
            episode.begin()
            _check_launch(episode.observe(), self._isolation.wrappers > 0)
        except BaseException:
            episode.close()
            raise
        return episode

    def _order(
        self, staging: Staging, setup: Setup, preload: Preload | None, more_env: dict[str, str]
    ) -> dict[str, object]:
        config = self._game.config
        arguments = [config.seed.flag, str(setup.seed)] if config.seed.flag else []
        env = more_env | ({config.seed.variable: str(setup.seed)} if config.seed.variable else {})
        order = staging.order(config.limits, arguments, env, preload)
        return order | {"dimensions": (setup.size.rows, setup.size.cols)}

    @property
    def _no_clock(self) -> str:
        if not self._staging.watchable:
            return "this user may not look into the container's processes"
        if not self._exact:
            return "PLAYTROUPE_SETTLE is quiet" if syscalls.can_be_watched() else "it needs Linux's /proc"
        return "its library was not built; install a C compiler, then install Playtroupe again"

    def conditions(self) -> dict[str, str]:
        settling = "exact" if self._exact else "quiet window"
        return self._staging.conditions | {"emulator": self._emulator, "settling": settling}

    def caveats(self) -> list[str]:
        caveats = list(self._staging.caveats)
        if not self._exact:
            caveats.append(
                "Screens were read after a quiet spell, so a slow game may have been seen half drawn."
            )
        if not self._library:
            caveats.append(f"There is no clock control on this machine: {self._no_clock}.")
        if is_private(self._game.folder) and not self._game.config.container:
            caveats.append(
                f"{self._game.folder} is or holds your home, so the game got an empty folder in its place."
            )
        return caveats

    @cached_property
    def _build(self) -> str:
        return self._staging.build()

    def build(self) -> str:
        return self._build

    def close(self) -> int | None:
        if self._kit:
            self._kit.close()
        parked, played = self._snapshots.close(), self._launcher.close()
        return None if parked is None or played is None else parked + played
