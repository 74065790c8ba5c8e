"""What the instruments cost: actions a second on the same actions, and the start of a large game."""

import resource
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from statistics import median

from playtroupe.drivers import open_driver
from playtroupe.evidence.calibration import calibrate
from playtroupe.evidence.session import Inside, Session
from playtroupe.model.game import Setup
from playtroupe.project.games import game_in
from playtroupe.search.batches import Assignment, Batch
from playtroupe.search.runner import Runner
from tests.bench.common import print_table, run_command
from tests.bench.real import arguments, chosen_games, group_of

ROUNDS, LINES_A_FILE = 3, 1000
FUNCTION = """def room_{0}(state, word):
    if word == "word{0}" and state["gold"] > {0}:
        state["gold"] -= 1
        return "room {0}"
    for item in state["bag"]:
        if item.startswith(word):
            state["seen"] += len(item)
    if word in ("north{0}", "south{0}"):
        return word
    return None
"""
MAIN = """state = {"gold": 3, "bag": ["lamp"], "seen": 0}
while True:
    print(part_0.room_1(state, input("> ")))
"""


def rates(listed, actions):
    """The bots' episodes, replayed with and without instruments. Launches count."""
    with tempfile.TemporaryDirectory() as folder:
        game, episodes = game_in(Path(folder), listed.config), []

        def watch(action, _):
            (episodes[-1] if action else episodes).append(action or [])

        def replay(inside):
            began = time.perf_counter()
            for episode in episodes:
                with Session(driver, game.config, setup, inside=inside) as session:
                    for action in episode:
                        if session.latest.over or session.act(action).over:
                            break
                steps.append(len(session.actions))
            return sum(steps.pop() for _ in episodes) / (time.perf_counter() - began)

        with closing(open_driver(game)) as driver:
            setup, steps = calibrate(driver, game.config, Setup(1, game.config.size)).setup, []
            setup = replace(setup, seeds_v8=True)
            assignment = Assignment(0, 1, setup, one_seed=True, code=driver.code(setup).fingerprint)
            with closing(Runner(driver, game.config, assignment, watch)) as runner:
                runner.run(Batch(20, actions, 1.5))
            pairs = [(replay(Inside.NOTHING), replay(Inside.SIGNALS)) for _ in range(ROUNDS)]
    return tuple(map(median, zip(*pairs, strict=True)))


def speed_rows(given):
    costs = {}
    for game in chosen_games(given):
        without, within = rates(game, given.actions)
        costs.setdefault(group_of(game), []).append(cost := 1 - within / without)
        if not game.set_aside:
            yield game.name, round(without), round(within), f"{cost:.0%}"
    for group, each in costs.items():
        yield f"{group}: median and worst of {len(each)}", "", "", f"{median(each):.0%}, {max(each):.0%}"


def large_game(folder, lines):
    parts = [f"part_{number}" for number in range(lines // LINES_A_FILE)]
    for number, part in enumerate(parts):
        functions = range(number * 100, number * 100 + LINES_A_FILE // FUNCTION.count("\n"))
        (folder / f"{part}.py").write_text("".join(map(FUNCTION.format, functions)))
    (folder / "main.py").write_text(f"import {', '.join(parts)}\n{MAIN}")


def start_row(lines):
    """In a process of its own, whose children's peak memory is then that of these runs."""

    def seconds(*options):
        began = time.perf_counter()
        result = run_command([sys.executable, "main.py"], "--actions", 1, *options, folder=folder)
        assert bool(result["coverage"]) != bool(options), result["not_tested"]
        return round(time.perf_counter() - began, 1)

    with tempfile.TemporaryDirectory() as folder:
        large_game(Path(folder), lines)
        times = seconds("--black-box"), seconds(), seconds()
    return lines, *times, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss // 1024


def main():
    parser = arguments(__doc__)
    parser.set_defaults(actions=600)
    given = parser.parse_args()
    print_table(("Game", "Actions a second", "With instruments", "Cost"), speed_rows(given))
    with ProcessPoolExecutor(1, max_tasks_per_child=1) as pool:
        heads = ("Lines", "Seconds, black box", "First time", "Cached", "Largest process, MB")
        print_table(heads, pool.map(start_row, (25_000, 50_000, 100_000, 200_000)))


if __name__ == "__main__":
    main()
