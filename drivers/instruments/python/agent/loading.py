"""The probed form of the game's own files, for each way in which Python comes to run one."""

from __future__ import annotations

import _imp
import builtins
import marshal
import os
import sys

from . import comparisons, handlers, page, variables

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import CodeType
    from typing import Any

lent_folder = os.path.dirname(os.path.dirname(__file__))
files: dict[str, tuple[int, str, str, int, int] | None] = {}
"""By real path: its number, its name in the cache's keys, its key, its first probe and its first site.
None for a file that could not be probed."""
roots: list[str] = []
loaded: dict[str, tuple[str, CodeType]] = {}
"""By the name that tracebacks give it: each loaded file's real path and probed code."""
_opened: dict[str, None] = {}
"""The game's files that it has opened for itself, and may hand to `exec`."""
STANDARD_LIBRARY = os.path.dirname(os.__file__) + "/"


def key_of(name: str, source: bytes) -> str:
    return _imp.source_hash(0, os.fsencode(name) + source).hex()


def code_file(folder: str, key: str) -> str:
    return f"{folder}/cache/{key}.{sys.implementation.cache_tag}"


def probed(path: str, known_as: str = "") -> CodeType | None:
    """`known_as` is the name that its tracebacks give, if that is not `path`."""
    real = os.path.realpath(path)
    if not (known := files.get(real)):
        return None
    number, name, key, first_probe, first_site = known
    try:
        with open(real, "rb") as source, open(code_file(lent_folder, key), "rb") as cached:
            if key_of(name, source.read()) != key:
                return None
            code, names = marshal.loads(cached.read())
    except OSError:
        return None
    hits = page.counters[first_probe:]

    def hit(probe: int, value: Any) -> Any:
        hits[probe] += 1
        return value

    # Among the builtins, they are in no namespace that the game looks through.
    hooks = {"hits": hits, "hit": hit, "running": _running}
    hooks.update(wait=variables.before_wait, woken=variables.after_wait)
    hooks.update(comparisons.hooks(first_site), **handlers.hooks())
    vars(builtins).update({f"__{hook}_{key}__": value for hook, value in hooks.items()})
    shown = known_as or path
    _imp._fix_co_filename(code, shown)  # type: ignore[attr-defined]
    loaded[shown] = real, code
    if not shown.startswith("<"):
        variables.add_file(shown, number, names)
    return code  # type: ignore[no-any-return]


def _is_the_file(source: Any, path: str) -> bool:
    with open(path, "rb") as file:
        content = file.read()
    if type(source) is str:
        return bool(source == sys.modules["_frozen_importlib_external"].decode_source(content))
    if type(source) is type(probed.__code__):
        return bool(source == compile(content, path, "exec", dont_inherit=True))
    return type(source) is bytes and source == content


def _running(function: Any, *arguments: Any) -> tuple[Any, ...]:
    """The arguments for a call of `exec`, with the probed form of the file that it is about to run."""
    if function is not exec or not arguments:
        return arguments
    source, *scopes = arguments
    # Our hooks are among the builtins, which the game may have replaced.
    if (
        scopes
        and type(scopes[0]) is dict
        and scopes[0].get("__builtins__", builtins) not in (builtins, vars(builtins))
    ):
        return arguments
    for path in reversed(list(_opened)):
        if os.path.exists(path) and _is_the_file(source, path):
            return probed(path, getattr(source, "co_filename", "<string>")) or source, *scopes
    return arguments


def _compile_for_runpy(source: Any, path: str, mode: str) -> Any:
    return probed(os.fsdecode(path)) or compile(source, path, mode)


def note_opening(path: Any, *_: Any) -> None:
    if runpy := sys.modules.get("runpy"):  # It reads a script with no loader, and compiles it next.
        runpy.compile = _compile_for_runpy  # type: ignore[attr-defined]
    if isinstance(path, (str, os.PathLike)) and not sys._getframe(2).f_code.co_filename.startswith(
        lent_folder
    ):
        name = os.fspath(path)
        if type(name) is str and name.endswith(".py") and files.get(real := os.path.realpath(name)):
            _opened[real] = None


def note_attribute(owner: Any, name: str) -> None:
    if name != "__code__":
        return
    # Python's own modules only look at a function's signature and lines.
    asker = sys._getframe(2).f_code.co_filename
    if asker.startswith(("<frozen ", lent_folder)) or (
        asker.startswith(STANDARD_LIBRARY) and "-packages/" not in asker
    ):
        return
    if file := loaded.get(owner.__code__.co_filename):
        __import__("originals", globals(), level=1).lend(owner, *file)
