"""Our own drivers, under the suite that we ship for other people's."""

import shutil
import sys

import pytest

from playtroupe.model.actions import Text
from playtroupe.testing import DriverConformance
from tests.godot.support import need_godot
from tests.stories.support import published
from tests.support import GAMES


class Ours(DriverConformance):
    folder = GAMES / "conformance"


@pytest.mark.xdist_group("terminal")
class TestTerminal(Ours):
    config = {"driver": "terminal", "command": [sys.executable, "-S", "counter.py"]}
    move = Text


@pytest.mark.xdist_group("bridge")
class TestBridge(Ours):
    config = {"driver": "bridge", "command": [sys.executable, "-S", "counter.py", "--bridge"]}


@pytest.mark.xdist_group("web")
class TestWeb(Ours):
    config = {"driver": "web", "target": "."}


@pytest.mark.xdist_group("story")
class TestStory(Ours):
    config = {"driver": "story", "target": "."}

    @pytest.fixture(scope="class", autouse=True)
    @classmethod
    def publish(cls, tmp_path_factory):
        cls.folder = tmp_path_factory.mktemp("story")
        shutil.copy(Ours.folder / "counter.js", cls.folder)
        links = (
            f'<<link "{each}" "Start">><<run moves.{each}()>><</link>>' for each in ("add", "save", "hang")
        )
        fail = '<<link "fail">><<run setTimeout(moves.fail)>><</link>>'
        status = "Count: <<= count>> Roll: <<= roll>> Saved: <<= localStorage.save ? 'yes' : 'no'>>"
        page = published(f":: Start\n{status} {' '.join(links)} {fail}")
        scripts = '<body><p></p><script src="counter.js"></script>'
        (cls.folder / "index.html").write_text(page.replace("<body>", scripts, 1))


@pytest.fixture(scope="module")
def engine():
    need_godot()


@pytest.mark.xdist_group("godot")
@pytest.mark.usefixtures("engine")
class TestGodot(Ours):
    config = {"driver": "godot", "target": "godot"}


@pytest.mark.xdist_group("desktop")
class TestDesktop(Ours):
    config = {"driver": "desktop", "command": [sys.executable, "counter.pyw"]}
