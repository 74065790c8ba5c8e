import pytest

from playtroupe.jobs.play import is_unplayable
from playtroupe.model.results.findings import Stats
from tests.support import Project


def test_a_program_that_takes_no_input_is_given_up_on_and_named_as_untested(tmp_path):
    ran = Project(tmp_path).run("--", "echo", "Goodbye")
    assert (ran.code, ran.json["stop"], ran.json["findings"]) == (3, "unplayable", [])
    assert ran.json["not_tested"][0] == "Play: the program ends without taking input, or is allowed none."


@pytest.mark.parametrize(
    ("actions", "episodes", "workers", "expected"),
    [(0, 19, 1, False), (0, 20, 1, True), (1, 500, 1, False), (0, 32, 32, False), (0, 64, 32, True)],
)
def test_many_workers_that_have_only_just_launched_are_not_given_up_on(actions, episodes, workers, expected):
    assert is_unplayable(Stats(actions=actions, episodes=episodes), workers) is expected
