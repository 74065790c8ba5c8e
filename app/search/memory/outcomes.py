"""What a move led to, when it was not a place."""

NOTHING, ENDED, FAILED, DIED = "nothing", "ended", "failed", "died"
DEAD_ENDS = (NOTHING, ENDED, FAILED, DIED)
