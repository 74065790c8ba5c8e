"""Small helpers for the driver's tests."""

import sys
from contextlib import closing
from pathlib import Path

from playtroupe.model.actions import Text
from tests.support import need

GAMES = Path(__file__).resolve().parents[1] / "games" / "driver"
NO_SANDBOX = "no-such-bubblewrap"


def python(script, *arguments):
    return (sys.executable, "-S", GAMES / script, *arguments)


def node(script, *arguments):
    return (need("node", "nodejs"), GAMES / script, *arguments)


def play(driver, setup, actions=()):
    """The observations of one episode, the first included."""
    with closing(driver.start(setup)) as episode:
        seen = [episode.observe()]
        for action in actions:
            if not seen[-1].over:
                seen.append(episode.act(action))
        return seen


def ask(episode, expression):
    """What probe.py makes of a Python expression: its value, or the name of its error."""
    return episode.act(Text(expression)).output.rpartition("= ")[2].strip()
