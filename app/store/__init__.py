"""SQLite and artifact files under `.playtroupe/`."""
