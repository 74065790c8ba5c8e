"""Observations in, symptoms out."""
