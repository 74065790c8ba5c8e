"""A replay's steps in one line."""

from itertools import groupby

from playtroupe.model.replay import Replay
from playtroupe.model.size import STANDARD_SIZE, WINDOW_SIZE

_MOST_STEPS_SHOWN = 14


def steps_line(replay: Replay) -> str:
    runs = [(str(action), len(list(repeats))) for action, repeats in groupby(replay.actions)]
    steps = [step if count == 1 else f"{step} ×{count}" for step, count in runs]
    if len(steps) > _MOST_STEPS_SHOWN:
        steps = [*steps[: _MOST_STEPS_SHOWN // 2], "…", *steps[-_MOST_STEPS_SHOWN // 2 :]]
    size = "" if replay.setup.size in (STANDARD_SIZE, WINDOW_SIZE) else f"on a {replay.setup.size} screen: "
    return size + (" → ".join(steps) or "just start the game")
