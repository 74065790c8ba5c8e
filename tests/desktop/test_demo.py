"""The pygame demo, from a run to watching its finding in a real window."""

import os
import subprocess

import pytest
from PIL import ImageGrab

import playtroupe
from playtroupe.model.results.events import FindingChanged
from tests.support import eventually, need


@pytest.fixture
def display():
    ours, theirs = os.pipe()
    command = [
        need("Xvfb", "xvfb"),
        "-displayfd",
        str(theirs),
        "-nolisten",
        "tcp",
        "-screen",
        "0",
        "800x600x24",
    ]
    with subprocess.Popen(command, pass_fds=[theirs]) as server, os.fdopen(ours) as answer:
        os.close(theirs)
        yield f":{answer.readline().strip()}"
        server.terminate()


def test_its_bug_is_proven_in_the_games_words_and_can_be_watched(project, display, monkeypatch):
    pytest.importorskip("tkinter")
    monkeypatch.chdir(project.folder)
    shrunk = []

    def hear(event):
        if (
            isinstance(event, FindingChanged)
            and event.finding.minimal
            and "Zero" in event.finding.symptom.title
        ):
            shrunk.append(event.finding)

    bounds = {"seconds": 150, "proof_seconds": 150, "actions": 5000, "seed": 1, "workers": 1}
    playtroupe.playtest("demo:orchard", on_event=hear, should_stop=lambda: bool(shrunk), **bounds)
    assert (shrunk[0].status, [str(each) for each in shrunk[0].replay.actions]) == ("verified", ["[Records]"])
    with project.start("replay", "--watch", shrunk[0].id, env={"DISPLAY": display}) as watching:
        eventually(lambda: ImageGrab.grab(xdisplay=display).getpixel((500, 300)) == (0, 100, 0))
        assert "Reproduced: ZeroDivisionError" in watching.communicate(timeout=60)[0]


def test_the_shop_has_its_planted_bug(project, monkeypatch):
    monkeypatch.chdir(project.folder)
    with playtroupe.play("demo:orchard") as session:
        session.act({"set": "self.coins", "to": 3})
        turns = [session.act({"use": name}) for name in ("Shop", *["Wider basket"] * 3)]
    assert turns[-1].symptom.title == "IndexError: tuple index out of range"
