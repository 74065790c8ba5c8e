"""Stands in for a player with a core of its own: waits a batch out, and gives a report that a real one made."""

import itertools
import os
import pickle
import time
from functools import cache
from pathlib import Path


@cache
def _reports():
    return itertools.cycle(pickle.loads(Path(os.environ["RECORDED_REPORTS"]).read_bytes()))


def play(_seat, batch):
    time.sleep(max(0, batch.seconds))
    return next(_reports())
