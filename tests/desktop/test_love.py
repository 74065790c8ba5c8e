"""LÖVE games."""

import codecs
import io
import zipfile

import pytest
from PIL import Image

from playtroupe.evidence.session import Inside
from playtroupe.model.actions import Cheat, Hold, Key, Use, Wait
from tests.support import need

GAME = """\
local shop = require("shop")
local player = { x = 0, y = 5 }
function love.errorhandler() return function() love.graphics.present() end end
function love.update() if love.keyboard.isDown("d") then player.x = player.x + 1 end end
function love.mousepressed(x, y) if y > 190 then shop.buy() end end
function love.draw()
  love.graphics.clear(0, 0, 1)
  love.graphics.scale(2)
  love.graphics.print("Gold: " .. shop.gold, 4, 4)
  love.graphics.printf("Buy", 0, 100, 400, "center")
end
"""
SHOP = """\
local shop = { gold = 2 }
function shop.buy()
  local price = 1
  if shop.gold < price then return shop.clerk.name end
  shop.gold = shop.gold - price
end
return shop
"""


@pytest.fixture(autouse=True)
def love():
    need("love")


def test_an_error_behind_the_games_own_screen_is_found_in_a_packed_game(project, rig_for):
    with zipfile.ZipFile(project.folder / "game.love", "w") as archive:
        archive.writestr("main.lua", codecs.BOM_UTF8 + GAME.replace("\n", "\r\n").encode())
        archive.writestr("shop.lua", SHOP)
    with rig_for("love", "game.love").session(Inside.FAILURES) as session:
        assert Image.open(io.BytesIO(session.screenshot())).getpixel((700, 500)) == (0, 0, 255)
        assert [session.act(Use("Buy")).text.split()[1] for _ in range(2)] == ["1", "0"]
        (failure,) = session.act(Use("Buy")).signals.failures
        assert (session.symptom.site, failure.line, failure.locals) == ("shop.lua:4", 4, (("price", "1"),))
        assert session.symptom.title == "attempt to index field 'clerk' (a nil value)"


def test_lines_variables_state_and_cheats(project, rig_for):
    project.write("main.lua", GAME)
    project.write("shop.lua", SHOP)
    project.write(
        "playtroupe_plan.py", 'STATE = {"rich": "shop.gold > 1", "place": "player", "lost": "nobody.x"}'
    )
    rig = rig_for("love", ".")
    with rig.session(Inside.SIGNALS) as session:
        seen = session.act(Hold(("d",), 500))
        assert seen.scene.player == (30, 5) and seen.scene.keys == ("d",)
        assert seen.signals.state == (
            {"rich": True, "place": {"x": 30, "y": 5}},
            {"lost": "the game has no variable nobody"},
        )
        assert session.act(Cheat("shop.gold", 50)).text.split()[1] == "50"
        assert session.act(Cheat("shop.silver", 1)).notes
        assert session.act(Use("Buy")).signals.distances
    files = rig.driver.code(rig.setup).files
    assert {file.path: file.lines for file in files}["shop.lua"] == (1, 2, 3, 4, 5, 7)


def test_tables_are_gone_through_in_one_order_with_instruments_and_without(project, rig_for):
    source = """
    local things, said = {}, ""
    function love.keypressed()
      for _ = 1, 8 do things[{ id = love.math.random(9) }] = true; things["k" .. love.math.random(99)] = true end
      said = ""
      for key in pairs(things) do
        said = said .. (key.id or key)
        if key.id == 3 then things[key] = nil; for _ in pairs(things) do end end
      end
    end
    function love.draw() love.graphics.print(said) end
    """
    project.write("main.lua", source)
    rig, keys = rig_for("love", "."), [Key("a")] * 3
    first, copy = rig.twice_from_a_snapshot([], keys)
    assert first == copy == rig.texts(*keys) and len(first[0]) < len(first[2])


def test_skipped_frames_keep_what_was_drawn_once(project, rig_for):
    source = """
    local canvas, frame = love.graphics.newCanvas(), 0
    function love.update()
      frame = frame + 1
      if frame == 60 then canvas:renderTo(function() love.graphics.clear(1, 0, 0); love.graphics.print("Once") end) end
    end
    function love.draw() love.graphics.draw(canvas) end
    """
    project.write("main.lua", source)
    with rig_for("love", ".").session(rehearses=True) as session:
        assert session.act(Wait(2000)).text == "Once"
        assert Image.open(io.BytesIO(session.screenshot())).getpixel((400, 300)) == (255, 0, 0)


def test_a_file_that_does_not_compile_is_a_failure_and_not_a_screen_to_play(project, rig_for):
    project.write("main.lua", "function love.draw(\n")
    with rig_for("love", ".").session() as session:
        assert session.latest.over and "main.lua:2" in session.symptom.title + session.symptom.site


def test_a_new_window_is_no_crash(project, rig_for):
    source = """
    local width = 300
    function love.keypressed()
      width = width + 100
      love.window.setMode(width, 200, { fullscreen = width == 500, vsync = width ~= 600 })
    end
    function love.draw() love.graphics.print(width) end
    """
    project.write("main.lua", source)
    assert rig_for("love", ".").texts(*[Key("a")] * 4) == ["400", "500", "600", "700"]
