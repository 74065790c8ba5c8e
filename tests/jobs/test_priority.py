import os

from playtroupe.model.game import Setup
from playtroupe.project.games import command_game
from playtroupe.workers import worker
from playtroupe.workers.lanes import ProcessLane
from playtroupe.workers.pool import Pool
from playtroupe.workers.priority import step_aside


def test_a_worker_that_steps_aside_leaves_its_games_at_our_priority(project):
    game = command_game(["sh", "-c", "echo nice $(nice); read line"], project=project.folder)
    lanes = []
    with Pool(game, lambda: False, lambda: lanes.append(ProcessLane()) or lanes[-1]) as pool:
        hired = pool.start_worker()
        hired.opened.result()
        hired.submit(step_aside).result()
        assert lanes[0].submit(os.nice, 0).result() == min(19, os.nice(0) + 10)
        seen = hired.submit(worker.calibrate, Setup(1)).result().first_screen
    assert seen.text.strip() == f"nice {os.nice(0)}"
