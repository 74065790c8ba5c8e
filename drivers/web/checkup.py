"""What `playtroupe doctor` asks of the web driver."""

import asyncio
from pathlib import Path
from typing import Any

from playwright.async_api import async_playwright

from playtroupe.drivers.contract import Diagnosis
from playtroupe.drivers.web.browser import find_browser
from playtroupe.model.errors import LaunchError

_GAME = """\
<!doctype html><p>Turn 0</p><button>Step</button><script>
let turns = 0;
document.querySelector("button").onclick = () => {
  if (++turns === 2 && BROKEN) throw new Error("planted");
  document.querySelector("p").textContent = `Turn ${turns}`;
};</script>
"""


async def _browser() -> str:
    async with async_playwright() as playwright:
        return find_browser(playwright)


def diagnose() -> list[Diagnosis]:
    try:
        return [Diagnosis("browser", "ok", asyncio.run(_browser()))]
    except LaunchError as error:
        return [Diagnosis("browser", "missing", error.cause, error.next_step)]


def write_game(folder: Path, broken: bool) -> dict[str, Any]:
    (folder / "index.html").write_text(_GAME.replace("BROKEN", str(broken).lower()))
    return {"target": ".", "size": "40x15"}
