"""Events as the browser's own, which a page cannot tell from a player's."""

import asyncio
from typing import Literal

from playwright.async_api import Page

from playtroupe.drivers.web.devtools import Session
from playtroupe.drivers.web.keyboard import key_events
from playtroupe.drivers.window.events import Event
from playtroupe.model.keys import ARROWS, split_key
from playtroupe.model.size import Size

_NAMES = {"Ctrl": "Control", **{name: f"Arrow{name}" for name in ARROWS}}
_SHIFTED = frozenset('~!@#$%^&*()_+{}|:"<>?')
_BUTTONS: dict[str, Literal["left", "middle", "right"]] = {
    "left": "left",
    "middle": "middle",
    "right": "right",
}
_NUDGE_SECONDS = 0.001
_WHEEL_PIXELS, _MOST_KEYS_TYPED = 300, 60


def _chord(name: str) -> list[str]:
    """The keys that go down, by Playwright's names. A character that no keyboard has takes none."""
    modifiers, base = split_key(name)
    if len(base) == 1 and not " " <= base <= "~":
        return []
    shifted = {"Shift"} if len(base) == 1 and (base.isupper() or base in _SHIFTED) else set()
    return [_NAMES.get(each, each) for each in (*sorted(modifiers | shifted), base)]


class Inputs:
    def __init__(self, page: Page, session: Session) -> None:
        self._page, self._session = page, session
        self._pointer: tuple[float, float] | None = None
        self._down: list[Event] = []

    async def let_go(self, surface: Size) -> None:
        """The browser would keep them down into the next episode."""
        for event in self._down[::-1]:
            await self.send(event.release, surface)
        self._pointer = None

    async def send(self, event: Event, surface: Size) -> None:
        if event.kind in ("key", "button"):
            self._down = [each for each in self._down if each.release != event.release]
            if event.value:
                self._down.append(event)
        x, y = self._pointer or (surface.cols // 2, surface.rows // 2)
        match event.kind:
            case "key":
                await self._key(event.name, bool(event.value))
            case "text":
                await self._type(event.name)
            case "move":
                await self._move(event.x, event.y, surface)
            case "turn":
                await self._move(x + event.x, y + event.y, surface)
            case "button":
                if not self._pointer:
                    await self._move(x, y, surface)
                await self._button(event.name, bool(event.value))
            case "touch":
                await self._touch(event)

    async def _key(self, name: str, down: bool) -> None:
        keyboard = self._page.keyboard
        if events := key_events(name):
            await self._session.send("Input.dispatchKeyEvent", events[not down])
        elif names := _chord(name):
            for each in names if down else names[::-1]:
                await (keyboard.down if down else keyboard.up)(each)
        elif down:
            await keyboard.insert_text(split_key(name)[1])

    async def _type(self, text: str) -> None:
        """A field gets long text at once, as if pasted. Elsewhere, no game needs more than its start."""
        typed = text.replace("\n", " ").encode(errors="replace").decode()
        if len(typed) > _MOST_KEYS_TYPED // 4 and await self._has_a_caret():
            await self._page.keyboard.insert_text(typed)
        elif typed:
            await self._page.keyboard.type(typed[:_MOST_KEYS_TYPED])

    async def _has_a_caret(self) -> bool:
        asking = {"expression": "globalThis[Symbol.for('playtroupe')]?.hasCaret()"}
        return (await self._session.send("Runtime.evaluate", asking))["result"].get("value") is True

    async def _move(self, x: float, y: float, surface: Size) -> None:
        """The browser keeps a move for the next real frame, unless a key follows. `pointer.js` hides the key."""
        self._pointer = min(max(0, x), surface.cols - 1), min(max(0, y), surface.rows - 1)
        move = asyncio.ensure_future(self._page.mouse.move(*self._pointer))
        try:
            while not (await asyncio.wait([move], timeout=_NUDGE_SECONDS))[0]:
                await self._session.send("Input.dispatchKeyEvent", {"type": "char"})
            move.result()
        finally:
            move.cancel()

    async def _button(self, name: str, down: bool) -> None:
        mouse = self._page.mouse
        if name in _BUTTONS:
            await (mouse.down if down else mouse.up)(button=_BUTTONS[name])
        elif down:
            await mouse.wheel(0, _WHEEL_PIXELS if name == "wheel-down" else -_WHEEL_PIXELS)

    async def _touch(self, event: Event) -> None:
        points = [{"x": event.x, "y": event.y}]
        phases = {"start": ["touchStart"], "move": ["touchMove"], "end": ["touchMove", "touchEnd"]}
        for phase in phases.get(event.name, ()):
            touch = {"type": phase, "touchPoints": [] if phase == "touchEnd" else points}
            await self._session.send("Input.dispatchTouchEvent", touch)
