"""Reads commands until the game ends."""

import io
import sys
from random import Random

from .console import PRAISE, say
from .game import Game
from .parser import obey


def play() -> None:
    # Bytes that are not valid text count as an unknown word.
    if isinstance(sys.stdin, io.TextIOWrapper):
        sys.stdin.reconfigure(errors="replace")
    game = Game(Random())
    say("THISTLEDOWN MANOR", PRAISE)
    say("Your aunt has left you a letter and a puzzle. Type 'help' for commands.")
    print()
    game.look()
    while not game.over:
        print()
        obey(game, input("> "))


if __name__ == "__main__":
    try:
        play()
    except (EOFError, KeyboardInterrupt):
        print()
