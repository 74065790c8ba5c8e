"""Plays a recorded finding or route on a game that has changed since, and says what has become of it."""
