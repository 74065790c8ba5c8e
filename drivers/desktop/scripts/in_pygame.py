"""Runs inside a pygame game. It follows each text and image through copies to the screen, and says where they are.

In any other Python game on SDL, it only tells the instruments when to read the variables.
pygame's types are written in C, so their dictionaries are changed in place. That reaches every instance.
"""

from __future__ import annotations

import ctypes
import gc
import os
import sys
from _json import encode_basestring_ascii as quoted
from _weakref import ref

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

_LOOKS, _MOST_TEXTS, _MOST_THINGS, _SMALLEST_THING, _LARGEST_THING = 0, 400, 48, 12, 400
_MOST_OF_IT, _HAS_ALPHA = 0.6, 0x10000
_library = ctypes.PyDLL(None)
_is_closing, _frames = (
    ctypes.c_int.in_dll(_library, "playtroupe_is_closing"),
    ctypes.c_long.in_dll(_library, "playtroupe_frames"),
)


class _Sheet:
    """What is known of a surface. A subsurface shares the texts of its parent, at an offset."""

    __slots__ = ("left", "name", "texts", "things", "things_frame", "top", "watch")

    def __init__(self, surface: Any) -> None:
        self.texts: list[Any] = []
        self.things: list[tuple[str, Any]] = []
        """The names and places of the pictures that the latest frame has put on it."""
        self.name, self.left, self.top, self.things_frame = "", 0, 0, 0
        key = id(surface)
        self.watch = ref(surface, lambda _: _sheets.pop(key, None))
        _sheets[key] = self


_sheets: dict[int, _Sheet] = {}
_presented: list[Any] = []


def _sheet_of(surface: Any) -> _Sheet:
    return _sheets.get(id(surface)) or _Sheet(surface)


def _mark(label: str, x: float, y: float, width: float, height: float) -> Any:
    mark = _Mark(x, y, width, height)
    mark.label, mark.frame, mark.covered_in = label, _frames.value, -1
    return mark


def _mostly_within(marks: list[Any], area: Any) -> list[int]:
    touched = ((at, marks[at], area.clip(marks[at])) for at in area.collidelistall(marks))
    return [at for at, mark, part in touched if part.w * part.h >= _MOST_OF_IT * mark.w * mark.h]


def _cover(sheet: _Sheet, area: Any, source: Any = None) -> None:
    """A picture with clear parts may be a new background, or only a tint. So it hides only what earlier frames drew.

    What one frame covers adds up, since a background may come in tiles.
    """
    area, frame = area.move(sheet.left, sheet.top), _frames.value
    touched = area.collidelistall(sheet.texts)
    shows_through = touched and source and (source.get_flags() & _HAS_ALPHA or source.get_colorkey())
    for at in reversed(touched):
        mark = sheet.texts[at]
        if shows_through and mark.frame == frame:
            continue
        part = area.clip(mark)
        mark.covered = part.w * part.h + (mark.covered if mark.covered_in == frame else 0)
        mark.covered_in = frame
        if mark.covered >= _MOST_OF_IT * mark.w * mark.h:
            del sheet.texts[at]


def _carried(
    marks: list[Any], part: Any, x: float, y: float, across: float = 1, down: float = 1
) -> list[Any]:
    return [
        _mark(
            each.label,
            x + (each.x - part.x) * across,
            y + (each.y - part.y) * down,
            each.w * across,
            each.h * down,
        )
        for each in map(marks.__getitem__, _mostly_within(marks, part))
    ]


def _note_thing(sheet: _Sheet, thing: tuple[str, Any]) -> None:
    if sheet.things_frame != _frames.value:
        sheet.things_frame, sheet.things = _frames.value, []
    sheet.things.append(thing)


def _small(things: list[tuple[str, Any]]) -> list[Any]:
    small = (each for each in things[-_MOST_THINGS:] if min(each[1].size) >= _SMALLEST_THING)
    return [_mark(name, *area) for name, area in small if max(area.size) <= _LARGEST_THING]


