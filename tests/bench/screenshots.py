"""Takes the README's and the guide's pictures of the TUI from real playtests."""

import asyncio
import os
import re
import tempfile
from pathlib import Path

from playtroupe.project.games import command_game, load_game
from playtroupe.project.options import Options
from playtroupe.tui.app import PlaytroupeApp

IMAGES = Path(__file__).parents[2] / "docs" / "images"
SIZE = (140, 37)


def worth_showing(screen):
    """The game's own picture and verified findings, and no traceback, which would name this machine's folders."""
    seen, findings = screen.live.mirrors[0].seen, screen.context.job_state.findings.values()
    drawn = seen and not seen.over and seen.size == (80, 24) and len("".join(seen.text.split())) > 220
    return drawn and sum(finding.is_bug for finding in findings) >= 2


async def take(game, title):
    app = PlaytroupeApp(game, options=Options(120, seed=1))
    async with app.run_test(size=SIZE) as pilot:
        await pilot.press("s")
        while not worth_showing(app.screen):
            assert not app.screen.context.job_state.result, "The job ended before there was anything to show."
            await asyncio.sleep(0.05)
        return app.export_screenshot(title=title, simplify=True)


def save(name, load, title):
    with tempfile.TemporaryDirectory() as project:
        os.chdir(project)
        os.environ["XDG_STATE_HOME"] = project
        picture = asyncio.run(take(load(), title))
    # A README's pictures may not fetch fonts.
    picture = re.sub(r"@font-face \{.*?\}", "", picture, flags=re.DOTALL)
    picture = picture.replace("<svg class", '<svg xml:space="preserve" class')
    (IMAGES / name).write_text(picture.replace("Fira Code", "DejaVu Sans Mono, Menlo, Consolas"))


def main():
    save("tui.svg", lambda: load_game("demo:dungeon"), "playtroupe demo:dungeon")
    save("guide-live.svg", lambda: command_game(["mille"]), "playtroupe")


if __name__ == "__main__":
    main()
