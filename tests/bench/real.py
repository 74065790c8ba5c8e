"""Other people's games: lines reached and bugs proven at a fixed number of actions, beside black-box play."""

import argparse
import re
import tempfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

from platformdirs import user_cache_path

from playtroupe.jobs.job import Job
from playtroupe.model.errors import PlaytroupeError
from playtroupe.project.games import game_in
from playtroupe.project.options import Options
from tests.bench.common import print_table
from tests.bench.real_games import games_in, graphical_games, listed_games

SMALL_GAME = range(200, 1501)


class Played(NamedTuple):
    percent: float | None
    total: int
    bugs: frozenset[str]
    problem: str


def play(game, options):
    with tempfile.TemporaryDirectory() as project:
        try:
            result = Job(game_in(Path(project), game.config), options).run()
        except PlaytroupeError as error:
            return Played(None, 0, frozenset(), error.cause)
    bugs = frozenset(each.symptom.identity + each.symptom.site for each in result.findings if each.is_bug)
    short = f"stopped by {result.stop} after {result.stats.actions} actions" * (result.stop != "actions")
    if not result.coverage:
        return Played(None, 0, bugs, short)
    return Played(result.coverage.percent, result.coverage.total, bugs, short)


def mean_percent(runs):
    return fmean(run.percent for run in runs) if all(run.percent is not None for run in runs) else None


def shown(percent):
    return "–" if percent is None else f"{percent:.1f}%"


def bugs(runs):
    return round(fmean(len(run.bugs) for run in runs), 1)


def group_of(game):
    return game.group + (", larger" if game.group == "Python" and game.lines not in SMALL_GAME else "")


def totals(results):
    """Games that are set aside are seen only here."""
    groups = {}
    for game, inside, outside in results:
        for part in ("set aside" if game.set_aside else "tuned on", "all"):
            groups.setdefault((group_of(game), part), []).append((inside, outside))
    for (group, part), games in sorted(groups.items()):
        pairs = [(mean_percent(inside), mean_percent(outside)) for inside, outside in games]
        measured = [pair for pair in pairs if None not in pair]
        ours, theirs = (fmean(each) for each in zip(*measured, strict=True)) if measured else (None, None)
        least = min((pair[0] for pair in measured), default=None)
        fewer = f"{1 - (100 - ours) / (100 - theirs):.0%}" if measured and theirs < 100 else "–"
        found = (round(sum(bugs(game[side]) for game in games), 1) for side in (0, 1))
        yield (
            group,
            part,
            f"{len(measured)} of {len(games)}",
            shown(ours),
            shown(least),
            shown(theirs),
            fewer,
            *found,
        )


def arguments(description):
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("folders", nargs="*", help="more games: each folder in these that has a config")
    parser.add_argument(
        "--set-aside", action="append", default=[], metavar="FOLDER", help="likewise, seen only as totals"
    )
    parser.add_argument("--graphical", metavar="FOLDER", help="holds the games in graphical_games.toml")
    parser.add_argument("--install-in", type=Path, default=user_cache_path("playtroupe-tests") / "games")
    parser.add_argument("--games", default="", help="a pattern for the names or groups of those to play")
    parser.add_argument("--tuning", action="store_true", help="leave out the games that are set aside")
    parser.add_argument("--actions", type=int, default=5000)
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--at-once", type=int, default=2, help="games played side by side")
    return parser


def chosen_games(given):
    games = [
        *listed_games(given.install_in),
        *(game for folder in given.folders for game in games_in(folder, False)),
    ]
    games += graphical_games(given.graphical) if given.graphical else []
    games += [game for folder in given.set_aside for game in games_in(folder, True)]
    return [
        game
        for game in games
        if not (given.tuning and game.set_aside)
        and re.search(given.games, f"{game.name * (not game.set_aside)} {group_of(game)}")
    ]


def main():
    parser = arguments(__doc__)
    parser.add_argument("--proof-seconds", type=float, default=10)
    parser.add_argument(
        "--seconds", type=float, default=600, help="a game that needs longer is cut short, and says so"
    )
    parser.add_argument("--black-box-seeds", type=int, help="by default, as many as --seeds")
    given = parser.parse_args()

    def runs(game, guided):
        bounds = {"actions": given.actions, "seconds": given.seconds, "proof_seconds": given.proof_seconds}
        seeds = range(1, (given.seeds if guided else given.black_box_seeds or given.seeds) + 1)
        return [
            pool.submit(play, game, Options(seed=seed, workers=1, guided=guided, **bounds)) for seed in seeds
        ]

    results = []

    def rows():
        for game, *sides in started:
            inside, outside = ([run.result() for run in side] for side in sides)
            results.append((game, inside, outside))
            problem = next(filter(None, (run.problem for run in (*inside, *outside))), "")
            if not game.set_aside:
                percents = (shown(mean_percent(side)) for side in (inside, outside))
                yield (
                    game.name,
                    group_of(game),
                    inside[0].total,
                    *percents,
                    bugs(inside),
                    bugs(outside),
                    problem,
                )
            elif problem:
                yield "(set aside)", group_of(game), *[""] * 5, "cut short"

    with ProcessPoolExecutor(given.at_once) as pool:
        started = [(game, runs(game, True), runs(game, False)) for game in chosen_games(given)]
        print_table(
            ("Game", "Group", "Lines", "Reached", "Black box", "Bugs", "Black box", "Problem"), rows()
        )
    heads = (
        "Group",
        "Part",
        "Measured",
        "Reached",
        "Least",
        "Black box",
        "Fewer unreached",
        "Bugs",
        "Black box",
    )
    print_table(heads, totals(results))


if __name__ == "__main__":
    main()
