"""Logs what the game compares its input with, and how near its other numbers come to each other.

Only values of Python's own types are looked into, so that none of the game's code runs for our sake.
"""

from __future__ import annotations

from . import page, variables

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_MOST_MEMBERS, _LONGEST_TEXT, _MOST_LOOKS = 200, 60, 600
_NUMBERS = (int, float)
_COLLECTIONS = frozenset({list, tuple, set, frozenset, dict, type({}.keys()), type({}.values())})

_header = page.header
_step = _looks = 0
_line, _first_word = "", ""
_forms: set[Any] = set()
_earlier: list[str] = []
_logged: set[object] = set()
_gaps: set[tuple[int, int]] = set()


def _read_input() -> None:
    global _step, _looks, _line, _first_word, _forms
    typed = page.typed()
    _earlier[:] = [*_earlier[-1:], _line]
    _step, _looks, _line = _header[page.STEP], 0, typed.strip().lower()
    words = _line.replace(",", " ").split()
    _first_word = words[0] if words else ""
    forms: set[Any] = {
        typed,
        _line,
        *words,
        *_line.split(),
        _line[:1],
        _line[:2],
        _line[:3],
        " ".join(words[1:]),
        # A game may ask several questions before it looks at any answer.
        *(each for each in _earlier if len(each) > 1),
    } - {""}
    _forms = forms
    _forms.update(int(word) for word in words if word.isdecimal())
    if len(typed) == 1:
        _forms.add(ord(typed))
    elif len(_line) <= 3:
        _forms.update(_line)


def _as_input(value: Any) -> str | None:
    """The value as it is logged, if it is the input or a part of it."""
    kind = type(value)
    if kind is int or kind is float:
        return f"n{value}" if value in _forms else None
    if isinstance(value, str):
        text = str.lower(value)
        return f"s{str.__str__(value)}" if text in _forms or text.strip() in _forms else None
    if kind is list and value and type(value[0]) is str and value[0].lower() == _first_word:
        return f"s{_line}"
    return None


def _members(value: Any) -> list[str]:
    kind = type(value)
    if kind is range:
        value = (value[0], value[-1], *value[:10]) if value else ()
    elif kind.__name__ == "Pattern" and kind.__module__ == "re":
        return [f"p{value.pattern}"] if type(value.pattern) is str else []
    elif kind not in _COLLECTIONS:
        value = (value,)
    found = []
    for each, _ in zip(value, range(_MOST_MEMBERS)):
        if type(each) in _NUMBERS:
            found.append(f"n{each}")
        elif type(each) is str and len(each) <= _LONGEST_TEXT and page.RECORD not in each:
            found.append(f"s{each}")
    return found


def _look(site: int, one: Any, other: Any, either: bool) -> bool:
    """Returns whether the input was involved."""
    global _looks
    if _header[page.STEP] != _step:
        _read_input()
    _looks += 1
    ours = _as_input(one)
    if ours is None and either:
        one, other, ours = other, one, _as_input(other)
        if ours is None:
            one, other = other, one
    if ours is None:
        if type(one) in _NUMBERS and type(other) in _NUMBERS:
            gap = int(one - other)
            size = abs(gap) if -8 <= gap <= 8 else 5 + abs(gap).bit_length()
            if (near := (site, size if gap > 0 else -size)) not in _gaps:
                _gaps.add(near)
                page.log("near", str(site), str(near[1]))
        return False
    kind = type(other)
    what = other if kind is str or kind in _NUMBERS else len(other) if kind in _COLLECTIONS else kind
    # After another first word, the same comparison makes another command.
    key = (variables.waits_at, site, what, _first_word if ours[1:] != _first_word and " " in _line else "")
    if key not in _logged or (kind in (list, dict, set) and (key, len(_line), _step // 8) not in _logged):
        _logged.update((key, (key, len(_line), _step // 8)))
        page.log("compared", str(site), ours, *_members(other))
    return _looks < _MOST_LOOKS


def _names_beside(owner: Any, name: Any) -> tuple[Any, list[str]]:
    """For `getattr(self, "do_" + verb)`: the verb, and what else follows `do_` among the attributes."""
    if _header[page.STEP] != _step:
        _read_input()
    if type(name) is not str or not _first_word or not name.lower().endswith(_first_word):
        return None, []
    prefix = name[: -len(_first_word)]
    spaces = [vars(kind) for kind in type(owner).__mro__[:-1]] + [variables.attributes_of(owner) or {}]
    names = [each[len(prefix) :] for space in spaces for each in space if each.startswith(prefix)]
    return _first_word, [each for each in names if not each.startswith("_")]


def hooks(first_site: int) -> dict[str, Any]:
    """For one file. Each returns its value unchanged, and the comparison itself stays in the game's own frame."""
    budgets, held = page.budgets[first_site:], {}

    def look(site: int, one: Any, others: tuple[Any, ...], either: bool) -> None:
        try:
            involved = False
            for other in others:
                involved |= _look(first_site + site, one, other, either)
            if not involved:
                budgets[site] -= 1
        except Exception:
            budgets[site] = 0

    def against_constants(site: int, value: Any, *others: Any) -> Any:
        if budgets[site]:
            look(site, value, others, False)
        return value

    def against(site: int, value: Any, *others: Any) -> Any:
        if budgets[site]:
            look(site, value, others, True)
        return value

    def hold(site: int, value: Any) -> Any:
        if budgets[site]:
            held[site] = value
        return value

    def against_held(site: int, value: Any) -> Any:
        if site in held:
            look(site, held.pop(site), (value,), True)
        return value

    def name_of_held(site: int, name: Any) -> Any:
        if site in held:
            verb, names = _names_beside(held.pop(site), name)
            look(site, verb, (names,), False)
        return name

    functions = (against_constants, against, hold, against_held, name_of_held)
    return {"budgets": budgets, **{each.__name__: each for each in functions}}
