"""Oracles for the bugs that do not crash. Each only raises a suspicion, and only where it is switched on."""
