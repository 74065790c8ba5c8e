"""One life of a web game."""

import asyncio
import time
from collections.abc import Coroutine
from contextlib import suppress
from dataclasses import replace
from typing import Any, NamedTuple

from playwright.async_api import Error as PlaywrightError

from playtroupe.drivers.contract import Patience
from playtroupe.drivers.layout import pixels_of
from playtroupe.drivers.web import inputs
from playtroupe.drivers.web.browser import Browser, Late
from playtroupe.drivers.web.keyboard import key_events
from playtroupe.drivers.web.sight import Look, observation
from playtroupe.drivers.web.tab import Tab
from playtroupe.model.actions import (
    MOUSE_INPUTS,
    Action,
    Click,
    Drag,
    Hold,
    Key,
    Point,
    Reload,
    Resize,
    Text,
    Use,
    Wait,
)
from playtroupe.model.config import Launch
from playtroupe.model.controls import find_control
from playtroupe.model.errors import ToolFault
from playtroupe.model.game import Clock, Pace, Setup
from playtroupe.model.observation import MEMORY_WAIT_MS, Activity, Complaint, Exit, Observation
from playtroupe.model.symptoms import Kind

_LONGEST_COMPARED = 64
_POLL_SECONDS, _LONGEST_STEP_SECONDS, _SCREENSHOT_SECONDS = 0.1, 7200, 20
# The browser's own share of a step, on a busy machine. The page is not hung for being this slow.
_LEAST_PATIENCE_SECONDS = 2.0


def _browser_fault(cause: str) -> ToolFault:
    return ToolFault(f"The browser failed, and the game is not at fault. {cause}", "Run again.")


class _Way(NamedTuple):
    journal: tuple[object, ...]
    seen: Observation
    moment: object
    pointer: tuple[int, int] | None
    held: tuple[str, ...]


