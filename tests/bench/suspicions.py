"""Lists every suspicion in the games of `make bench-real`, with its steps, so that each can be judged."""

import os
import tempfile
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

from playtroupe.jobs.job import Job
from playtroupe.model.errors import PlaytroupeError
from playtroupe.model.symptoms import SUSPICIONS
from playtroupe.project.games import game_in
from playtroupe.project.options import Options
from tests.bench.real import arguments, chosen_games
from tests.godot.support import ENGINE


def suspicions_in(game, seconds, seed, proof_seconds=60):
    with tempfile.TemporaryDirectory() as project:
        options = Options(seconds=seconds, seed=seed, workers=1, proof_seconds=proof_seconds)
        try:
            result = Job(game_in(Path(project), game.config), options).run()
        except PlaytroupeError as error:
            print(f"{game.name} could not be played: {error.cause}")
            return []
    return [each for each in result.findings if each.symptom.kind in SUSPICIONS and each.reproduced]


def described(finding):
    symptom, steps = finding.symptom, ", ".join(map(str, finding.replay.actions[-25:]))
    screen = "".join(f"\n      {row}" for row in finding.screen.strip().splitlines()[-14:] if row.strip())
    return (
        f"  {symptom.kind}: {symptom.title}\n    {symptom.expected} / {symptom.observed}\n    {steps}{screen}"
    )


def main():
    parser = arguments(__doc__)
    parser.add_argument("--seconds", type=float, default=60)
    parser.add_argument("--proof-seconds", type=float, default=60)
    parser.add_argument("--seed", type=int, default=1)
    given = parser.parse_args()
    os.environ["GODOT"] = ENGINE
    games = chosen_games(given)
    with ProcessPoolExecutor(given.at_once) as pool:
        play = partial(
            suspicions_in, seconds=given.seconds, seed=given.seed, proof_seconds=given.proof_seconds
        )
        results = pool.map(play, games)
        for game, found in zip(games, results, strict=True):
            print(f"{game.name}: {len(found)}", *map(described, found), sep="\n", flush=True)


if __name__ == "__main__":
    main()
