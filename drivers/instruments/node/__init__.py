"""Node games. We rewrite their files, and `agent/` has Node load those in their place."""
