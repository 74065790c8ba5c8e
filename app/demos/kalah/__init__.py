"""A board game with no screen of its own, played through the bridge."""
