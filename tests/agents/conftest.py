import sys

import pytest


@pytest.fixture
def tower(project, monkeypatch):
    project.add("tower.py")
    project.configure(
        command=[sys.executable, "tower.py"],
        vary_size=False,
        pace="turns",
        clock="virtual",
        timeouts={"hang": 2},
    )
    monkeypatch.chdir(project.folder)
    return project


@pytest.fixture
def fix(tower):
    def mend():
        path = tower.folder / "tower.py"
        path.write_text(path.read_text().replace("if hero.had_key else", "if hero.key else"))

    return mend
