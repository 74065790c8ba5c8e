import sys

import pytest

import playtroupe

BRIEF = """\
question = "Is the stall fair?"
goals = ["Buy rope."]
success_criteria = ["Rope is bought.", "The vault opens."]
how_to_start = "Just type."
controls = "The secret verb is haggle."
feedback_questions = ["Was it fair?"]
"""


@pytest.fixture
def stall(project, monkeypatch):
    project.add("stall.py")
    project.configure(
        command=[sys.executable, "-S", "stall.py"], vary_size=False, pace="turns", clock="virtual"
    )
    project.write("brief.toml", BRIEF)
    monkeypatch.chdir(project.folder)
    return project


@pytest.fixture
def play(stall, model):
    """A job with this script for its personas, and no play for the bots."""

    def run(answer, personas=("completionist",), **settings):
        model.answer = answer
        fixed = {"actions": 0, "workers": 1, "seed": 1, "confirm": lambda _: True}
        return playtroupe.playtest(personas=personas, **fixed | settings)

    return run
