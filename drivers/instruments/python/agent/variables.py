"""Writes out the game's variables when it waits for input: its globals, and the locals of its running functions.

No property, `__repr__` or other code of the game's runs for this.
"""

from __future__ import annotations

import sys

from . import page

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Iterator
    from types import FrameType
    from typing import Any

_DEEPEST, _MOST_KEYS, _MOST_ITEMS, _MOST_OBJECTS, _LONGEST_TEXT = 4, 40, 16, 4, 200
_MOST_FRAMES, _MOST_CALLERS, _MOST_LOCALS = 6, 4, 40
_MOST_WITHOUT_RULES = 300
_SEQUENCES = frozenset({list, tuple, set, frozenset})
_SCALARS = frozenset({str, int, bool})
_PLAIN = frozenset({*_SCALARS, float, type(None), type(sys), type(lambda: 0), type})
_POINTS = frozenset({"Rect", "FRect", "Vector2"})
_F = page.FIELD

own_files: dict[str, int] = {}
waits_at = ""
read_state: Callable[[FrameType | None], str] | None = None
_latest_rows: list[str] = []
_global_names: dict[str, tuple[str, ...]] = {}
_modules: dict[str, dict[str, Any]] = {}
_own_classes: dict[type, bool] = {}
_modules_seen = 0


def add_file(path: str, number: int, names: tuple[str, ...]) -> None:
    own_files[path], _global_names[path] = number, names


def _is_a_point(kind: type) -> bool:
    return kind.__name__ in _POINTS and kind.__module__.startswith("pygame")


def _is_own(kind: type) -> bool:
    if kind not in _own_classes:
        module = sys.modules.get(kind.__module__)
        own = module is not None and vars(module).get("__file__") in own_files
        _own_classes[kind] = own or kind.__name__ == "SimpleNamespace" or _is_a_point(kind)
    return _own_classes[kind]


def attributes_of(value: Any) -> dict[str, Any] | None:
    if _is_a_point(type(value)):
        return {"x": value.x, "y": value.y}
    try:
        return object.__getattribute__(value, "__dict__")  # type: ignore[no-any-return]
    except AttributeError:
        slots = [each for each in vars(type(value)).items() if type(each[1]).__name__ == "member_descriptor"]
    try:
        return {name: slot.__get__(value) for name, slot in slots}
    except AttributeError:
        return None


def _flatten(roots: Iterable[tuple[str, Any]], most: int, objects: dict[str, int] | None = None) -> list[str]:
    """Level by level, so that the limit cuts what is deepest. `objects` gets the identity of each that has parts."""
    rows: list[str] = []
    add, met = rows.append, set()
    level: list[tuple[str, Iterable[tuple[Any, Any]]]] = [("", roots)]
    for _ in range(_DEEPEST):
        below: list[tuple[str, Iterable[tuple[Any, Any]]]] = []
        for prefix, pairs in level:
            if len(rows) >= most:
                return rows
            for name, value in pairs:
                kind = type(value)
                if objects is not None and kind not in _PLAIN:
                    objects[f"{prefix}{name}"] = id(value)
                if kind is int or kind is float:
                    if -1e18 < value < 1e18:
                        add(f"{prefix}{name}{_F}n{value}")
                elif kind is str:
                    if len(value) <= _LONGEST_TEXT and page.RECORD not in value:
                        add(f"{prefix}{name}{_F}s{value}")
                elif kind is bool:
                    add(f"{prefix}{name}{_F}b{value}")
                elif value is None:
                    add(f"{prefix}{name}{_F}oNone")
                elif kind in _SEQUENCES:
                    add(f"{prefix}{name}.length{_F}n{len(value)}")
                    if len(value) <= _MOST_ITEMS and _SCALARS.issuperset(map(type, value)):
                        if len(text := ", ".join(map(str, value))) <= _LONGEST_TEXT:
                            add(f"{prefix}{name}{_F}o[{text}]")
                    elif len(value) <= _MOST_OBJECTS and kind is list:
                        below.append((f"{prefix}{name}.", enumerate(value)))
                elif isinstance(value, dict) if kind.__module__ == "collections" else kind is dict:
                    add(f"{prefix}{name}.length{_F}n{len(value)}")
                    if len(value) <= _MOST_KEYS and _SCALARS.issuperset(map(type, value)):
                        below.append((f"{prefix}{name}.", value.items()))
                elif (
                    kind.__module__ == "pygame.sprite"
                    and (members := vars(value).get("spritedict")) is not None
                ):
                    add(f"{prefix}{name}.length{_F}n{len(members)}")
                elif _own_classes.get(kind, True) and _is_own(kind) and (inside := attributes_of(value)):
                    if "_name_" in inside:
                        add(f"{prefix}{name}{_F}s{inside['_name_']}")
                    elif (identity := id(value)) not in met:
                        met.add(identity)
                        below.append((f"{prefix}{name}.", inside.items()))
        level = below
    return rows


def own_modules() -> dict[str, dict[str, Any]]:
    """The globals of each, in the order of their loading."""
    global _modules_seen
    if len(_modules) < len(own_files) and _modules_seen != len(sys.modules):
        _modules_seen = len(sys.modules)
        for module in list(sys.modules.values()):
            if type(module) is type(sys) and (path := vars(module).get("__file__")) in own_files:
                _modules.setdefault(path, vars(module))
    return _modules


