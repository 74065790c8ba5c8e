"""The ways of choosing a move. `moves.py` lists them in the order that they are asked."""
