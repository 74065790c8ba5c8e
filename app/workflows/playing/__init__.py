"""A game that a program plays step by step. The MCP server, `playtroupe play` and `play()` are views of it."""
