"""Reads a screen as a player would: prompts, menus, hints, counters, maps and words."""
