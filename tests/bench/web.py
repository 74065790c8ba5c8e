"""Web games: speed against bare Playwright, restarts, exact replays, and two minutes of play on each."""

import argparse
import os
import re
import statistics
import tempfile
import time
from contextlib import closing
from itertools import cycle, islice
from pathlib import Path
from unittest import mock

import playtroupe
from playtroupe.drivers import open_driver
from playtroupe.drivers.web.browser import Browser
from playtroupe.evidence.calibration import calibrate
from playtroupe.model.actions import Key
from playtroupe.model.game import Clock, Setup
from playtroupe.project.games import load_game
from playtroupe.search.batches import Assignment, Batch
from playtroupe.search.runner import Runner

KEYS, ROUNDS = ("Left", "Down", "Right", "Up"), 5


def plain_browser(driver):
    """Launched as ours is, but with nothing between Playwright and it, which would slow the bare rate."""
    with mock.patch("playtroupe.drivers.web.browser._SPLICES", False):
        return Browser(driver._site, driver._game.config.limits.memory_mb, lambda: False)


def bare_rate(browser, url, count=60):
    """Playwright's own key press, on the game with none of our scripts."""

    async def measure():
        async with await browser.chromium.new_context(viewport={"width": 1280, "height": 800}) as context:
            page = await context.new_page()
            await page.goto(url)
            await page.wait_for_timeout(1000)
            began = time.monotonic()
            for key in islice(cycle(KEYS), count):
                await page.keyboard.press(f"Arrow{key}")
            return count / (time.monotonic() - began)

    return browser.wait(measure(), 200)


def speed(driver, plain, setup, count=60):
    rounds = []
    for _ in range(ROUNDS):
        bare, began = bare_rate(plain, driver._site.url), time.monotonic()
        with closing(driver.start(setup)) as episode:
            started = time.monotonic()
            for key in islice(cycle(KEYS), count):
                episode.act(Key(key))
            rate = count / (time.monotonic() - started)
            rounds.append((bare, rate, rate / bare, started - began))
    bare, rate, share, restart = map(statistics.median, zip(*rounds, strict=True))
    return f"bare {bare:.0f}/s, observed {rate:.0f}/s ({share:.0%}), restart {restart:.2f} s"


def exactness(driver, config, setup):
    """The bots' first 200 actions, played twice more."""
    steps = []
    with closing(Runner(driver, config, Assignment(0, 1, setup), lambda *step: steps.append(step))) as runner:
        runner.run(Batch(600, 200, 8))
    actions = [action for action, _ in steps if action]
    plays = []
    for _ in range(2):
        with closing(driver.start(setup)) as episode:
            plays.append([episode.act(action).look for action in actions if not episode.observe().over])
    same = sum(ours == theirs for ours, theirs in zip(*plays, strict=False))
    return f"{same} of {len(actions)} screens identical, {len(set(plays[0]))} distinct"


def play(folder, options):
    result = playtroupe.playtest(
        folder, seconds=options.seconds, seed=1, workers=options.workers, goals=options.goal
    )
    lines = [
        f"{result.stats}",
        *(f"{f.status} {f.symptom.kind}: {f.symptom.title} at {f.symptom.site}" for f in result.findings),
    ]
    lines += [f"route to {route.name} in {len(route.replay.actions)} actions" for route in result.routes]
    return "\n    ".join(
        [*lines, *result.not_tested, *(re.sub(r"\. To let.*", "", note) for note in result.notes)]
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("games", nargs="+", type=lambda name: Path(name).resolve(), help="their folders")
    parser.add_argument("--parts", default="speed,exactness,play")
    parser.add_argument("--seconds", type=float, default=120)
    parser.add_argument("--workers", type=int, default=1)
    parser.add_argument("--goal", action="append", default=[])
    options = parser.parse_args()
    for folder in options.games:
        with tempfile.TemporaryDirectory() as project:
            os.chdir(project)
            if options.parts != "play":
                game = load_game(folder)
                with closing(open_driver(game)) as driver:
                    config = game.config.model_copy(update={"clock": str(Clock.VIRTUAL)})
                    setup = calibrate(driver, config, Setup(1, config.size)).setup
                    if "speed" in options.parts:
                        with closing(plain_browser(driver)) as plain:
                            print(f"{folder.name} ({setup.pace}): {speed(driver, plain, setup)}", flush=True)
                    if "exactness" in options.parts:
                        print(f"{folder.name}: {exactness(driver, config, setup)}", flush=True)
            if "play" in options.parts:
                print(f"{folder.name}: {play(folder, options)}", flush=True)


if __name__ == "__main__":
    main()
