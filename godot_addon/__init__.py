"""The GDScript addon. In a Godot project it lives at res://addons/playtroupe."""
