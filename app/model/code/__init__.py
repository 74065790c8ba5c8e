"""A game as seen from inside: its code, and what each step did in it."""
