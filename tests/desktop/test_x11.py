"""Programs that are played from outside, on a display of their own."""

import io
import sys

import pytest
from PIL import Image

from playtroupe.drivers.desktop import routes
from playtroupe.model.actions import Click, Key, Wait
from playtroupe.project.games import command_game
from tests.support import need

GAME = """\
import tkinter
root = tkinter.Tk()
root.geometry("200x150+300+200")
def paint(colour):
    root.configure(background=colour)
def fail(event):
    raise ValueError(f"clicked at {event.x},{event.y}")
def hang(event):
    while True:
        pass
root.bind("<A>", lambda event: root.after(60_000, paint, "#00ff00"))
root.bind("<Button-3>", fail)
root.bind("<Escape>", hang)
paint("#ff0000")
root.mainloop()
"""


@pytest.fixture
def game(project):
    pytest.importorskip("tkinter")
    need("Xvfb", "xvfb")
    project.write("game.py", GAME)
    return sys.executable, "game.py"


def colour(session):
    picture = Image.open(io.BytesIO(session.screenshot()))
    assert picture.size == (200, 150)
    return picture.getpixel((100, 100))


def test_it_runs_on_our_clock_and_its_errors_and_hangs_are_seen(project, rig_for, game):
    assert command_game(game, project=project.folder).config.driver == "desktop"
    rig = rig_for(*game)
    assert rig.driver.conditions()["display"] == "Xvfb"
    assert any("was not controlled" in each for each in rig.driver.caveats())
    with rig.session(patience=2, pictures=False) as session:
        session.act(Key("A"))
        session.act(Wait(59_000))
        assert colour(session) == (255, 0, 0)
        session.act(Wait(1000))
        assert colour(session) == (0, 255, 0) and session.symptom is None
        session.act(Click(20, 30, "right"))
        assert (session.symptom.title, session.symptom.site) == ("ValueError: clicked at 20,30", "game.py:7")
        session.act(Key("Escape"))
        assert session.symptom.kind == "hang"


def test_without_xvfb_the_message_names_the_package(project, game, monkeypatch):
    import playtroupe
    from playtroupe.drivers import open_driver

    monkeypatch.setattr(routes, "has_a_display", lambda: False)
    opened = open_driver(command_game(game, project=project.folder))
    with pytest.raises(playtroupe.PlaytroupeError, match="xvfb"):
        opened.conditions()
    assert opened.close() == 0
