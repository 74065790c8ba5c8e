"""What `playtroupe doctor` asks of the desktop driver."""

import shutil
from ctypes.util import find_library
from pathlib import Path
from typing import Any

from playtroupe.drivers.contract import Diagnosis
from playtroupe.drivers.desktop.stage import GET_A_DISPLAY, GET_OPENGL, has_a_display, why_none_can_run
from playtroupe.drivers.process.program import OUR_PYTHON

# pygame need not be installed, so it calls SDL itself.
_GAME = """\
import ctypes

sdl = ctypes.CDLL("libSDL2-2.0.so.0")
sdl.SDL_CreateWindow.restype = sdl.SDL_GetWindowSurface.restype = ctypes.c_void_p
sdl.SDL_Init(0x20)
window = ctypes.c_void_p(sdl.SDL_CreateWindow(b"Keys", 0, 0, 160, 120, 0))
event, keys = (ctypes.c_uint32 * 14)(), 0
while True:
    sdl.SDL_FillRect(ctypes.c_void_p(sdl.SDL_GetWindowSurface(window)), None, keys * 40)
    sdl.SDL_UpdateWindowSurface(window)
    sdl.SDL_WaitEvent(event)
    keys += event[0] == 0x300
    if keys == 2 and {broken}:
        raise ValueError("planted")
"""


def _line(name: str, found: object, what_is_lost: str, repair: str) -> Diagnosis:
    return Diagnosis(name, "ok", str(found)) if found else Diagnosis(name, "limited", what_is_lost, repair)


def diagnose() -> list[Diagnosis]:
    if error := why_none_can_run():
        return [Diagnosis("library for windows", "missing", error.cause, error.next_step)]
    sdl = Diagnosis("SDL 2 library", "ok", "For pygame, LÖVE and compiled games")
    if not find_library("SDL2-2.0"):
        detail = "Only games that bring their own, as pygame does, can be played by frames"
        sdl = Diagnosis("SDL 2 library", "missing", detail, "sudo apt install libsdl2-2.0-0")
    return [
        sdl,
        _line(
            "OpenGL",
            find_library("EGL_mesa") and "Mesa, in software",
            "LÖVE and 3D games need it",
            GET_OPENGL,
        ),
        _line("LÖVE", shutil.which("love"), "LÖVE games need it", "sudo apt install love"),
        _line(
            "private display",
            has_a_display() and "Xvfb, for any other program with a window",
            "Only games on SDL can be played",
            GET_A_DISPLAY,
        ),
    ]


def write_game(folder: Path, broken: bool) -> dict[str, Any]:
    (folder / "game.py").write_text(_GAME.format(broken=broken))
    return {"command": [OUR_PYTHON, "game.py"]}
