"""Games that call SDL themselves."""

import io
import shutil
import subprocess
from importlib.util import find_spec
from pathlib import Path

from PIL import Image

from playtroupe.evidence.session import Inside
from playtroupe.model.actions import Click, Hold, Text
from playtroupe.project.games import command_game
from tests.desktop.support import PYGAME
from tests.support import need


def test_it_is_played_by_frames_and_its_crash_has_a_line(project, rig_for):
    project.add("sdl_cart.c")
    shutil.copy(Path(find_spec("pygame").origin).with_name("freesansbold.ttf"), project.folder / "font.ttf")
    libraries = ("-l:libSDL2-2.0.so.0", "-l:libSDL2_ttf-2.0.so.0")
    subprocess.run([need("cc"), "-std=gnu11", "-g", "sdl_cart.c", *libraries], cwd=project.folder, check=True)
    assert command_game(["./a.out", "font.ttf"], project=project.folder).config.driver == "desktop"
    rig, hold = rig_for("./a.out", "font.ttf"), Hold(("Right",), 500)
    assert rig.twice_from_a_snapshot([hold], [hold]) == [["Wägelchen: 60"]] * 2
    with rig.session(Inside.FAILURES) as session:
        assert session.act(hold).signals.variables["cart"] == 30
        (failure,) = session.act(Hold(("Right",), 2000)).signals.failures
        assert (session.symptom.identity, failure.line) == ("SIGSEGV", 28)


def test_a_game_on_sdl_3_is_played_by_frames_too(project, rig_for):
    source = """\
import tcod.event, tcod.sdl.render, tcod.sdl.video
window = tcod.sdl.video.new_window(200, 100)
renderer = tcod.sdl.render.new_renderer(window, vsync=True)
window.start_text_input()
held, typed, row = 0, "", 0
while True:
    for event in tcod.event.get():
        typed += event.text if isinstance(event, tcod.event.TextInput) else ""
        row = event.position.y if isinstance(event, tcod.event.MouseButtonDown) else row
    held += int(tcod.event.get_keyboard_state()[tcod.event.Scancode.RIGHT])
    renderer.draw_color = (held, 0, 0, 255)
    renderer.clear()
    renderer.present()
"""
    project.write("game.py", source)
    assert command_game(PYGAME, project=project.folder).config.driver == "desktop"
    with rig_for(*PYGAME).session(Inside.SIGNALS, pictures=False) as session:
        for action in (Hold(("Right",), 500), Text("é!", enter=False), Click(20, 30)):
            variables = session.act(action).signals.variables
        assert [variables[name] for name in ("held", "typed", "row")] == [30, "é!", 30]
        assert Image.open(io.BytesIO(session.screenshot())).getpixel((5, 5)) == (30, 0, 0)
