"""What the panes draw from. Nothing here is a widget."""
