"""A small roguelike. Its bugs are planted: docs/demos.md lists them."""
