from types import SimpleNamespace

from playtroupe.jobs.gaps import unproven_goals
from playtroupe.model.config import Config


def test_a_goal_with_no_route_says_why():
    config = Config(command=["game"], goals=["proven", "flaky", "late", "missed"])
    prover = SimpleNamespace(log=SimpleNamespace(routes={"proven"}), routes=SimpleNamespace(failed={"flaky"}))
    assert list(unproven_goals(config, prover, seen={"proven", "flaky", "late"})) == [
        "Goal 'flaky' was seen, but its route did not replay.",
        "Goal 'late' was seen, but no time was left to replay its route. Raise --proof-seconds.",
        "Goal 'missed' was never reached.",
    ]
