"""Runs players against drivers, proves what they find, and tells a front end about it."""
