"""What all the bots know of a game. It is shared between workers and stored between runs."""
