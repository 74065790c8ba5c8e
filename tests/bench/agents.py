"""What an agent pays for a step: the size of the replies, and the time on top of the game's own."""

import asyncio
import json
import os
import random
import tempfile
import time
from contextlib import closing
from pathlib import Path
from statistics import median

from mcp import Client, StdioServerParameters

from playtroupe.drivers import open_driver
from playtroupe.drivers.contract import FULL_PATIENCE
from playtroupe.model.actions import action_from_data
from playtroupe.model.game import Setup
from playtroupe.project.games import load_demo
from tests.bench.common import print_table
from tests.support import PLAYTROUPE

STEPS, BYTES_A_TOKEN = 60, 3
MOVES = {
    "manor": [{"line": each} for each in ("look", "north", "south", "east", "west", "inventory", "help")],
    "dungeon": [{"key": each} for each in ("Up", "Down", "Left", "Right", "Enter")],
    "comet": [{"key": each} for each in ("Left", "Right", "Space", "Enter")],
}


def own_seconds(name, actions, folder):
    game, seconds = load_demo(name, Path(folder)), []
    with (
        closing(open_driver(game)) as driver,
        closing(driver.start(Setup(1, game.config.size), FULL_PATIENCE)) as episode,
    ):
        episode.observe()
        for action in actions:
            began = time.perf_counter()
            if episode.act(action_from_data(action)).over:
                break
            seconds.append(time.perf_counter() - began)
    return median(seconds)


async def measure(name, folder):
    async def timed(tool, **arguments):
        began = time.perf_counter()
        result = await client.call_tool(tool, arguments)
        return time.perf_counter() - began, result

    chance = random.Random(1)
    actions = chance.choices(MOVES[name], k=STEPS)
    server = StdioServerParameters(
        command=PLAYTROUPE[0], args=[*PLAYTROUPE[1:], "mcp", f"demo:{name}"], cwd=folder, env=dict(os.environ)
    )
    async with Client(server) as client:
        tools = [
            each.model_dump(by_alias=True, exclude_none=True) for each in (await client.list_tools()).tools
        ]
        await client.call_tool("start")
        acts = [
            each
            for each in [await timed("act", actions=[action]) for action in actions]
            if not each[1].is_error
        ]
        rewinds = [(await timed("rewind", step=step))[0] for step in range(len(acts) - 1, 0, -2)]
    return (
        name,
        len(json.dumps(tools)) // BYTES_A_TOKEN,
        round(median(len(result.content[0].text.encode()) for _, result in acts) / BYTES_A_TOKEN),
        f"{1000 * (median(seconds for seconds, _ in acts) - own_seconds(name, actions, folder)):.1f}",
        f"{1000 * median(rewinds):.1f}",
    )


def main():
    with tempfile.TemporaryDirectory() as folder:
        rows = [asyncio.run(measure(name, folder)) for name in MOVES]
    print_table(("Demo", "Tool list, tokens", "`act` reply, tokens", "`act` adds, ms", "`rewind`, ms"), rows)


if __name__ == "__main__":
    main()
