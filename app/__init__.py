"""Playtroupe: bots play your game and return bugs proven by replay."""

__version__ = "0.1.0"
