"""A small parser adventure. Its bugs are planted: docs/demos.md lists them."""
