"""Launches Godot projects."""

import os
import shutil
import sys
from collections.abc import Callable
from contextlib import ExitStack, closing
from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path
from typing import Literal

from playtroupe.drivers.contract import FULL_PATIENCE, Episode, Patience
from playtroupe.drivers.godot import addon, csharp
from playtroupe.drivers.godot.engine import Engine, find_godot, mismatches
from playtroupe.drivers.godot.errors import ErrorReader
from playtroupe.drivers.godot.inputs import FRAME_RATE
from playtroupe.drivers.godot.probing import Probing
from playtroupe.drivers.godot.project import Project
from playtroupe.drivers.godot.sight import Sight
from playtroupe.drivers.godot.staging import Staging
from playtroupe.drivers.godot.substitutes import substituted
from playtroupe.drivers.godot.survey import Survey
from playtroupe.drivers.godot.window import GodotWindow
from playtroupe.drivers.instruments.plan import most_variables
from playtroupe.drivers.relayed.link import Link
from playtroupe.drivers.relayed.parking import library_path
from playtroupe.drivers.relayed.snapshots import Snapshot, Snapshots
from playtroupe.drivers.sandbox.bubblewrap_support import NoSandbox, find_bubblewrap
from playtroupe.drivers.window.episode import WindowEpisode
from playtroupe.model.code.source import Code
from playtroupe.model.config import Word
from playtroupe.model.errors import InputError, LaunchError
from playtroupe.model.game import Clock, Game, Setup
from playtroupe.model.schema import Table, validated
from playtroupe.model.text import last_lines

Display = Literal["headless", "Xvfb", "desktop"]
_IMPORT_SECONDS = 1800
_FIRST_WITH_BACKTRACES = (4, 5)
_DISPLAY_VARIABLES = ("DISPLAY", "XAUTHORITY", "WAYLAND_DISPLAY", "XDG_RUNTIME_DIR")


class Options(Table):
    engine: Word | None = None
    render: bool = False
    screenshots: bool = True
    scene: Word | None = None


def _has_xvfb() -> bool:
    return sys.platform == "linux" and bool(shutil.which("Xvfb"))


def _display(render: bool, sandboxed: bool) -> Display:
    """Xvfb comes first: on the desktop, the user's own mouse and keys would get into the play."""
    if not render:
        return "headless"
    if _has_xvfb():
        return "Xvfb"
    if not sandboxed and (sys.platform == "darwin" or os.environ.keys() & {"DISPLAY", "WAYLAND_DISPLAY"}):
        return "desktop"
    raise LaunchError(
        "Rendering needs Xvfb, which is not installed.",
        "Install it (sudo apt install xvfb), or set render = false.",
    )


def _scene_arguments(project: Project, scene: str | None) -> list[str]:
    if scene is None and not any(project.settings.strings("application", "run/main_scene")):
        raise InputError(
            f"{project.folder} has no main scene.", "Set one in the editor, or set `scene` under [options]."
        )
    if scene is not None and scene.removeprefix("res://") not in project.files:
        raise InputError(f"The project has no scene {scene}.", "Correct `scene` under [options].")
    return [f"res://{scene.removeprefix('res://')}"] if scene else []


