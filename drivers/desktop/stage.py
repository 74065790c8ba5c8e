"""Starts a game in the sandbox, behind the relay, on a display of its own or on none."""

import shutil
import sys
from collections.abc import Callable
from ctypes.util import find_library
from dataclasses import replace
from enum import StrEnum
from pathlib import Path

from playtroupe.drivers.desktop.agent import library_path
from playtroupe.drivers.layout import pixels_of
from playtroupe.drivers.piped import start_piped
from playtroupe.drivers.process import syscalls
from playtroupe.drivers.process.launcher import Launcher
from playtroupe.drivers.process.runtimes import is_private
from playtroupe.drivers.relayed.link import RELAY, Link
from playtroupe.drivers.sandbox.isolation import LENT_FOLDER, Preload, Staging
from playtroupe.drivers.sandbox.staging import staging_for
from playtroupe.model.errors import LaunchError
from playtroupe.model.game import Game, Setup

SCRIPTS = Path(__file__).with_name("scripts")
GET_A_DISPLAY = "sudo apt install xvfb libxtst6"
GET_OPENGL = "sudo apt install libegl1 libegl-mesa0 libgl1-mesa-dri"
_FOR_EVERY_ROUTE = {
    "SDL_AUDIODRIVER": "dummy",
    "ALSOFT_DRIVERS": "null",
    "PULSE_SERVER": "none",
    "SDL_RENDER_DRIVER": "software",
    "SDL_FRAMEBUFFER_ACCELERATION": "0",
    "LIBGL_ALWAYS_SOFTWARE": "1",
    # Each of these would start threads, whose turns differ from play to play.
    "LP_NUM_THREADS": "0",
    "MESA_SHADER_CACHE_DISABLE": "true",
    "OPENBLAS_NUM_THREADS": "1",
    "PYGAME_HIDE_SUPPORT_PROMPT": "1",
    # A traceback that is printed has to arrive in the step that raised it.
    "PYTHONUNBUFFERED": "1",
}
# The relay itself must not run on the game's clock.
_HAND_ON = 'export PLAYTROUPE_PRELOAD="$LD_PRELOAD"; unset LD_PRELOAD; exec "$@"'
_OFFER_TO_SDL = 'export SDL_DYNAMIC_API="${LD_PRELOAD%%:*}" SDL3_DYNAMIC_API="${LD_PRELOAD%%:*}"; '


class Route(StrEnum):
    """Each is also a mode of the relay."""

    SDL = "sdl"
    SDL_ON_X11 = "sdl-on-x11"
    X11 = "x11"


_VARIABLES = {
    Route.SDL: {"SDL_VIDEODRIVER": "offscreen", "EGL_PLATFORM": "surfaceless", "PYOPENGL_PLATFORM": "egl"},
    Route.SDL_ON_X11: {"SDL_VIDEODRIVER": "x11"},
    Route.X11: {"SDL_VIDEODRIVER": "x11"},
}


def why_none_can_run() -> LaunchError | None:
    if not syscalls.can_be_watched():
        return LaunchError("Games in a window can only be played on Linux.", "Use Linux or WSL.")
    if not library_path():
        return LaunchError(
            "Our library for games in a window was not built.",
            "Install a C compiler (sudo apt install gcc), then install Playtroupe again.",
        )
    return None


def has_a_display() -> bool:
    return bool(shutil.which("Xvfb") and find_library("Xtst"))


class Stage:
    def __init__(self, game: Game, should_stop: Callable[[], bool]) -> None:
        if error := why_none_can_run():
            raise error
        self._should_stop, self._python = should_stop, Path(sys.executable).resolve()
        prefix = Path(sys.base_prefix).resolve()
        shown = (
            *game.config.show,
            *map(str, [self._python] if is_private(prefix) else [self._python, prefix]),
        )
        self.game = replace(game, config=game.config.model_copy(update={"show": shown}))
        self.staging = staging = staging_for(self.game, should_stop, portable=False)
        self.lent, self.page = staging.launcher.scratch / LENT_FOLDER, staging.launcher.scratch / "page"
        self.lent_inside = staging.isolation.lent[0]
        shutil.copytree(SCRIPTS, self.lent, ignore=shutil.ignore_patterns("__*"))
        shutil.copyfile(RELAY, self.lent / RELAY.name)

    def launch(
        self, route: Route, setup: Setup, env: dict[str, str], launcher: Launcher, staging: Staging
    ) -> Link:
        """The clock's page has to be there."""
        config, library = self.game.config, library_path()
        assert library
        ours = _FOR_EVERY_ROUTE | _VARIABLES[route] | {"PLAYTROUPE_SCREEN": str(pixels_of(setup.size))}
        env = ours | config.env | env | {"PLAYTROUPE_LENT": self.lent_inside}
        env |= {config.seed.variable: str(setup.seed)} if config.seed.variable else {}
        script = _HAND_ON if route is Route.X11 else _OFFER_TO_SDL + _HAND_ON
        relay = (str(self._python), "-I", "-S", f"{self.lent_inside}/{RELAY.name}", route.value)
        order = staging.order(
            config.limits,
            [config.seed.flag, str(setup.seed)] if config.seed.flag else [],
            env,
            Preload(library, self.page),
            ("/bin/sh", "-c", script, "sh", *relay),
        )
        pipe = start_piped(launcher, order, staging.isolation.exit, self._should_stop, parks=True)
        return Link(pipe, self._should_stop, "the game")
