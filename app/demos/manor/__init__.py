"""A small parser adventure. Its bugs are planted: docs/reference/demos.md lists them."""
