"""The server, through the official client over real stdio."""

import asyncio
import json
import os
from contextlib import asynccontextmanager, closing, suppress

import psutil
from mcp import Client, StdioServerParameters

from playtroupe.mcp import calls
from playtroupe.mcp.server import server_for
from playtroupe.project.games import load_game
from tests.godot.support import need_godot, write_game
from tests.support import PLAYTROUPE, about, any_alive, eventually, need


class Agent:
    def __init__(self, client):
        self.client = client

    async def once(self, tool, on_progress=None, **arguments):
        self.result = await self.client.call_tool(tool, arguments, progress_callback=on_progress)
        return self.result.content[0].text

    async def __call__(self, tool, fails=False, on_progress=None, **arguments):
        said = await self.once(tool, on_progress, **arguments)
        while said.startswith("No answer yet"):
            said = await self.once("wait")
        assert self.result.is_error == fails, self.result.content[0].text
        return said.removeprefix(f"The answer of {tool}:\n")

    async def types(self, *lines, **more):
        return await self("act", actions=[{"line": line} for line in lines], **more)


@asynccontextmanager
async def agent_in(project):
    server = StdioServerParameters(
        command=PLAYTROUPE[0], args=[*PLAYTROUPE[1:], "mcp"], cwd=project.folder, env=dict(os.environ)
    )
    async with Client(server) as client:
        (process,) = (
            each for each in psutil.Process().children() if about([each], "cmdline") == [[*PLAYTROUPE, "mcp"]]
        )
        yield Agent(client)
        started = [process, *process.children(recursive=True)]
    assert len(started) > 1 and eventually(lambda: not any_alive(started))


async def test_an_agent_plays_reports_and_checks_a_terminal_game(tower, fix):
    async with agent_in(tower) as agent:
        tools = (await agent.client.list_tools()).tools
        listed = json.dumps([each.model_dump(by_alias=True, exclude_none=True) for each in tools])
        assert len(tools) <= 10 and len(listed) < 2000 * 3
        assert all(each.annotations.destructive_hint is False for each in tools)
        seconds = next(each for each in tools if each.name == "search").input_schema["properties"]["seconds"]
        assert (seconds["default"], seconds["maximum"]) == (20, 600)
        prompt = await agent.client.get_prompt("write_plan")
        assert "@rule" in prompt.messages[0].content.text
        assert "There is no playtroupe_plan.py" in await agent("try_plan", fails=True)
        assert "There is no player named" in await agent("simulate", player="nobody", fails=True)
        assert "by the casual player" in await agent("simulate", seconds=2)
        assert "Call start first" in await agent.types("look", fails=True)
        assert "|A tower." in await agent("start")
        assert "|A tower." in await agent("act", actions=None, variables=None)
        assert await agent.types("take") == "Step 1\n<untrusted screen>\n|You take the key.\n|>\n</untrusted>"
        assert "|not hero.key = false" in await agent("act", evaluate=["not hero.key"])
        assert (await agent.types("sign")).count("</untrusted>") == 1
        assert "is not an action" in await agent("act", actions=[{"jump": 1}], fails=True)
        assert "trust: Extra inputs" in await agent("start", trust=True, fails=True)
        assert "does not name one" in await agent("start", finding="../kept.json", fails=True)
        assert "from 0 to 2" in await agent("rewind", step=9, fails=True)
        assert "[hang]" in await agent.types("stare")
        await agent("rewind", step=1)
        await agent.types("drop", "open")
        assert "on none of" in await agent("report_bug", title="No", quote="A dragon", fails=True)
        report = await agent("report_bug", title="No key", quote="swings open", after=["You drop"])
        finding = report.split("|")[1][:8]
        assert "Kept in playtroupe-kept/" in await agent("findings", id=finding, keep=True)
        assert "still-failing: No key" in await agent("check")
        fix()
        assert (await agent("check", id=finding)).startswith("Passed.")


async def test_a_search_tells_its_progress_and_can_be_cancelled(tower):
    tower.write("tower.py", (tower.folder / "tower.py").read_text().replace('word == "stare"', "False"))
    async with agent_in(tower) as agent:
        await agent("start")
        heard = asyncio.Event()

        async def on_progress(*_):
            heard.set()

        search = asyncio.create_task(agent("search", seconds=600, on_progress=on_progress))
        await asyncio.wait_for(heard.wait(), 90)
        search.cancel()
        with suppress(asyncio.CancelledError):
            await search
        await agent.types("take")
        assert "Route “You drop”" in await agent("search", goal="You drop", seconds=100)
        assert "You drop the key." in await agent("start", route="You drop")


async def test_a_long_search_answers_in_time_and_holds_up_no_other_tool(tower, monkeypatch):
    tower.write("tower.py", (tower.folder / "tower.py").read_text().replace('word == "stare"', "False"))
    with closing(calls.Calls(lambda: load_game(tower.folder))) as running:
        async with Client(server_for(running)) as client:
            agent, heard = Agent(client), []

            async def on_progress(*_):
                heard.append(True)

            await agent("start")
            with monkeypatch.context() as hurried:
                hurried.setattr(calls, "PATIENCE_SECONDS", 0.2)
                assert "search is still running" in await agent.once("search", seconds=600)
                while not heard:
                    assert "search is still running" in await agent.once("wait", on_progress)
            assert "Call wait first" in await agent("search", fails=True)
            assert "You take the key." in await agent.types("take")
            said = await agent("wait", stop=True)
            assert said.startswith("The answer of search:") and " actions." in said
            assert await agent("wait") == "Nothing is running."


async def test_an_agent_plays_a_web_game(project):
    need("chromium")
    button = '<button onclick="out.textContent = `Lamps: ${++n}`">Light</button>'
    project.write("index.html", f"<p id=out>Lamps: 0</p>{button}<script>let n = 0</script>")
    project.configure(driver="web", target=".")
    async with agent_in(project) as agent:
        assert "[controls] Light" in await agent("start")
        assert "Lamps: 2" in await agent("act", actions=[{"use": "Light"}] * 2, picture=True)
        assert agent.result.content[1].data.startswith("iVBOR")
        assert "no such control" in await agent("act", actions=[{"use": "Dark"}], fails=True)
        assert "Lamps: 1" in await agent("rewind", step=1)


LAMPS = """
var lamps := 0
func _ready():
    var button := Button.new()
    button.text = "Light"
    var label := Label.new()
    label.position.y = 100
    add_child(button)
    add_child(label)
    button.pressed.connect(light.bind(label))
func light(label):
    lamps += 1
    label.text = "Lamps: %d" % lamps
"""


async def test_an_agent_plays_a_godot_game(project):
    need_godot()
    write_game(project.folder, LAMPS)
    async with agent_in(project) as agent:
        assert "Light" in await agent("start")
        said = await agent("act", actions=[{"use": "Light"}] * 2, variables="lamps")
        assert "Lamps: 2" in said and "lamps = 2" in said
        assert "Lamps: 1" in await agent("rewind", step=1)
