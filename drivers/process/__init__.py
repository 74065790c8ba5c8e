"""Launching a game's processes, watching them and ending them. Every driver that runs a program uses it."""
