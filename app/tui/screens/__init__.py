"""Whole screens. `game.py` lists the panes."""
