import sys

import pytest

from playtroupe.project.games import load_game
from tests.tui.driving import using


@pytest.mark.parametrize("size", [(80, 24), (120, 40)])
async def test_a_simulation_is_started_and_its_charts_are_drawn(project, size):
    project.add("arena.py")
    project.configure(command=[sys.executable, "-S", "arena.py"], clock="virtual", pace="turns")
    async with using(load_game(), size=size) as user:
        await user.does("0", "Press m to simulate")
        await user.does("m", "Group by")
        await user.press("enter")
        for answer in ("class", "", "many", "600"):
            await user.fill(answer)
        await user.does("up", "have to be numbers")
        await user.fill("30")
        await user.does("enter", "Done", "30 casual plays", "of 30")
        await user.does("down", "Knight", "Bard", "●")
        await user.does("end", "usually peaks at", "actions")
