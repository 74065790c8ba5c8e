"""Starts the game in its arguments with a driver, and waits to be killed."""

import signal
import sys
import time
from pathlib import Path

from playtroupe.drivers import open_driver
from playtroupe.model.actions import Text
from playtroupe.model.config import Config
from playtroupe.model.game import Game, Setup

signal.signal(signal.SIGINT, signal.default_int_handler)  # A background job inherits it ignored.
driver = open_driver(Game(Config(command=tuple(sys.argv[1:])), Path.cwd(), Path.cwd(), trusted=True))
episode = driver.start(Setup(clock=driver.clocks()[0]))
print(episode.act(Text("")).text.split()[-1], flush=True)
time.sleep(120)
