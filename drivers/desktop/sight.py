"""From an agent's look to a frame."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from functools import lru_cache

from playtroupe.drivers.desktop.players import Report
from playtroupe.drivers.desktop.screens import Screen
from playtroupe.drivers.desktop.texts import buttons_of, lines_of
from playtroupe.drivers.layout import Placed
from playtroupe.drivers.window.frame import Frame
from playtroupe.model.code.source import Code
from playtroupe.model.expressions import Value
from playtroupe.model.keys import held_key
from playtroupe.model.scene import Position, Scene, Thing
from playtroupe.model.size import Size
from playtroupe.model.text import harmless

_KEY_CONSTANT = re.compile(r"\b(?:K_|KEY_|GLFW_KEY_|SDLK_|SDL_SCANCODE_|key\.(?=[A-Z]))(\w+)")
_KEY_IN_QUOTES = re.compile(r"""["'<](\w{1,9})[>"']""")
_NAMES_A_KEY = re.compile(r"key|isdown|bind|input|control", re.IGNORECASE)
_MOST_KEYS, _MOST_THINGS, _MOST_ALIKE = 24, 40, 16
_PLAYER = re.compile(
    r"(?:^|[.:_])(?:player|hero|avatar|character|ship|paddle)s?1?(?![a-z])(?:[._]\w+){0,2}?[._]?x$"
)


def keys_named_in(code: Code) -> tuple[str, ...]:
    """The most often named first."""
    names: Counter[str] = Counter()
    for line in (line for file in code.files for line in file.text.split("\n")):
        names.update(_KEY_CONSTANT.findall(line))
        names.update(_KEY_IN_QUOTES.findall(line) if _NAMES_A_KEY.search(line) else ())
    plain = (re.sub(r"^[lr](?=shift|ctrl|alt)", "", name.lower()) for name, _ in names.most_common())
    return tuple(dict.fromkeys(filter(None, map(held_key, plain))))[:_MOST_KEYS]


@lru_cache(maxsize=4096)
def _is_the_players(name: str) -> bool:
    return bool(_PLAYER.search(name))


def _player(variables: Mapping[str, Value]) -> Position:
    for name in sorted((name for name in variables if name[-1:] == "x" and _is_the_players(name)), key=len):
        x, y = variables[name], variables.get(f"{name[:-1]}y")
        if isinstance(x, int | float) and isinstance(y, int | float):
            return (x, y)
    return ()


def _placed(look: Report, part: str, surface: Size) -> Iterator[Placed]:
    """A script in the game may count in the pixels of a surface that is scaled up to the window."""
    for text, *box in look.get(part, ()):
        yield Placed(text.encode("latin-1").decode(errors="replace"), *box)
    host = look.get("host") or {"size": surface, part: ()}
    across, down = (whole / max(1, own) for whole, own in zip(surface, host["size"], strict=True))
    for text, x, y, width, height in host[part]:
        yield Placed(text, x * across, y * down, width * across, height * down)


def _things(look: Report, surface: Size) -> Iterator[Thing]:
    """Many of one kind are tiles."""
    pictures = [
        (harmless(name[:60]) or f"a picture of {width:.0f}x{height:.0f}", x + width / 2, y + height / 2)
        for name, x, y, width, height in _placed(look, "things", surface)
    ]
    counts = Counter(name for name, *_ in pictures)
    for name, x, y in pictures[-_MOST_THINGS:]:
        if counts[name] <= _MOST_ALIKE and 0 <= x < surface.cols and 0 <= y < surface.rows:
            yield Thing("body", name, (), (int(x), int(y)))


def frame_of(
    look: Report, screen: Screen, keys: tuple[str, ...], variables: Mapping[str, Value]
) -> tuple[Frame, Screen]:
    surface = Size(*(max(1, side) for side in look["size"]))
    lines = lines_of(tuple(_placed(look, "texts", surface)), surface)
    buttons = buttons_of(lines)
    labels = {button.name for button in buttons}
    words = (
        Thing("text", text[:60], (), (int(x + width / 2), int(y + height / 2)))
        for text, x, y, width, height in lines[:_MOST_THINGS]
        if text not in labels and x + width / 2 < surface.cols and y + height / 2 < surface.rows
    )
    screen = Screen() if lines else screen.after(look["samples"])
    scene = Scene(
        player=_player(variables),
        things=(*_things(look, surface), *words),
        keys=keys,
        pointer_locked=bool(look.get("locked")),
        screen=screen.number,
        is_opaque=True,
    )
    return Frame(surface, scene, lines, buttons, look["picture"]), screen
