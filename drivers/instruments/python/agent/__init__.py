"""The game imports this as `_playtroupe`. Every import costs each episode time, so there are few."""
