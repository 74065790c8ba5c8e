"""The files that people write or exchange, besides the config."""
