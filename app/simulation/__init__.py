"""Whole plays on independent seeds, and the figures that they give."""
