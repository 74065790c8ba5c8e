"""What runs in the sandbox: inside a pygame or LÖVE game, or beside any other. None of it imports Playtroupe."""
