"""Real games in a window, written by the tests."""

import sys
import textwrap

from playtroupe.drivers import open_driver
from playtroupe.drivers.contract import FULL_PATIENCE, Patience
from playtroupe.evidence.session import Inside, Session
from playtroupe.model.config import Config
from playtroupe.model.game import Setup
from playtroupe.project.games import game_in

PYGAME = (sys.executable, "game.py")
_START = """\
import os, random, sys, threading, time
import pygame
pygame.init()
screen, font, clock = pygame.display.set_mode((400, 300)), pygame.font.Font(None, 24), pygame.time.Clock()
def write(text, x=10, y=10, on=screen):
    return on.blit(font.render(str(text), True, "white"), (x, y))
def frames():
    while True:
        screen.fill("black")
        yield [event for event in pygame.event.get() if event.type == pygame.KEYDOWN]
        pygame.display.flip()
        clock.tick(50)
"""


def write_pygame(project, source):
    """Each turn of `for keys in frames()` is a fiftieth of a second, on a screen that has been cleared."""
    project.write("game.py", _START + textwrap.dedent(source))
    return PYGAME


class Rig:
    def __init__(self, project, command, **fields):
        self.game = game_in(project.folder, Config(driver="desktop", command=command, **fields))
        self.driver, self.setup = open_driver(self.game), Setup(1, self.game.config.size)

    def session(self, inside=Inside.NOTHING, patience=None, **options):
        return Session(self.driver, self.game.config, self.setup, Patience(patience), inside, **options)

    def texts(self, *actions, **options):
        with self.session(**options) as session:
            return [" ".join(session.act(action).text.split()) for action in actions]

    def twice_from_a_snapshot(self, before, after):
        """The texts after each of the later actions: as first played, and then from a copy."""
        episode = self.driver.start_for_snapshots(self.setup, FULL_PATIENCE, False)
        for action in before:
            episode.act(action)
        snapshot, plays = self.driver.snapshot(episode), []
        assert snapshot
        for _ in range(2):
            plays.append([" ".join(episode.act(action).text.split()) for action in after])
            episode.close()
            episode = self.driver.resume(snapshot, FULL_PATIENCE)
        episode.close()
        return plays

    def close(self):
        assert self.driver.close() == 0