def _note_blit(
    target: Any, changed: Any, source: Any, dest: Any = (0, 0), area: Any = None, *_: Any, **__: Any
) -> None:
    onto, origin = _sheet_of(target), _sheets.get(id(source))
    if onto is origin:
        return
    if onto.texts:
        _cover(onto, changed, source)
    if origin and (origin.texts or (origin.things and _is_closing.value)):
        part = (_Rect(area) if area else source.get_rect()).move(origin.left, origin.top)
        x, y = dest[0] if hasattr(dest[0], "__len__") else (dest[0], dest[1])
        shown = changed.move(onto.left, onto.top).clip(target.get_abs_parent().get_rect())
        for each in _carried(origin.texts, part, x + onto.left, y + onto.top):
            seen = each.clip(shown)
            if seen.w * seen.h >= (1 - _MOST_OF_IT) * each.w * each.h > 0:
                onto.texts.append(_mark(each.label, *seen))
        del onto.texts[:-_MOST_TEXTS]
        for each in (
            _carried(_small(origin.things), part, x + onto.left, y + onto.top) if _is_closing.value else ()
        ):
            _note_thing(onto, (each.label, each))
    elif _is_closing.value:
        _note_thing(onto, (origin.name if origin else "", changed.move(onto.left, onto.top)))


def _blit(plain: Any) -> Any:
    """A game may call it thousands of times in a frame, and few of those have to do with text."""
    sheet_of, is_closing = _sheets.get, _is_closing

    def blit(self: Any, source: Any, *details: Any, **named: Any) -> Any:
        changed = plain(self, source, *details, **named)
        onto, origin = sheet_of(id(self)), sheet_of(id(source))
        covers = onto and onto.texts and (onto.left or onto.top or changed.collidelist(onto.texts) >= 0)
        if covers or (origin and origin.texts) or is_closing.value:
            _quietly(_note_blit, self, changed, source, *details, **named)
        return changed

    return blit


def _note_blits(target: Any, items: list[Any]) -> None:
    is_closing, onto = _is_closing.value, _sheet_of(target)
    for source, dest, *rest in items:
        origin = _sheets.get(id(source))
        if onto.texts or is_closing or (origin and origin.texts):
            area = rest[0] if rest else None
            size = _Rect(area).size if area else source.get_size()
            _note_blit(target, _Rect(dest[0], dest[1], *size), source, dest, area)


def _blits(plain: Any) -> Any:
    def blits(self: Any, blit_sequence: Any, *details: Any, **named: Any) -> Any:
        items = list(blit_sequence)
        answer = plain(self, items, *details, **named)
        _quietly(_note_blits, self, items)
        return answer

    return blits


def _present(plain: Any) -> Any:
    """A step may end within the call."""

    def present(*details: Any, **named: Any) -> Any:
        _quietly(_note_present)
        return plain(*details, **named)

    return present


def _note_fill(area: Any, surface: Any, color: Any, rect: Any = None, special_flags: int = 0) -> None:
    if (sheet := _sheets.get(id(surface))) and sheet.texts and not special_flags:
        _cover(sheet, area)


def _note_rectangle(
    area: Any, surface: Any, color: Any, rect: Any, width: int = 0, *_: Any, **__: Any
) -> None:
    _note_fill(area, surface, color, rect, width)


def _note_copy(made: Any, surface: Any, *_: Any, **__: Any) -> None:
    """It may have been scaled, and may be a surface that was there before."""
    origin, copy = _sheets.get(id(surface)), _sheets.get(id(made))
    if copy and copy is not origin:
        copy.texts.clear()
    if origin and made is not surface and all(surface.get_size()):
        copy, part = copy or _Sheet(made), _Rect(origin.left, origin.top, *surface.get_size())
        place = (copy.left, copy.top, made.get_width() / part.w, made.get_height() / part.h)
        copy.name, copy.things_frame = origin.name, origin.things_frame
        copy.texts += _carried(origin.texts, part, *place)
        if origin.things and _is_closing.value:
            copy.things = [(each.label, each) for each in _carried(_small(origin.things), part, *place)]


def _note_part(made: Any, surface: Any, *_: Any, **__: Any) -> None:
    parent, part, (x, y) = _sheet_of(surface), _Sheet(made), made.get_offset()
    part.texts, part.name, part.left, part.top = parent.texts, parent.name, parent.left + x, parent.top + y


def _write(surface: Any, text: Any, x: float, y: float, width: float, height: float) -> None:
    sheet = _sheet_of(surface)
    words = text.decode(errors="replace") if isinstance(text, bytes) else text
    if words and not words.isspace():
        sheet.texts.append(_mark(words, x + sheet.left, y + sheet.top, width, height))
        del sheet.texts[:-_MOST_TEXTS]


def _note_text(made: Any, font: Any, text: Any, *_: Any, **__: Any) -> None:
    surface = made[0] if type(made) is tuple else made
    _write(surface, text, 0, 0, *surface.get_size())


