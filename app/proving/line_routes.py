"""From a line of the game's code that has run to a short replay that runs it."""

import time
from collections.abc import Callable
from contextlib import closing
from dataclasses import replace

from playtroupe.drivers import open_driver
from playtroupe.drivers.contract import SeesInside
from playtroupe.evidence.minimize import Minimizer
from playtroupe.evidence.replaying import Outcome, Trial, play
from playtroupe.evidence.screens import recorded
from playtroupe.model.code.source import SourceFile, position
from playtroupe.model.errors import InputError
from playtroupe.model.formats.replay_format import replay_text
from playtroupe.model.game import Game
from playtroupe.model.results.findings import Route
from playtroupe.perception.outline import outline_of
from playtroupe.proving.replays import playable
from playtroupe.store.coverage import Coverages
from playtroupe.store.store import Store, short_id

_SECONDS_TO_SHRINK = 10
_PLAY_AGAIN = "Play it again first: playtroupe run"


def file_named(files: list[SourceFile], name: str) -> SourceFile:
    name = name.removeprefix("./")
    found = [file for file in files if file.path == name] or [
        file for file in files if file.path.endswith(f"/{name}") or name.endswith(f"/{file.path}")
    ]
    if len(found) != 1:
        known = ", ".join(file.path for file in (found or files)[:8])
        raise InputError(
            f"{name!r} names {len(found) or 'none'} of the game's files.", f"Use one such as: {known}"
        )
    return found[0]


def line_named(files: list[SourceFile], place: str) -> tuple[SourceFile, int]:
    """`FILE:LINE`, or else the next line that can run."""
    name, _, number = place.rpartition(":")
    if not (name and number.isdecimal() and len(number) < 9):
        raise InputError(f"{place[:80]!r} is not a line.", "Write it like game.py:12.")
    if not files:
        raise InputError("The game's code cannot be seen, so no line can be aimed at.", "Use a text instead.")
    file = file_named(files, name)
    if not (line := outline_of(file).at_or_after(int(number))):
        raise InputError(f"{file.path} has no line that runs from {number} on.", "Give an earlier one.")
    return file, line


def route_to(
    game: Game, file: SourceFile, line: int, should_stop: Callable[[], bool] = lambda: False
) -> Route:
    name = f"{file.path}:{line}"
    if line not in file.lines:
        outline = outline_of(file)
        nearest = outline.at_or_after(line) or outline.at_or_before(line)
        raise InputError(f"{name} is no line that runs by itself.", f"The nearest that does is {nearest}.")
    with closing(Store(game.project)) as store:
        way = Coverages(store, game).way_to(file, line)
    if way is None:
        raise InputError(
            f"No job has run {name} as it is now.", "`playtroupe coverage` says what stands before it."
        )
    with closing(open_driver(game, should_stop)) as driver:
        way = playable(way, driver.clocks())
        code = driver.code(way.setup) if isinstance(driver, SeesInside) else None
        if not code or file not in code.files:
            raise InputError(f"{file.path} has changed since it was played.", _PLAY_AGAIN)
        where = position(code.files.index(file), line)
        probes = frozenset(probe for probe, lines in enumerate(code.probes) if where in lines)

        def replayer(trial: Trial) -> Outcome:
            return play(driver, game.config, replace(trial, reaches=probes))

        deadline = time.monotonic() + _SECONDS_TO_SHRINK
        short = Minimizer(way, replayer, lambda: time.monotonic() < deadline).run(game.config.size).replay
        if not replayer(Trial(short)).reproduced:
            raise InputError(f"The stored way no longer leads to {name}.", _PLAY_AGAIN)
        # Its screens are recorded as the user will see them, without instruments.
        replay = recorded(short, [play(driver, game.config, Trial(short, frames=True))], game.config.volatile)
    with closing(Store(game.project)) as store:
        path = store.path("routes", f"{short_id(game, name)}.json")
        store.write_file(path, replay_text(replay, game), game)
    return Route(name, replay, path)
