"""Tells the driver of code that the game runs with no probes in it. These listen to Python's audit events."""

from __future__ import annotations

import marshal
import os
import sys

from . import page
from .loading import STANDARD_LIBRARY, files, lent_folder, loaded, roots

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import CodeType
    from typing import Any

# A shorter text that is evaluated is a formula, or the player's own.
_SHORTEST_CODE = 200
_LIBRARIES = ("-packages/", "/vendor/", "/third_party/")


def _own(path: str) -> str:
    """Its name, if it is in the game's folders and the survey did not report it as left out."""
    if path.startswith((STANDARD_LIBRARY, lent_folder)) or path.endswith("customize.py"):
        return ""
    real = os.path.realpath(path)
    root = next((root for root in roots if real.startswith(root)), None)
    if not root or any(folder in real[len(root) - 1 :] for folder in _LIBRARIES):
        return ""
    return os.path.relpath(real, roots[0]) if files.get(real, True) else ""


def note_running(code: Any) -> None:
    names = getattr(code, "co_names", ())
    if names in ((), ("__doc__",)) or any(name.startswith(("__hits_", "_playtroupe")) for name in names):
        return
    path, caller = code.co_filename, sys._getframe(2)
    if os.path.isfile(path):
        if name := _own(path):
            page.log("unmeasured", "loaded", name, str(os.path.getsize(path)))
    elif runner := loaded.get(caller.f_code.co_filename):
        if (size := _size_of(code)) >= _SHORTEST_CODE:
            page.log("unmeasured", "evaluated", os.path.relpath(runner[0], roots[0]), str(size))
    elif caller.f_code.co_name == "_call_with_frames_removed" and not path.startswith("<frozen "):
        # A module that has only its bytecode, or that lies in an archive.
        module = caller.f_back and caller.f_back.f_locals.get("module")
        if name := _own(getattr(module, "__file__", "/")):
            page.log("unmeasured", "loaded", name, str(_size_of(code)))


def _size_of(code: CodeType) -> int:
    """Bytecode is about twice as long as its source."""
    return len(marshal.dumps(code)) // 2


def note_library(path: Any) -> None:
    if isinstance(path, (str, os.PathLike)) and (name := _own(os.fsdecode(path))):
        page.log("unmeasured", "compiled", name, str(os.path.getsize(path)))


def note_import(_: str, path: Any, *details: Any) -> None:
    """Only an extension module has a path in this event."""
    note_library(path)
