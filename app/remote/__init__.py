"""The hub's client. Nothing imports it for a project that is not linked to a hub."""
