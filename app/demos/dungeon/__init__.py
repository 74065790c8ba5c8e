"""A small roguelike. Its bugs are planted: docs/reference/demos.md lists them."""
