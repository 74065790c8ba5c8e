"""The team server. Its accounts and ledger work without the `hub` extra, which only serving needs."""
