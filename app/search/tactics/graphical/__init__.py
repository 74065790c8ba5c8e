"""Tactics for games in a window: holding, roaming, aiming, dragging and waiting."""
