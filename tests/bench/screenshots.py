"""Takes the README's picture of the TUI from a real playtest. With a folder, it saves every screen at both sizes."""

import asyncio
import os
import sys
import tempfile
from pathlib import Path

from playtroupe.tui.app import PlaytroupeApp
from playtroupe.tui.findings import FindingList

README_PICTURE = Path(__file__).parents[2] / "docs" / "images" / "tui.svg"


async def take(size, save):
    app = PlaytroupeApp()
    async with app.run_test(size=size) as pilot:
        await pilot.pause()
        save("start", app.export_screenshot())
        await pilot.press("enter")
        await pilot.pause(1)
        findings = app.screen.query_one(FindingList)
        while (
            app.screen.job and sum(finding.status == "verified" for finding in findings.findings.values()) < 2
        ):
            await pilot.pause(0.5)
        save("playing", app.export_screenshot())
        await pilot.press("x")
        while app.screen.job:
            await pilot.pause(0.1)
        await pilot.press("enter")
        await pilot.pause()
        save("finding", app.export_screenshot())


def main():
    folder = Path(sys.argv[1]).resolve() if len(sys.argv) > 1 else None
    for size in [(80, 24), (132, 38)] if folder else [(132, 38)]:

        def save(name, picture, size=size):
            if folder:
                (folder / f"{name}-{size[0]}.svg").write_text(picture)
            elif name == "playing":
                README_PICTURE.write_text(picture)

        with tempfile.TemporaryDirectory() as project:
            os.chdir(project)
            asyncio.run(take(size, save))


if __name__ == "__main__":
    main()
