"""A compiled game on SDL 2."""

import shutil
import subprocess
from importlib.util import find_spec
from pathlib import Path

from playtroupe.evidence.session import Inside
from playtroupe.model.actions import Hold
from playtroupe.project.games import command_game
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
