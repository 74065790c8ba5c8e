"""Small games to try Playtroupe on. Each folder has its own `playtroupe.toml`."""

FIRST = "dungeon"
