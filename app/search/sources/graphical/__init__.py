"""Sources for games in a window: controls, the pointer, and inputs that are held."""
