"""What all games in a window share. A back end only has to be a `Window`."""
