"""A pygame demo. Its bugs are planted: docs/demos.md lists them."""
