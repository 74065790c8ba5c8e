"""How quick the TUI is, measured from outside: the real program in a PTY, read through an emulator."""

import os
import random
import re
import select
import statistics
import sys
import tempfile
import time
from contextlib import closing, contextmanager, suppress
from itertools import cycle, islice, pairwise
from pathlib import Path

import psutil
from ptyprocess import PtyProcess

from playtroupe.drivers.terminal.screens import emulator
from playtroupe.model.actions import Key
from playtroupe.model.game import Setup
from playtroupe.model.replay import Replay
from playtroupe.model.results.findings import Finding, Status
from playtroupe.model.size import Size
from playtroupe.model.symptoms import Kind, Symptom
from playtroupe.project import timeline
from playtroupe.project.games import command_game
from playtroupe.store.store import Store
from tests.bench.common import GAMES, print_table, run_command

SIZES = (Size(80, 24), Size(200, 60))
PROGRAM = str(Path(sys.executable).with_name("playtroupe"))
BUSY_GAME, LONG_GAME = ["/usr/games/nethack"], [sys.executable, str(GAMES / "speed" / "walker.py")]
UP, DOWN, RIGHT, LEFT, PAGE_UP, PAGE_DOWN = "\x1b[A", "\x1b[B", "\x1b[C", "\x1b[D", "\x1b[5~", "\x1b[6~"
KEYS, ROUNDS, RUN_SECONDS, FINDINGS, STEPS = 60, 9, 10, 10_000, 100_000
# `playtroupe` itself has no way to fix the seed and the length, or to print the counts.
WITH_OPTIONS = f"""
import json, sys
from playtroupe.project.games import command_game
from playtroupe.project.options import Options
from playtroupe.tui.app import PlaytroupeApp
app = PlaytroupeApp(command_game(sys.argv[1:]), options=Options({RUN_SECONDS}, seed=1, proof_seconds=0))
app.run()
print("rate", app.last_result.stats.actions / app.last_result.stats.play_seconds, "end")
"""


class Terminal:
    def __init__(self, command, size, folder):
        # An installed copy has its bytecode, so the first launch is allowed to write some.
        env = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}
        env |= {"TERM": "xterm-256color", "COLORTERM": "truecolor", "XDG_STATE_HOME": folder}
        self.screen, self.began = emulator()[1](size), time.monotonic()
        self.process = PtyProcess.spawn(command, cwd=folder, env=env, dimensions=size[::-1])

    def read(self, seconds):
        if select.select([self.process.fd], [], [], seconds)[0]:
            with suppress(OSError):
                os.write(self.process.fd, self.screen.feed(os.read(self.process.fd, 1 << 16)))

    def idle(self, seconds):
        deadline = time.monotonic() + seconds
        while (left := deadline - time.monotonic()) > 0:
            self.read(left)

    def until(self, condition, keys="", patience=30):
        """Seconds from the keys to a screen that meets the condition."""
        began = time.monotonic()
        os.write(self.process.fd, keys.encode())
        while not condition(self.screen.text()):
            assert time.monotonic() < began + patience, self.screen.text()
            self.read(1)
        return time.monotonic() - began

    def shows(self, text, keys="", patience=30):
        return self.until(lambda screen: text in screen, keys, patience)

    def cpu_seconds(self):
        """Of the thread that draws. Unlike the clock, it says something on a busy machine too."""
        return int(Path(f"/proc/{self.process.pid}/schedstat").read_text().split()[0]) / 1e9

    def latencies(self, keys, pattern):
        """Each key is timed until the pattern's match has moved or changed. Pairs of clock and CPU seconds."""

        def sign(screen):
            match = re.search(pattern, screen)
            return match and (screen.count("\n", 0, match.start()), match[0])

        times = []
        for key in islice(cycle(keys), KEYS):
            self.idle(random.uniform(0.04, 0.12))
            before = sign(self.screen.text())
            cpu = self.cpu_seconds()
            took = self.until(lambda screen, before=before: sign(screen) not in (before, None), key)
            times.append((took, self.cpu_seconds() - cpu))
        return times


@contextmanager
def terminal(command, size, prepare=lambda folder: None):
    with tempfile.TemporaryDirectory() as folder:
        prepare(Path(folder))
        opened = Terminal(command, size, folder)
        try:
            yield opened
        finally:
            opened.process.close(force=True)


def in_ms(times):
    clock, cpu = (
        f"{1000 * statistics.median(each):.0f}, {1000 * statistics.quantiles(each, n=20)[-1]:.0f}"
        for each in zip(*times, strict=True)
    )
    return f"{clock} (CPU {cpu})"


def first_paint(size):
    figures = {}
    for name, arguments, text in (
        ("Start", [], "demo:manor"),
        ("A game", ["demo:dungeon"], "Press s to start"),
    ):
        times = []
        for _ in range(6):
            with terminal([PROGRAM, *arguments], size) as tui:
                tui.shows(text)
                times.append((time.monotonic() - tui.began, tui.cpu_seconds()))
        clock, cpu = map(statistics.median, zip(*times[1:], strict=True))
        figures[f"First paint: {name}, s"] = f"{clock:.2f} (CPU {cpu:.2f})"
    return figures


