"""Chooses each episode's role, and the frontier that it sets out from."""
