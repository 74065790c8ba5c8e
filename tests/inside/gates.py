"""Games whose bugs only their code gives away."""

from contextlib import closing

from playtroupe.drivers.contract import FULL_PATIENCE
from playtroupe.model.actions import Text
from playtroupe.model.code.signals import COUNT_BITS
from playtroupe.model.code.source import file_and_line
from playtroupe.model.game import Setup
from tests.support import GAMES

GATES = GAMES / "inside"
SETTINGS = {"vary_size": False, "pace": "turns", "clock": "virtual"}


def line_of(name, text):
    (number,) = (n for n, row in enumerate((GATES / name).read_text().split("\n"), 1) if text in row)
    return number


def play_inside(driver, *lines):
    """The game's code, and the observations of one episode with instruments."""
    code = driver.code(Setup())
    assert code.can_be_seen, code.missing
    with closing(driver.start_with_instruments(Setup(), FULL_PATIENCE, False)) as episode:
        return code, [episode.observe(), *(episode.act(Text(line)) for line in lines)]


def lines_run(code, *seen):
    hits = (hit for each in seen for hit in each.signals.hits)
    return {file_and_line(where)[1] for hit in hits for where in code.probes[hit >> COUNT_BITS]}
