"""Terminal games, played through a pseudo-terminal."""
