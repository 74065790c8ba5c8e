"""`playtroupe init --github`: a GitHub Actions workflow for one game."""
