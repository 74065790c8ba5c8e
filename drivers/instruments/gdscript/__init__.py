"""Probes for GDScript. Their agent is part of the Godot addon."""
