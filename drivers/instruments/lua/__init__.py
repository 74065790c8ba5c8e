"""Instruments for Lua. Their agent is in `desktop/scripts`."""
