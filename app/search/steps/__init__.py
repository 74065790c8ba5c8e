"""Turns each observation into a `Step`: the facts that every other part of the search reads."""
