"""Things that draw. They know nothing of any pane."""
