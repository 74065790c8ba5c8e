"""The bots: they keep a route to each feature of a game that they meet, and explore from the rare ones."""
