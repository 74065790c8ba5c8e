"""Godot 4 games, played through the addon in `playtroupe.godot_addon`."""
