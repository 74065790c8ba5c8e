"""A small real-time shooter. Its bugs are planted: docs/demos.md lists them."""
