"""The planner: a model reads the game, and writes its test plan."""
