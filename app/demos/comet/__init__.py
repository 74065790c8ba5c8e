"""A small real-time shooter. Its bugs are planted: docs/reference/demos.md lists them."""
