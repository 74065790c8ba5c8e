"""What a step was worth, and which frontiers it opens."""
