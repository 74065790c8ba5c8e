"""A small Godot platformer."""
