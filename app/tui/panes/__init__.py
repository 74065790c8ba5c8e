"""The tabs of a game's screen, and the parts that only they use."""
