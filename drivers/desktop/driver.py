"""Launches games that open a window."""

import os
import time
from collections.abc import Callable
from contextlib import ExitStack, closing, suppress
from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from playtroupe.drivers.contract import FULL_PATIENCE, Episode, Patience
from playtroupe.drivers.desktop.love import love_in
from playtroupe.drivers.desktop.players import Habits, InsidePlayer, OutsidePlayer, Player
from playtroupe.drivers.desktop.routes import Found, Trial, find_route
from playtroupe.drivers.desktop.screens import image_of
from playtroupe.drivers.desktop.sight import keys_named_in
from playtroupe.drivers.desktop.stage import Route, Stage
from playtroupe.drivers.desktop.timekeeper import Timekeeper
from playtroupe.drivers.desktop.window import DesktopWindow, Senses
from playtroupe.drivers.instruments.kit import Kit
from playtroupe.drivers.instruments.page import Mode
from playtroupe.drivers.process import lineage
from playtroupe.drivers.process.launcher import Launcher
from playtroupe.drivers.process.preload.shared_page import SharedPage
from playtroupe.drivers.relayed.link import Link
from playtroupe.drivers.relayed.snapshots import Snapshot, Snapshots
from playtroupe.drivers.sandbox.bubblewrap import BubblewrapIsolation
from playtroupe.drivers.sandbox.isolation import Staging
from playtroupe.drivers.sandbox.lasting import LastingFiles
from playtroupe.drivers.sandbox.written_files import TooMuch, WrittenFiles
from playtroupe.drivers.window.episode import WindowEpisode
from playtroupe.drivers.window.reading import HOW_TO_GET_OCR, ScreenReader, can_read
from playtroupe.model.code.source import Code
from playtroupe.model.game import Clock, Game, Setup
from playtroupe.model.schema import Table, validated

if TYPE_CHECKING:
    from PIL.Image import Image

_DISPLAYS = {Route.SDL: "none (SDL)", Route.SDL_ON_X11: "Xvfb (SDL)", Route.X11: "Xvfb"}


class Options(Table):
    route: Route | None = None


class _Life(NamedTuple):
    """One launch, which its copies share."""

    link: Link
    launcher: Launcher
    setup: Setup
    route: Route
    senses: Senses
    skips: bool
    began_ns: int


