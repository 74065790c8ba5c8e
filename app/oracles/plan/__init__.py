"""Holds a game to its test plan, which runs in a sandbox of its own."""
