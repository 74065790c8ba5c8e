"""The user's files and history: games, options, briefs, packs, past jobs and triage."""
