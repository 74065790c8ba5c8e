"""Finds the quickest route on which a game comes up, by starting it."""

import re
from collections.abc import Callable
from typing import NamedTuple

from playtroupe.drivers.desktop.love import Love
from playtroupe.drivers.desktop.stage import GET_A_DISPLAY, GET_OPENGL, Route, has_a_display
from playtroupe.model.errors import LaunchError
from playtroupe.model.observation import Activity, Observation
from playtroupe.model.text import last_lines

_NO_OPENGL = re.compile(r"\bE?GLX?\b|OpenGL|swrast")
_NO_DISPLAY = re.compile(r"display|\bX11\b|X server|GLFW|Headless", re.IGNORECASE)


class Found(NamedTuple):
    route: Route
    love: Love | None = None
    is_a_guess: bool = False


class Trial(NamedTuple):
    seen: Observation
    has_an_agent: bool
    """On SDL's routes, the game has asked SDL for a window."""
    love: Love | None

    @property
    def came_up(self) -> bool:
        return self.has_an_agent and self.seen.activity is Activity.READY


def _no_xvfb(cause: str) -> LaunchError:
    return LaunchError(f"{cause}, and Xvfb is not installed.", f"Install it: {GET_A_DISPLAY}")


def find_route(name: str, chosen: Route | None, start: Callable[[Route], Trial]) -> Found:
    """A game that comes up on none stays on the first, where its failure is reported as any other."""
    if chosen not in (None, Route.SDL) and not has_a_display():
        raise _no_xvfb(f"The route {chosen} needs a display")
    if chosen is Route.X11:
        return Found(chosen)
    first = start(chosen or Route.SDL)
    if first.came_up or chosen:
        return Found(chosen or Route.SDL, first.love)
    if has_a_display() and not first.has_an_agent:
        return Found(Route.X11)
    for route in (Route.SDL_ON_X11, Route.X11) if has_a_display() else ():
        if (trial := start(route)).came_up:
            return Found(route, trial.love)
    said = last_lines(first.seen.output, 3)
    if first.has_an_agent and _NO_OPENGL.search(said):
        raise LaunchError(f"{name} could not get OpenGL:\n{said}", f"Install Mesa: {GET_OPENGL}")
    if not first.has_an_agent and _NO_DISPLAY.search(said):
        raise _no_xvfb(f"{name} needs a display")
    return Found(Route.SDL, first.love)
