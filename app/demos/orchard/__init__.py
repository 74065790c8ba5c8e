"""A pygame demo. Its bugs are planted: docs/reference/demos.md lists them."""
