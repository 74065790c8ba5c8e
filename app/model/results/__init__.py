"""What a playtest returns and announces."""
