"""What each tactic and feedback is worth: the games that are set aside, played without it."""

import re
import tempfile
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack, closing
from pathlib import Path
from statistics import fmean, stdev
from unittest.mock import patch

from playtroupe.drivers import open_driver
from playtroupe.evidence.calibration import calibrate
from playtroupe.model.code.signals import COUNT_BITS
from playtroupe.model.game import Setup
from playtroupe.perception.view import View
from playtroupe.project.games import game_in
from playtroupe.search.batches import Assignment, Batch
from playtroupe.search.feedback.novelty import FEEDBACKS
from playtroupe.search.runner import Runner
from playtroupe.search.scheduling.climbing import Climbing
from playtroupe.search.tactics.parser.omissions import Omissions
from playtroupe.search.tactics.tactic import Tactic
from tests.bench.common import print_table
from tests.bench.real import arguments, chosen_games

# Without these a bot has no move at all, or ignores the config.
NEEDED = ("keys", "prompts", "controls", "allowed inputs", "extra inputs")
PARTS = {
    **{
        f"tactic: {each.name}": (each, "propose", None)
        for each in Tactic.__subclasses__()
        if each.name not in NEEDED
    },
    "tactic: climbing": (Climbing, "is_due", False),
    "tactic: omissions": (Omissions, "is_due", False),
    **{f"feedback: {each.name}": (each, "register", 0) for each in FEEDBACKS},
}


def reached(listed, seed, actions, without):
    """Lines of code, or where there is no telling, different lines of text."""
    with ExitStack() as stack:
        game = game_in(Path(stack.enter_context(tempfile.TemporaryDirectory())), listed.config)
        driver = stack.enter_context(closing(open_driver(game)))
        if without:
            owner, method, result = PARTS[without]
            stack.enter_context(patch.object(owner, method, lambda *_: result))
        setup = calibrate(driver, game.config, Setup(seed, game.config.size)).setup
        code, hits, texts = driver.code(setup), set(), set()

        def watch(action, seen):
            if code.probes:
                hits.update(seen.signals.hits if seen.signals else ())
            else:
                texts.update(line.template for line in View(seen, action).prose)

        assignment = Assignment(0, 1, setup, code=code.fingerprint * code.can_be_seen)
        with closing(Runner(driver, game.config, assignment, watch)) as runner:
            runner.run(Batch(600, actions, 1.5))
    return len({line for hit in hits for line in code.probes[hit >> COUNT_BITS]} | texts)


def main():
    parser = arguments(__doc__)
    parser.add_argument("--parts", default="", help="a pattern for the names of those to leave out")
    given = parser.parse_args()
    plays = [
        (game, seed) for game in chosen_games(given) if game.set_aside for seed in range(1, given.seeds + 1)
    ]
    with ProcessPoolExecutor(given.at_once) as pool:
        started = {
            part: [pool.submit(reached, game, seed, given.actions, part) for game, seed in plays]
            for part in ("", *(part for part in PARTS if re.search(given.parts, part)))
        }
        whole = [each.result() for each in started.pop("")]

        def rows():
            for part, runs in started.items():
                changes = [run.result() / full - 1 for run, full in zip(runs, whole, strict=True)]
                yield part, f"{fmean(changes):+.1%}", f"{stdev(changes) / len(changes) ** 0.5:.1%}"

        print_table(("Without", f"Reached, over {len(plays)} plays", "Standard error"), rows())


if __name__ == "__main__":
    main()