class GodotDriver:
    def __init__(self, game: Game, should_stop: Callable[[], bool]) -> None:
        if game.config.command:
            raise InputError(
                "The godot driver takes a project's folder, not a command.",
                'Write target = "FOLDER". To choose the engine, set `engine` under [options].',
            )
        options = validated(Options, game.config.options, "[options]")
        self._game = game
        self._project = project = Project((game.folder / os.path.expanduser(game.config.target)).resolve())  # noqa: PTH111
        self._texts = substituted(project.texts)
        self._survey = Survey(self._texts)
        self._endless: set[str] = set()
        self._engines: dict[Path, Engine] = {}
        self._scene = _scene_arguments(project, options.scene)
        self._sandboxed = not isinstance(find_bubblewrap(), NoSandbox)
        self._display = _display(options.render, self._sandboxed)
        self.can_render = options.screenshots and self._display == "headless" and _has_xvfb()
        program = find_godot(options.engine, game.folder)
        with ExitStack() as on_failure:
            self._staging = on_failure.enter_context(closing(Staging(project, should_stop)))
            self._folder = self._stage(program, should_stop)
            self._engine_in = partial(Engine, program, game, should_stop=should_stop)
            self._engine = self._engines[self._folder] = self._engine_in(self._folder)
            self._snapshots = Snapshots(self._engine_in)
            on_failure.pop_all()

    def _stage(self, program: Path, should_stop: Callable[[], bool]) -> Path:
        with closing(Engine(program, self._game, self._staging.draft, should_stop, in_place=True)) as editor:
            self._version = editor.version()
            self._mismatches = mismatches(program, self._version, self._project.settings)
            if self._version.runs_csharp:
                csharp.check_build(self._project.files)
            return self._staging.ready(self._version.full, lambda: self._import(editor), self._texts)

    def _import(self, editor: Engine) -> None:
        """The editor runs the project's own tool scripts and plugins, so this is sandboxed too."""
        how = ["--import"] if self._version.series >= (4, 3) else ["--editor", "--quit-after", "100"]
        # The editor can crash on a first import, when a plugin needs what is not imported yet.
        for _ in range(2):
            finished, said = editor.run(["--headless", "--path", ".", *how], _IMPORT_SECONDS)
            if finished:
                return
        raise LaunchError(
            f"Godot could not import the project:\n{last_lines(said, 6)}",
            "Check that it opens in the editor.",
        )

    def clocks(self) -> tuple[Clock, ...]:
        return (Clock.VIRTUAL,)

    def _arguments(self, display: Display) -> list[str]:
        how = ["--headless"]
        if display != "headless":
            how = ["--audio-driver", "Dummy", "--disable-vsync", "--single-window"]
        if display == "Xvfb":
            how += ["--display-driver", "x11", "--rendering-method", "gl_compatibility"]
        return [*how, "--fixed-fps", str(FRAME_RATE), "--path", ".", *self._scene]

    def start(self, setup: Setup, patience: Patience = FULL_PATIENCE) -> WindowEpisode:
        return self._start(self._display, setup, patience)

    def start_rendered(self, setup: Setup) -> WindowEpisode:
        # A frame that compiles shaders in software may take long.
        return self._start("Xvfb", setup, Patience(self._game.config.timeouts.startup))

    def can_rewind(self, setup: Setup) -> bool:
        """A copy could not share a display's connection."""
        is_plain = self._display == "headless" and not (setup.keeps_files or self._version.runs_csharp)
        return is_plain and library_path() is not None

    def start_for_snapshots(self, setup: Setup, patience: Patience, explain: bool | None) -> WindowEpisode:
        return self._start(
            self._display, setup, patience, None if explain is None else self._probing, parks=True
        )

    def snapshot(self, episode: Episode) -> Snapshot | None:
        assert isinstance(episode, WindowEpisode)
        window = episode.window
        assert isinstance(window, GodotWindow)
        return self._snapshots.take(
            episode, window.link, partial(self._window, window.link, True, window.probing)
        )

    def resume(self, snapshot: Snapshot, patience: Patience) -> WindowEpisode | None:
        if not self._snapshots.resume(snapshot):
            return None
        way = snapshot.way
        return WindowEpisode(snapshot.new_window(patience), way.seen.size, self._game.config.step_ms, way)

    def loadable(self) -> tuple[str, ...]:
        return (*self._project.scripts, *self._project.scenes)

    def can_relaunch(self) -> bool:
        return self._engine.runner.lasting.is_possible

    def relaunch(self, cut: bool) -> WindowEpisode:
        return self._again(cut)

    @cached_property
    def _probing(self) -> Probing:
        config = self._game.config
        return Probing(
            self._project, self._texts, self._game.folder, config.secrets, config.state_expressions
        )

    def code(self, setup: Setup) -> Code:
        return self._probing.code

    @cached_property
    def _probed_folder(self) -> Path:
        return self._staging.with_scripts(self._folder, self._probing.scripts)

    def start_with_instruments(self, setup: Setup, patience: Patience, explain: bool) -> WindowEpisode:
        return self._start(self._display, setup, patience, self._probing)

    def _window(
        self, link: Link, is_headless: bool, probing: Probing | None, patience: Patience
    ) -> GodotWindow:
        config = self._game.config
        sight = Sight(self._survey, config.step_ms, self._project.scenes)
        errors = ErrorReader(self._project, self._survey, is_headless, offline=self._sandboxed)
        return GodotWindow(link, config, patience, sight, errors, self._endless, probing, not is_headless)

    def _launch(self, display: Display, setup: Setup, folder: Path, cut: bool | None, parks: bool) -> Link:
        seed = self._game.config.seed
        arguments = self._arguments(display) + (["--", seed.flag, str(setup.seed)] if seed.flag else [])
        env = {seed.variable: str(setup.seed)} if seed.variable else {}
        if display == "desktop":
            env |= {name: os.environ[name] for name in _DISPLAY_VARIABLES if name in os.environ}
        if parks:
            return self._snapshots.launch(
                folder, lambda engine: engine.start("play", arguments, env, parks=True)
            )
        if folder not in self._engines:
            self._engines[folder] = self._engine_in(folder)
        engine, lasts = self._engines[folder], setup.keeps_files and self.can_relaunch()
        files = engine.runner.lasting.staging(cut is not None, bool(cut)) if lasts else None
        return engine.start("render" if display == "Xvfb" else "play", arguments, env, files)

    def _start(
        self,
        display: Display,
        setup: Setup,
        patience: Patience,
        probing: Probing | None = None,
        cut: bool | None = None,
        parks: bool = False,
    ) -> WindowEpisode:
        """`cut` is only given for a relaunch."""
        self._again = partial(self._start, display, replace(setup, seed=setup.seed + 1), patience, probing)
        config, link = (
            self._game.config,
            self._launch(display, setup, self._probed_folder if probing else self._folder, cut, parks),
        )
        window = self._window(link, display == "headless", probing, patience)
        hello = {
            "seed": str(setup.seed % 2**62),
            "reseed": not self._survey.seeds_itself,
            "hide": not addon.has_autoload(self._project.settings),
            "move_pointer": display == "Xvfb",
            "endless": sorted(self._endless),
            "instruments": probing and probing.settings(most_variables(config)),
        }
        if probing:
            probing.reader.begin_episode()
        try:
            return WindowEpisode(window, setup.size, config.step_ms, window.begin(hello))
        except BaseException:
            link.close()
            raise

    def conditions(self) -> dict[str, str]:
        return {
            "sandbox": self._engine.runner.sandbox,
            "engine": f"Godot {self._version.full}",
            "display": self._display,
        }

    def caveats(self) -> list[str]:
        headless = self._display == "headless"
        caveats = [*self._engine.runner.caveats, *self._survey.caveats(headless, self._sandboxed)]
        if headless and not _has_xvfb():
            caveats.append("Nothing was drawn. For screenshots, install Xvfb.")
        if self._version.series < _FIRST_WITH_BACKTRACES:
            caveats.append(
                "This engine prints no backtraces, so its own errors, such as a node that is not found, "
                "were not checked. Godot 4.5 and later do."
            )
        # Our own demo is written for every version that we run.
        return caveats if self._game.demo else self._mismatches + caveats

    def build(self) -> str:
        return self._project.build

    def close(self) -> int | None:
        with closing(self._staging):
            left = [*self._snapshots.close(), *(engine.close() for engine in self._engines.values())]
        return None if None in left else sum(filter(None, left))
