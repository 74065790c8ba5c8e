"""What one bot knows during an episode."""
