"""What the bots may type: words that many games share, and those in this game's own files."""
