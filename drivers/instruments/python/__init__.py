"""Python games. `agent/` runs inside the game, on its own interpreter: 3.9 or later, and nothing but its library."""
