"""Looks inside a game: the code that each step ran, what it compared the input with, and its variables."""