class WebEpisode:
    def __init__(self, browser: Browser, tab: Tab, launch: Launch, setup: Setup, patience: Patience) -> None:
        self._browser, self._tab, self._launch, self._setup = browser, tab, launch, setup
        self.draws = True
        self._pointer: tuple[int, int] | None = None
        self._journal: list[object] | None = []
        self._moment: object = None
        self._patience = max(_LEAST_PATIENCE_SECONDS, patience.step or launch.timeouts.hang)
        self._startup_patience = launch.timeouts.startup
        self._size, self._surface = setup.size, pixels_of(setup.size)
        self._latest = Observation(
            "", size=setup.size, full_screen=True, cursor_visible=False, surface=self._surface
        )
        self._points: dict[str, tuple[int, int]] = {}
        self._steps = 0
        self._closed = self._frozen = False
        self.spoiled = False
        """Its tab hung, crashed or was left in mid-step, and cannot be used again."""

    def begin(self, pictures: bool) -> None:
        self._step(self._begin(pictures), 2 * self._startup_patience)

    async def _begin(self, pictures: bool) -> Observation:
        await self._tab.leave()
        if self._tab.probing:
            self._tab.probing.reader.begin_episode()
        await self._tab.load(self._setup, self._surface, self._startup_patience, pictures)
        return await self._settle(self._launch.step_ms, arriving=True, starting=True)

    def observe(self) -> Observation:
        return self._latest

    def act(self, action: Action) -> Observation:
        if self._closed or self._latest.over:
            raise ToolFault("An action was sent to a game that has ended.")
        self._steps += 1
        return self._step(
            self._perform(action),
            2 * self._startup_patience if isinstance(action, Reload) else self._patience,
        )

    def way_here(self) -> object | None:
        # The page's script cannot leave a real button or modifier down.
        stateless = all(key_events(name) for name in self._tab.held)
        if self._journal is None or not stateless:
            return None
        return _Way(tuple(self._journal), self._latest, self._moment, self._pointer, tuple(self._tab.held))

    def hurry(self, way: _Way) -> bool:
        seen = self._step(self._play_again(way), self._patience)
        self._latest, self._journal, self._steps = way.seen, list(way.journal), 1
        return not seen.over and (seen.look, seen.controls, self._moment) == (
            way.seen.look,
            way.seen.controls,
            way.moment,
        )

    async def _play_again(self, way: _Way) -> Observation:
        look = await self._tab.call({"again": way.journal})
        self._tab.held, self._pointer = list(way.held), way.pointer
        return self._observation(look, False) if look else replace(self._latest, activity=Activity.EXITED)

    async def _watched(self, work: Coroutine[Any, Any, Observation], patience: float) -> Observation:
        """A long wait is many short calls, and the page has hung only when one of them does."""
        task, tab = asyncio.ensure_future(work), self._tab
        tab.heard_at = time.monotonic()
        try:
            while not (await asyncio.wait([task], timeout=_POLL_SECONDS))[0]:
                if tab.crashed or time.monotonic() - tab.heard_at > patience:
                    raise Late
            return task.result()
        except PlaywrightError:
            # Our own session fails before Playwright has heard why.
            await tab.until(tab.page.is_closed, _LEAST_PATIENCE_SECONDS)
            raise
        finally:
            task.cancel()

    def _step(self, work: Coroutine[Any, Any, Observation], patience: float) -> Observation:
        began, self.spoiled = time.monotonic(), True
        try:
            seen = self._browser.wait(self._watched(work, patience), _LONGEST_STEP_SECONDS)
            self.spoiled = False
        except (Late, PlaywrightError) as error:
            seen = self._after_failure(error)
        self._latest = replace(seen, seconds=time.monotonic() - began)
        return self._latest

    def _after_failure(self, error: Exception) -> Observation:
        if not self._browser.answers():
            raise _browser_fault("It has ended, or no longer answers.")
        errors, notes = self._tab.troubles.take(starting=not self._steps)
        seen = replace(self._latest, printed="", errors=errors, notes=notes, signals=None)
        if self._tab.crashed:
            crash = Complaint(Kind.CRASH, "The tab crashed, most often for lack of memory")
            return replace(seen, activity=Activity.EXITED, exit=Exit(code=0), errors=(crash, *errors))
        if isinstance(error, Late):
            return replace(seen, activity=Activity.BUSY, input_unread=True)
        if self._tab.page.is_closed():
            return replace(seen, activity=Activity.EXITED, exit=Exit(code=0))
        raise _browser_fault(str(error)[:300])

    async def _pause(self, ms: int) -> None:
        await self._tab.call({"ms": ms, "holding": True})

    @property
    def _middle(self) -> tuple[int, int]:
        return self._surface.cols // 2, self._surface.rows // 2

    async def _move(self, x: int, y: int) -> None:
        self._pointer = min(max(0, x), self._surface.cols - 1), min(max(0, y), self._surface.rows - 1)
        await self._tab.page.mouse.move(*self._pointer)

    async def _perform(self, action: Action) -> Observation:
        tab, page = self._tab, self._tab.page
        if self._frozen:
            self._frozen = False
            await tab.session.send("Debugger.disable")
        if tab.probing and isinstance(action, Text) and len(action.text) <= _LONGEST_COMPARED:
            await tab.call({"ms": 0, "holding": True, "typed": action.text})
        was_holding = bool(tab.held)
        if not isinstance(action, Hold | Point | Wait):
            await tab.hold(())
        match action:
            case Wait(ms):
                seen = await self._settle(ms, exact=True)
                return replace(seen, memory_kb=await tab.memory_kb()) if ms == MEMORY_WAIT_MS else seen
            case Hold(names, ms):
                if not MOUSE_INPUTS.keys().isdisjoint(set(names) - set(tab.held)):
                    await self._move(*self._pointer or self._middle)
                await tab.hold(names)
                return await self._settle(ms, exact=True)
            case Point(x, y, True) if self._latest.scene and self._latest.scene.pointer_locked:
                await tab.call({"ms": 0, "holding": True, "turned": [x, y]})
            case Point(x, y, relative):
                from_x, from_y = (self._pointer or self._middle) if relative else (0, 0)
                await self._move(from_x + x, from_y + y)
            # The page counts releases to know when a tap is over, and would count those just made.
            case Key(hold_ms=0) if inputs.chord(action) and not was_holding:
                return await self._settle(self._launch.step_ms, tap=action)
            case Key():
                await inputs.press(page, tab.session, action, self._pause)
            case Text():
                await inputs.type_text(page, action, self._latest.reads_lines)
            case Click(x, y) if x < self._surface.cols and y < self._surface.rows:
                self._pointer = x, y
                await inputs.click(page, action, 0, self._pause)
                return await self._settle(self._launch.step_ms, frames=action.button.startswith("wheel"))
            case Use(name, hold_ms) if control := find_control(self._latest.controls, name):
                self._pointer = self._points[control.name]
                await inputs.click(page, Click(*self._pointer), hold_ms, self._pause)
            case Drag():
                self._pointer = action.to_x, action.to_y
                await inputs.drag(page, tab.session, action, self._pause)
                return await self._settle(self._launch.step_ms, frames=action.touch or not action.hold_ms)
            case Resize(size):
                self._size, self._surface = size, pixels_of(size)
                await tab.resize(self._surface)
                return await self._settle(self._launch.step_ms, frames=True)
            case Reload():
                await tab.reload(self._startup_patience)
                return await self._settle(self._launch.step_ms, arriving=True)
        return await self._settle(self._launch.step_ms)

    async def _settle(
        self,
        ms: int,
        *,
        exact: bool = False,
        frames: bool = False,
        arriving: bool = False,
        starting: bool = False,
        tap: Key | None = None,
    ) -> Observation:
        tab = self._tab
        order = {
            "ms": ms,
            "rest": not exact and self._setup.pace is Pace.TURNS,
            "frames": frames,
            "arriving": arriving,
            "starting": starting,
            "draws": self.draws,
        }
        look = await (self._tap(tap, order) if tap else tab.call(order))
        if look is None:
            note = "The game left its own site, which ended that episode."
            return replace(
                self._latest,
                printed="",
                errors=(),
                notes=(note,),
                signals=None,
                activity=Activity.EXITED,
                exit=Exit(code=0),
            )
        if tab.troubles.loading:
            await tab.finish_requests()
        return self._observation(look, starting)

    async def _tap(self, key: Key, order: dict[str, Any]) -> dict[str, Any] | None:
        """The order travels with the key. It is sent again if the key was slow, or went to another site's frame."""
        tab = self._tab
        _, look = await asyncio.gather(
            inputs.press(tab.page, tab.session, key, self._pause),
            tab.call(order | {"keys": len(inputs.chord(key))}),
        )
        return await tab.call(order) if look and look.get("early") else look

    def _observation(self, look: Look, starting: bool) -> Observation:
        seen = observation(look, self._tab, self._latest, self._size, self._surface, starting)
        found = zip(seen.controls, look["controls"], strict=True)
        self._points = {control.name: (round(each[3][0]), round(each[3][1])) for control, each in found}
        self._moment = look["moment"]
        self._tab.reads_back |= look["readsBack"]
        if self._journal is None or look.get("journal") is None:
            self._journal = None
        else:
            self._journal += look["journal"]
        return seen

    def screenshot(self) -> bytes | None:
        if self.spoiled or self._closed:
            return None
        with suppress(PlaywrightError, Late):
            return self._browser.wait(self._tab.screenshot(), _SCREENSHOT_SECONDS)
        return None

    async def _freeze(self) -> None:
        self._frozen = True
        await self._tab.session.send("Debugger.enable")
        await self._tab.session.send("Debugger.pause")

    def freeze(self) -> None:
        if self._setup.clock is not Clock.VIRTUAL and not (self._frozen or self.spoiled or self._closed):
            with suppress(PlaywrightError, Late):
                self._browser.wait(self._freeze(), self._patience)

    def clock_gap(self) -> str | None:
        return None

    def close(self) -> None:
        """A game on the real clock would run on, so it is left now. The driver clears up after the others."""
        self._closed = True
        self.spoiled |= self._frozen
        if self._setup.clock is not Clock.VIRTUAL and not self.spoiled:
            self.spoiled = True
            with suppress(PlaywrightError, Late):
                self._browser.wait(self._tab.leave(), self._patience, stoppable=False)
                self.spoiled = False
