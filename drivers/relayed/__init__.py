"""An engine or a game with an agent in it, behind a relay in the sandbox, and its parked copies."""