def keys_under_load(size):
    with terminal([PROGRAM, "--", *BUSY_GAME], size) as tui:
        tui.shows("Press s to start")
        tui.shows("Bots' time", "2")
        tui.shows("600 s", RIGHT * 3)
        tui.shows("/600 s", "s")
        tui.idle(3)
        times = {"choose a player": tui.latencies([DOWN] * 4 + [UP] * 4, r"▸\W*\w+")}
        for key, text in (("4", "o sorts"), ("1", "Target player")):
            tui.shows(text, key)
        tui.shows("esc Done", "\t")
        times["type in the brief"] = tui.latencies(["x", "\x7f"], r"[✔○] Question")
        tui.shows("d Draft", "\x1b")
        times["change pane"] = tui.latencies("3242", "Players and limits|o sorts|Mirror|Target player")
    times["all"] = [seconds for each in times.values() for seconds in each]
    return {f"Key, bots playing: {name}, ms": in_ms(each) for name, each in times.items()}


def plain_rate():
    stats = run_command(BUSY_GAME, "--seconds", RUN_SECONDS, "--seed", 1, "--proof-seconds", 0)["stats"]
    return stats["actions"] / stats["play_seconds"]


def cost_to_the_bots(size):
    """The machine's speed drifts by more than the cost, so each watched run has a plain one on either side."""
    plain, watched, shares = [plain_rate()], [], []
    for _ in range(ROUNDS):
        with terminal([sys.executable, "-c", WITH_OPTIONS, *BUSY_GAME], size) as tui:
            tui.shows("Press s to start")
            tui.shows(f"/{RUN_SECONDS} s", "s")
            (process := psutil.Process(tui.process.pid)).cpu_percent()
            tui.idle(RUN_SECONDS - 1)
            shares.append(process.cpu_percent())
            tui.shows("R the report")
            tui.until(lambda screen: re.search(r"rate \S+ end", screen), "q")
            watched.append(float(re.findall(r"rate (\S+) end", tui.screen.text())[0]))
        plain.append(plain_rate())
    costs = [
        100 * (1 - rate / statistics.mean(around))
        for rate, around in zip(watched, pairwise(plain), strict=True)
    ]
    error = statistics.stdev(costs) / ROUNDS**0.5
    return {
        "Cost to the bots' rate, %": f"{statistics.mean(costs):.0f} (standard error {error:.0f})",
        "Plain runs, actions a second": f"{min(plain):.0f} to {max(plain):.0f}",
        "The front process's CPU, % of a core": f"{statistics.median(shares):.0f}",
    }


def a_large_store(folder):
    game, symptom = command_game(LONG_GAME, project=folder), Symptom(Kind.EXCEPTION, "Error NUMBER", "Error")
    arrows = [Key(name) for name in ("Up", "Left", "Down", "Right")]
    timeline.adopt(game, Replay(Setup(), tuple(random.choices(arrows, k=STEPS))), "bot:mapper", "a long run")
    with closing(Store(folder)) as store:
        replay = Replay(Setup(), tuple(arrows * 5), symptom)
        store.save_finding(
            Finding("first", game.name, symptom, replay, "A screen", Status.VERIFIED, 3, 3), game
        )
        copy = (
            "INSERT INTO findings SELECT ?1, game, ?2, details, replace(replay, 'NUMBER', ?2)"
            " FROM findings WHERE id = 'first'"
        )
        for number in range(1, FINDINGS, 500):
            ids = [(f"{each:08x}", each) for each in range(number, min(number + 500, FINDINGS))]
            store.write(
                *((copy, row) for row in ids),
                *(("INSERT INTO aliases VALUES (?1, ?1)", row[:1]) for row in ids),
            )


def large_things(size):
    with terminal([PROGRAM, "--", *LONG_GAME], size, a_large_store) as tui:
        tui.shows("Press s to start")
        figures = {"10,000 findings: open, s": f"{tui.shows('Findings (10,000)', '4'):.2f}"}
        figures["10,000 findings: scroll, ms"] = in_ms(
            tui.latencies([DOWN, DOWN, PAGE_DOWN, UP], r"▸.*?Error \w+")
        )
        tui.shows("Search", "/")
        figures["10,000 findings: search, ms"] = in_ms(tui.latencies(["7", "\x7f"], r"Findings \(.*?\)"))
        tui.shows("m Minimize", "\r")
        tui.shows("a long run", "5")
        began, position = time.monotonic(), r"Step [\d,]+ of"
        opened = tui.shows("Turns: 0", "\r")
        figures["100,000 steps: open, s"] = f"{opened:.2f}"
        figures["100,000 steps: scrub while it loads, ms"] = in_ms(
            tui.latencies([RIGHT, PAGE_DOWN], position)
        )
        tui.shows(f"Turns: {STEPS}", "\x1b[F", patience=600)
        figures["100,000 steps: every screen is in, s"] = f"{time.monotonic() - began:.0f}"
        figures["100,000 steps: scrub, ms"] = in_ms(tui.latencies([LEFT, PAGE_UP], r"Turns: \d+"))
        tui.shows("enter Open", "\x1b")
        began = time.monotonic()
        tui.shows("Turns: 0", "\r")
        tui.shows(f"Turns: {STEPS}", "\x1b[F", patience=600)
        figures["100,000 steps: open again, at its last step, s"] = f"{time.monotonic() - began:.1f}"
        figures["100,000 steps: memory, MB"] = (
            f"{psutil.Process(tui.process.pid).memory_info().rss / 2**20:.0f}"
        )
    return figures


def main():
    """Arguments choose among the measures and the sizes."""
    measures = (first_paint, keys_under_load, cost_to_the_bots, large_things)
    print("A pair of figures is the median, then the 95th percentile.\n")
    for measure in [each for each in measures if each.__name__ in sys.argv] or measures:
        for size in [each for each in SIZES if str(each) in sys.argv] or SIZES:
            load = f"load average {os.getloadavg()[0]:.1f} before"
            print_table([f"At {size}", load], measure(size).items())


if __name__ == "__main__":
    main()
