"""Has Python load the probed form of the game's own files, and tells `variables` when the game waits."""

from __future__ import annotations

import marshal
import os
import sys

from . import loading, page, unmeasured, variables

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from types import FrameType
    from typing import Any

_SourceFileLoader = sys.modules["_frozen_importlib_external"].SourceFileLoader
_plain_code = _SourceFileLoader.get_code
_LISTENERS: dict[str, Callable[..., None]] = {
    "open": loading.note_opening,
    "exec": unmeasured.note_running,
    "import": unmeasured.note_import,
    "ctypes.dlopen": unmeasured.note_library,
    "object.__getattr__": loading.note_attribute,
}


def _get_code(loader: Any, name: str) -> Any:
    if name == "selectors":
        _watch_event_loops.append(True)
    elif _watch_event_loops and hasattr(sys.modules.get("selectors"), "DefaultSelector"):
        _watch_event_loops.clear()
        _wrap_select(sys.modules["selectors"].DefaultSelector)
    return loading.probed(loader.get_filename(name)) or _plain_code(loader, name)


_watch_event_loops: list[bool] = []


def _wrap_select(selector: Any) -> None:
    """A game on asyncio never calls anything that reads input. It waits here."""
    plain = selector.select

    def select(self: Any, timeout: float | None = None) -> Any:
        if timeout is None or timeout > 0:
            variables.before_wait(None)
        return variables.after_wait(plain(self, timeout))

    selector.select = select


def _run_main(path: str) -> None:
    """Python reads the main script with no loader, so we run it in Python's place, and then exit."""
    if not (code := loading.probed(path)):
        return
    main = vars(sys.modules["__main__"])
    main.update(__file__=path, __cached__=None, __loader__=_SourceFileLoader("__main__", path))
    try:
        exec(code, main)
    except SystemExit:
        raise
    except BaseException as error:
        trace = error.__traceback__ and error.__traceback__.tb_next
        sys.excepthook(type(error), error.with_traceback(trace), trace)
        sys.exit(130 if isinstance(error, KeyboardInterrupt) else 1)
    sys.exit()


def _hear(event: str, arguments: tuple[Any, ...]) -> None:
    if event == "builtins.input":
        variables.before_wait(None)
    elif event == "cpython.run_file":
        _run_main(arguments[0])
    elif event in _LISTENERS:
        try:  # noqa: SIM105
            _LISTENERS[event](*arguments)
        except Exception:  # It would be raised in the game, which has done nothing wrong.
            pass


def _note_errors(frame: FrameType, event: str, details: Any) -> Callable[..., Any] | None:
    if frame.f_code.co_filename not in variables.own_files:
        return None
    frame.f_trace_lines = False
    if event == "exception":
        trace = details[2] and details[2].tb_next
        while trace and trace.tb_frame.f_code.co_filename not in variables.own_files:
            trace = trace.tb_next
        if not trace:
            variables.log_failure(frame)
    return _note_errors


def attach(folder: str) -> None:
    if page.header[page.MODE] == page.SURVEY:
        __import__("survey", globals(), level=1).attach(folder)
        return
    with open(f"{folder}/python-files", "rb") as listing:
        files, loading.roots[:] = marshal.loads(listing.read())
    loading.files.update(files)
    if os.path.exists(expressions := f"{folder}/state.json"):
        __import__("state", globals(), level=1).attach(expressions)
    _SourceFileLoader.get_code = _get_code
    _hear.__cantrace__ = True  # type: ignore[attr-defined]
    sys.addaudithook(_hear)
    if page.header[page.MODE] == page.EXPLAIN:
        import threading

        threading.settrace(_note_errors)
        sys.settrace(_note_errors)
