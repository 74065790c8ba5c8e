"""Actions as real input events. `pause` lets the game's time run while a key or button is down."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import Literal

from playwright.async_api import Page

from playtroupe.drivers.web.devtools import Session
from playtroupe.drivers.web.keyboard import key_events
from playtroupe.model.actions import MOUSE_INPUTS, Click, Drag, Key, Text
from playtroupe.model.keys import ARROWS, held_key, split_key

Pause = Callable[[int], Awaitable[object]]
_NAMES = {"Ctrl": "Control", **{name: f"Arrow{name}" for name in ARROWS}}
_SHIFTED = frozenset('~!@#$%^&*()_+{}|:"<>?')
_BUTTONS: dict[str, Literal["left", "middle", "right"]] = {
    "left": "left",
    "middle": "middle",
    "right": "right",
}
_NUDGE_SECONDS = 0.001
_WHEEL_PIXELS, _DRAG_STEPS, _DRAG_STEP_MS, _MOST_KEYS_TYPED = 300, 3, 17, 60


def chord(key: Key) -> list[str]:
    """The keys that go down, by Playwright's names. A character that no keyboard has takes none."""
    modifiers, base = split_key(key.name)
    if len(base) == 1 and not " " <= base <= "~":
        return []
    shifted = {"Shift"} if len(base) == 1 and (base.isupper() or base in _SHIFTED) else set()
    return [_NAMES.get(name, name) for name in (*sorted(modifiers | shifted), base)]


async def press(page: Page, session: Session, key: Key, pause: Pause) -> None:
    if events := key_events(key.name):
        await session.send("Input.dispatchKeyEvent", events[0])
        if key.hold_ms:
            await pause(key.hold_ms)
        await session.send("Input.dispatchKeyEvent", events[1])
        return
    if not (names := chord(key)):
        await page.keyboard.insert_text(split_key(key.name)[1])
        return
    if not key.hold_ms:
        await page.keyboard.press("+".join(names))
        return
    for name in names:
        await page.keyboard.down(name)
    await pause(key.hold_ms)
    for name in reversed(names):
        await page.keyboard.up(name)


async def set_down(page: Page, session: Session, name: str, down: bool) -> None:
    """One of the inputs of a `Hold`."""
    if name in MOUSE_INPUTS:
        await (page.mouse.down if down else page.mouse.up)(button=_BUTTONS[MOUSE_INPUTS[name]])
    elif (key := held_key(name)) and (events := key_events(key)):
        await session.send("Input.dispatchKeyEvent", events[not down])
    elif key:
        for each in chord(Key(key)):
            await (page.keyboard.down if down else page.keyboard.up)(each)


async def type_text(page: Page, text: Text, into_field: bool) -> None:
    """A field gets long text at once, as if pasted. Elsewhere, no game needs more than its start."""
    typed = text.text.replace("\n", " ").encode(errors="replace").decode()
    if into_field and len(typed) > _MOST_KEYS_TYPED // 4:
        await page.keyboard.insert_text(typed)
    elif typed:
        await page.keyboard.type(typed[:_MOST_KEYS_TYPED])
    if text.enter:
        await page.keyboard.press("Enter")


async def click(page: Page, action: Click, hold_ms: int, pause: Pause) -> None:
    if action.button not in _BUTTONS:
        await page.mouse.move(action.x, action.y)
        await page.mouse.wheel(0, _WHEEL_PIXELS * (1 if action.button == "wheel-down" else -1))
    elif hold_ms:
        await page.mouse.move(action.x, action.y)
        await page.mouse.down()
        await pause(hold_ms)
        await page.mouse.up()
    else:
        await page.mouse.click(action.x, action.y, button=_BUTTONS[action.button])


async def _move_at_once(page: Page, session: Session, point: tuple[float, float]) -> None:
    """The browser keeps a move for the next real frame, unless a key follows. `pointer.js` hides the key."""
    move = asyncio.ensure_future(page.mouse.move(*point))
    try:
        while not (await asyncio.wait([move], timeout=_NUDGE_SECONDS))[0]:
            await session.send("Input.dispatchKeyEvent", {"type": "char"})
        move.result()
    finally:
        move.cancel()


async def drag(page: Page, session: Session, action: Drag, pause: Pause) -> None:
    shares = (step / _DRAG_STEPS for step in range(_DRAG_STEPS + 1))
    first, *rest = [
        (action.x + (action.to_x - action.x) * s, action.y + (action.to_y - action.y) * s) for s in shares
    ]

    async def touch(kind: str, *points: tuple[float, float]) -> None:
        await session.send(
            "Input.dispatchTouchEvent", {"type": kind, "touchPoints": [{"x": x, "y": y} for x, y in points]}
        )

    if action.touch:
        await touch("touchStart", first)
    else:
        await _move_at_once(page, session, first)
        await page.mouse.down()
    for point in rest:
        await (touch("touchMove", point) if action.touch else _move_at_once(page, session, point))
        await pause(_DRAG_STEP_MS)
    if action.hold_ms:
        await pause(action.hold_ms)
    if action.touch:
        await touch("touchMove", rest[-1])
    await (touch("touchEnd") if action.touch else page.mouse.up())
