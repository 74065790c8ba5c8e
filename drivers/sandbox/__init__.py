"""What a game can see and write: bubblewrap, a container, or a copy of its folder."""