def _put(rows: list[str], frame: FrameType | None) -> None:
    _latest_rows[:] = rows
    page.put_variables([waits_at, read_state(frame), *rows] if read_state else [waits_at, *rows])


def before_end() -> None:
    if page.header[page.MOST_VARIABLES]:
        try:  # noqa: SIM105
            _put(_latest_rows, None)
        except Exception:
            pass


def _declarations(frame: FrameType | None) -> Iterator[tuple[str, str, int, Any]]:
    """The scope, name, depth and value of each global, and then of each local from the outermost function in."""
    scopes: set[str] = set()
    for path, space in _modules.items():
        *_, folder, stem = ["", *path.removesuffix(".py").removesuffix("/__init__").split("/")]
        scope = f"{folder}_{stem}" if stem in scopes else stem
        scopes.add(scope)
        yield from ((scope, name, 0, space[name]) for name in _global_names[path] if name in space)
    running: dict[Any, FrameType] = {}
    while frame:
        if frame.f_code.co_filename in own_files and frame.f_code.co_flags & 1:
            running.setdefault(
                frame.f_code, frame
            )  # Of a function that calls itself, the latest call counts.
        frame = frame.f_back
    for code, each in reversed(running.items()):
        function = getattr(code, "co_qualname", code.co_name).replace("<locals>.", "").replace(".", "_")
        for name, value in each.f_locals.items():
            yield type(value).__name__ if name == "self" else function, name, 1, value


def _rows_for_rules(frame: FrameType | None, most: int) -> list[str]:
    """Variables of one name are all listed, with a row that says where each is declared and which are one object."""
    roots: dict[str, Any] = {}
    declared: dict[tuple[str, str], str] = {}
    for scope, name, depth, value in _declarations(frame):
        scope, name = scope.lower(), name.lower()
        if (scope, name) not in declared:
            choices = (name, scope, f"{scope}:{name}") if name == "self" else (name, f"{scope}:{name}")
            listed = next(each for each in choices if each not in roots)
            roots[listed], declared[scope, name] = value, f"{listed} {scope} {name} {depth}"
    objects: dict[str, int] = {}
    rows = _flatten(roots.items(), most, objects)
    identities = "\n".join(f"{identity} {path}" for path, identity in objects.items())
    return [_F.join(("", "\n".join(declared.values()), identities)), *rows]


def _note(frame: FrameType | None) -> None:
    global waits_at
    callers: list[str] = []
    stack: list[Any] = []
    is_helper, innermost = True, frame
    while frame and len(stack) < _MOST_FRAMES:
        code = frame.f_code
        if (number := own_files.get(code.co_filename)) is not None:
            inside = frame.f_locals if code.co_flags & 1 else {}
            stack.append(inside)
            # A function that is handed its prompt asks many questions, so its caller says which this is.
            if len(callers) < 2 or (is_helper and len(callers) < _MOST_CALLERS):
                callers.append(f"{number}:{frame.f_lineno}")
                is_helper = any(
                    type(inside.get(name)) is str for name in code.co_varnames[: code.co_argcount]
                )
        frame = frame.f_back
    waits_at, most = " ".join(callers), page.header[page.MOST_VARIABLES]
    own_modules()
    if most > _MOST_WITHOUT_RULES:
        _put(_rows_for_rules(innermost, most), innermost)
        return
    roots = {}
    for inside in reversed(stack):
        for name, value in inside.items():
            # Each method has a `self`, so those of the inner ones go by their classes.
            roots[type(value).__name__ if name == "self" and "self" in roots else name] = value
    for path, space in reversed(_modules.items()):
        roots.update((name, space[name]) for name in _global_names[path] if name in space)
    _put(_flatten(roots.items(), most), innermost)


def before_wait(function: Any) -> Any:
    after_wait(None)  # The last wait may have been in a library.
    if not page.header[page.MOST_VARIABLES]:
        return function
    # Another thread may change what is being read. The variables then stay as they were last seen.
    try:
        _note(sys._getframe(1))
    except Exception:
        return function
    return function


def after_wait(answer: Any) -> Any:
    if page.header[page.CHEATS_LENGTH]:
        try:
            __import__("cheats", globals(), level=1).apply(sys._getframe(1))
        except Exception:  # It would be raised in the game, which has done nothing wrong.
            page.log("unset", "")
    return answer


def log_failure(frame: FrameType) -> None:
    import linecache
    import re

    code, inside = frame.f_code, dict(frame.f_locals)
    named = re.findall(r"[^\W\d]\w*", linecache.getline(code.co_filename, frame.f_lineno))
    spaces = {**frame.f_globals, **inside}
    first = {name: spaces[name] for name in named if name in spaces}
    rest = {name: value for name, value in inside.items() if name not in first and not name.startswith("__")}
    rows = _flatten(first.items(), _MOST_LOCALS)[: _MOST_LOCALS * 2 // 3] + _flatten(
        rest.items(), _MOST_LOCALS
    )
    page.log(
        "raised", str(own_files[code.co_filename]), str(frame.f_lineno), code.co_name, *rows[:_MOST_LOCALS]
    )