def _note_written(area: Any, font: Any, surf: Any, dest: Any, text: Any, *_: Any, **__: Any) -> None:
    _write(surf, text, dest[0], dest[1], area[2], area[3])


def _note_image(made: Any, file: Any, *_: Any, **__: Any) -> None:
    name = file if isinstance(file, (str, os.PathLike)) else getattr(file, "name", "")
    _Sheet(made).name = os.path.splitext(os.path.basename(name))[0]


def _note_window(made: Any, *_: Any, **__: Any) -> None:
    _sheet_of(made).texts.clear()


def _note_present() -> None:
    """Many games clear their screen before they next ask for input."""
    sheet = _sheet_of(screen := _pygame.display.get_surface())
    _presented[:] = list(screen.get_size()), sheet.texts[:], sheet.things[-_MOST_THINGS:]


def _quietly(note: Callable[..., None], *details: Any, **named: Any) -> None:
    try:  # noqa: SIM105
        note(*details, **named)
    except Exception:  # It would be raised in the game, which has done nothing wrong.
        pass


def _then(note: Callable[..., None]) -> Callable[[Any], Any]:
    """`note` gets the result, and then the call's own arguments."""

    def wrap(plain: Any) -> Any:
        def call(*details: Any, **named: Any) -> Any:
            made = plain(*details, **named)
            _quietly(note, made, *details, **named)
            return made

        return call

    return wrap


class _Function:
    """Like a function in C, it does not become a method of a class that it is put in."""

    def __init__(self, call: Any, name: str) -> None:
        self._call, self.__name__ = call, name

    def __call__(self, *details: Any, **named: Any) -> Any:
        return self._call(*details, **named)


def _change(owner: Any, wrap: Callable[[Any], Any], *names: str) -> None:
    is_a_type = isinstance(owner, type)
    members = gc.get_referents(vars(owner))[0] if is_a_type else vars(owner)
    for name in names:
        if name in members:
            members[name] = wrap(members[name]) if is_a_type else _Function(wrap(members[name]), name)
    if is_a_type:
        ctypes.pythonapi.PyType_Modified(ctypes.py_object(owner))


def _rows(marks: list[Any]) -> str:
    return ",".join([f"[{quoted(each.label[:400])},{each.x},{each.y},{each.w},{each.h}]" for each in marks])


def _show() -> None:
    if _presented:
        size, texts, things = _presented[0], _rows(_presented[1]), _rows(_small(_presented[2]))
        _library.playtroupe_show(f'{{"size":{size},"texts":[{texts}],"things":[{things}]}}'.encode())


@ctypes.CFUNCTYPE(None, ctypes.c_int)  # type: ignore[untyped-decorator]
def _answer(call: int) -> None:
    variables = sys.modules.get("_playtroupe.variables")
    if call == _LOOKS:
        _quietly(_show)
    if variables:
        (variables.before_wait if call == _LOOKS else variables.after_wait)(None)


def _join() -> None:
    _change(_pygame.Surface, _blit, "blit")
    _change(_pygame.Surface, _blits, "blits", "fblits")
    _change(_pygame.Surface, _then(_note_fill), "fill")
    _change(_pygame.Surface, _then(_note_copy), "copy", "convert", "convert_alpha")
    _change(_pygame.Surface, _then(_note_part), "subsurface")
    scalings = ("scale", "smoothscale", "scale_by", "smoothscale_by", "scale2x", "rotozoom", "rotate")
    _change(_pygame.transform, _then(_note_copy), *scalings)
    _change(_pygame.draw, _then(_note_rectangle), "rect")
    _change(_pygame.image, _then(_note_image), "load")
    _change(_pygame.display, _then(_note_window), "set_mode")
    _change(_pygame.display, _present, "flip", "update")
    if font := sys.modules.get("pygame.font"):
        _change(font.FontType, _then(_note_text), "render")
    if freetype := sys.modules.get("pygame._freetype"):
        _change(freetype.Font, _then(_note_text), "render")
        _change(freetype.Font, _then(_note_written), "render_to")


_pygame: Any = sys.modules.get("pygame")
if hasattr(_pygame, "Surface"):
    _Rect = _pygame.Rect
    _Mark: Any = type("Mark", (_Rect,), {"__slots__": ("covered", "covered_in", "frame", "label")})
    _join()
_library.playtroupe_host(_answer, hasattr(_pygame, "Surface"))
# Nothing else holds on to this script.
vars(sys)["_playtroupe_answer"] = _answer
