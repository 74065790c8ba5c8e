"""Launches web games."""

from collections.abc import Callable
from contextlib import suppress
from functools import cached_property

from playwright.async_api import Error as PlaywrightError

from playtroupe.drivers.contract import FULL_PATIENCE, Patience
from playtroupe.drivers.layout import pixels_of
from playtroupe.drivers.web.browser import Browser, Late
from playtroupe.drivers.web.episode import WebEpisode
from playtroupe.drivers.web.site import Site
from playtroupe.drivers.web.tab import Tab
from playtroupe.model.errors import ToolFault
from playtroupe.model.game import Clock, Game, Setup

_TAB_SECONDS = 90


class WebDriver:
    def __init__(self, game: Game, should_stop: Callable[[], bool]) -> None:
        pixels_of(game.config.size)
        self._game, self._site = game, Site(game)
        try:
            self._browser = Browser(self._site, game.config.limits.memory_mb, should_stop)
        except BaseException:
            self._site.close()
            raise
        self._tab: Tab | None = None
        self._episode: WebEpisode | None = None

    def clocks(self) -> tuple[Clock, ...]:
        return tuple(Clock)

    def _clean_tab(self) -> Tab:
        if self._tab and self._episode and self._episode.spoiled:
            with suppress(PlaywrightError, Late):
                self._browser.wait(self._tab.close(), _TAB_SECONDS, stoppable=False)
            self._tab = None
        try:
            self._tab = self._tab or self._browser.wait(
                Tab.open(self._browser, self._site), _TAB_SECONDS, stoppable=False
            )
        except (PlaywrightError, Late) as error:
            raise ToolFault(
                f"The browser would not open a tab: {str(error)[:300]}", "Pass a lower --workers."
            ) from None
        return self._tab

    def start(self, setup: Setup, patience: Patience = FULL_PATIENCE) -> WebEpisode:
        self._episode = WebEpisode(
            self._browser, self._clean_tab(), self._game.config, setup, patience, self._site.options.coverage
        )
        self._episode.begin()
        return self._episode

    def conditions(self) -> dict[str, str]:
        own = "" if self._browser.sandboxed else ", without Chromium's own sandbox"
        return {
            "sandbox": f"a fresh profile with other origins blocked{own}",
            "browser": f"Chromium {self._browser.chromium.version}",
        }

    def caveats(self) -> list[str]:
        site = self._site
        if not site.is_served:
            return [f"What the game keeps on {site.origin} is not reset between episodes."]
        return [f"The page was built for {site.base}, so it was served there."] * (site.base != "/")

    @cached_property
    def _build(self) -> str:
        return self._site.build()

    def build(self) -> str:
        return self._build

    def close(self) -> int | None:
        try:
            return self._browser.close()
        finally:
            self._site.close()