class DesktopDriver:
    def __init__(self, game: Game, should_stop: Callable[[], bool]) -> None:
        self._game, self._should_stop = game, should_stop
        self._chosen = validated(Options, game.config.options, "[options]").route
        self._stage = stage = Stage(game, should_stop)
        self._lasting = LastingFiles(stage.game, stage.staging)
        self._snapshots = Snapshots(lambda _: Launcher(portable=False))
        self._habits, self._ocr = Habits(), ScreenReader() if can_read() else None
        self._kit: Kit | None = None
        self._code: Code | None = None
        self._keys: tuple[str, ...] = ()
        self._files: dict[Link, WrittenFiles] = {}
        self._on_frame: Callable[[Any], None] | None = None
        self.draws = self.pictures = True
        self.rehearses = False

    def _try(self, route: Route) -> Trial:
        setup = Setup(size=self._game.config.size)
        with closing(self._launch(Found(route, is_a_guess=True), setup, FULL_PATIENCE)) as episode:
            seen, window = episode.observe(), self._window_of(episode)
            love = None if route is Route.X11 else love_in(window.keeper.of_the_game(), self._game)
            return Trial(seen, window.link.is_connected, love)

    @cached_property
    def _found(self) -> Found:
        return find_route(self._game.name, self._chosen, self._try)

    def clocks(self) -> tuple[Clock, ...]:
        return (Clock.VIRTUAL, Clock.SEEDED) if self._found.route is Route.X11 else (Clock.VIRTUAL,)

    def _window(self, life: _Life, page: SharedPage, patience: Patience) -> DesktopWindow:
        config, keeper = self._game.config, Timekeeper(page, life.launcher.pid)
        player: Player = InsidePlayer(life.link, keeper, self._habits, life.skips)
        if life.route is Route.X11:
            is_virtual = life.setup.clock is Clock.VIRTUAL
            player = OutsidePlayer(life.link, keeper, self._habits, is_virtual, self._should_stop)
        self._life = life
        return DesktopWindow(life.link, keeper, player, life.senses, patience.step or config.timeouts.hang)

    @staticmethod
    def _window_of(episode: Episode) -> DesktopWindow:
        assert isinstance(episode, WindowEpisode)
        assert isinstance(episode.window, DesktopWindow)
        return episode.window

    def _launch(
        self,
        found: Found,
        setup: Setup,
        patience: Patience,
        mode: Mode | None = None,
        parks: bool = False,
        cut: bool | None = None,
    ) -> WindowEpisode:
        """`mode` is that of the instruments. `cut` is only given for a relaunch."""
        self._again = partial(self._launch, found, replace(setup, seed=setup.seed + 1), patience, mode, False)
        config, stage, kit = self._game.config, self._stage, self._kit if mode is not None else None
        staging: Staging = stage.staging
        if setup.keeps_files and self.can_relaunch():
            staging = self._lasting.staging(cut is not None, bool(cut))
        env = kit.variables(staging.env) if kit else {}
        env |= found.love.variables(stage.lent, stage.lent_inside, probed=bool(kit)) if found.love else {}
        reader = kit.reader(mode) if kit and mode is not None and mode is not Mode.SURVEY else None
        ocr = self._ocr if self.pictures and mode is not Mode.SURVEY and not found.is_a_guess else None
        senses = Senses(self._habits, reader, self._keys, ocr, staging.excuse)
        launchers, began_ns = [staging.launcher], time.time_ns()

        def launch(launcher: Launcher) -> Link:
            launchers.append(launcher)
            return stage.launch(found.route, setup, env, launcher, staging)

        with ExitStack() as on_failure:
            page = on_failure.enter_context(
                closing(SharedPage(stage.page, setup.seed, setup.clock is Clock.VIRTUAL))
            )
            link = self._snapshots.launch(Path(), launch) if parks else launch(staging.launcher)
            on_failure.callback(link.close)
            link.on_frame = None if found.is_a_guess else self._on_frame
            skips = self.rehearses or not self.pictures
            window = self._window(
                _Life(link, launchers[-1], setup, found.route, senses, skips, began_ns), page, patience
            )
            first = window.begin(patience.startup or config.timeouts.startup)
            on_failure.pop_all()
        return WindowEpisode(window, setup.size, config.step_ms, first)

    def start(self, setup: Setup, patience: Patience = FULL_PATIENCE) -> WindowEpisode:
        return self._launch(self._found, setup, patience)

    def film(self, show: "Callable[[int, Image], None]") -> None:
        def on_frame(frame: Any) -> None:
            if image := image_of(frame[1]):
                show(frame[0], image)

        self._on_frame = on_frame

    def code(self, setup: Setup) -> Code:
        if self._code is None:
            found, staging = self._found, self._stage.staging
            kit = self._kit = Kit(
                self._game, staging.launcher.scratch, staging.isolation.lent, self._should_stop
            )
            if found.love:
                self._code = kit.adopt(found.love.plan(self._stage.lent))
            else:
                with closing(self._launch(found, setup, FULL_PATIENCE, Mode.SURVEY)) as episode:
                    keeper = self._window_of(episode).keeper
                    self._code = kit.survey(
                        lambda: [Path(f"/proc/{pid}/exe") for pid in keeper.of_the_game()]
                    )
            self._keys = keys_named_in(self._code)
        return self._code

    def _mode(self, setup: Setup, explain: bool | None) -> Mode | None:
        if explain is None or not self.code(setup).can_be_seen:
            return None
        return Mode.EXPLAIN if explain else Mode.PLAY

    def start_with_instruments(self, setup: Setup, patience: Patience, explain: bool) -> WindowEpisode:
        return self._launch(self._found, setup, patience, self._mode(setup, explain))

    def can_relaunch(self) -> bool:
        return self._lasting.is_possible

    def relaunch(self, cut: bool) -> WindowEpisode:
        return self._again(cut)

    def can_rewind(self, setup: Setup) -> bool:
        """A copy could not share a display's connection."""
        is_wanted = os.environ.get("PLAYTROUPE_SNAPSHOTS") != "off" and not setup.keeps_files
        is_sandboxed = isinstance(self._stage.staging.isolation, BubblewrapIsolation)
        return is_wanted and is_sandboxed and self._found.route is Route.SDL

    def start_for_snapshots(self, setup: Setup, patience: Patience, explain: bool | None) -> WindowEpisode:
        return self._launch(self._found, setup, patience, self._mode(setup, explain), parks=True)

    def _written(self, life: _Life, window: DesktopWindow) -> WrittenFiles:
        for link in [link for link in self._files if link.is_closed]:
            self._files.pop(link).close()
        if life.link not in self._files:
            isolation = self._stage.staging.isolation
            assert isinstance(isolation, BubblewrapIsolation)
            life.link.tell_the_relay("adopt", window.pid)
            inside = lineage.descendants(life.launcher.pid)[isolation.wrappers]
            self._files[life.link] = WrittenFiles(inside, isolation.places, life.began_ns)
        return self._files[life.link]

    def snapshot(self, episode: Episode) -> Snapshot | None:
        assert isinstance(episode, WindowEpisode)
        life, window = self._life, self._window_of(episode)
        if life.link is not window.link or life.launcher is self._stage.staging.launcher:
            return None
        episode.observe()
        try:
            files = self._written(life, window)
            written = files.read()
        except (OSError, TooMuch):
            return None
        clock, page = window.keeper.page.saved(), window.keeper.page

        def put_back() -> bool:
            nonlocal page
            with suppress(OSError, TooMuch):
                files.put_back(written)
                (page := SharedPage(self._stage.page, life.setup.seed, True)).put_back(clock)
                return True
            return False

        snapshot = self._snapshots.take(
            episode, life.link, lambda patience: self._window(life, page, patience)
        )
        if snapshot:
            snapshot.before_resuming = put_back
        return snapshot

    def resume(self, snapshot: Snapshot, patience: Patience) -> WindowEpisode | None:
        if not self._snapshots.resume(snapshot):
            return None
        way = snapshot.way
        return WindowEpisode(snapshot.new_window(patience), way.seen.size, self._game.config.step_ms, way)

    def conditions(self) -> dict[str, str]:
        return self._stage.staging.conditions | {"display": _DISPLAYS[self._found.route]}

    def caveats(self) -> list[str]:
        caveats = [
            *self._stage.staging.caveats,
            "Softlocks were not looked for: what takes input cannot be told.",
        ]
        if self._found.route is Route.X11:
            caveats.append(
                "The game was played from outside, by its picture. The order in which its threads and the display "
                "ran was not controlled, and there were no snapshots."
            )
            caveats += [] if self._ocr else [f"Its text was not read. {HOW_TO_GET_OCR}"]
        return caveats

    @cached_property
    def _build(self) -> str:
        return love.build if (love := self._found.love) else self._stage.staging.build()

    def build(self) -> str:
        return self._build

    def close(self) -> int | None:
        for files in self._files.values():
            files.close()
        if self._kit:
            self._kit.close()
        left = [*self._snapshots.close(), self._stage.staging.launcher.close()]
        return None if None in left else sum(filter(None, left))
