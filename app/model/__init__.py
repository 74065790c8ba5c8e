"""Values, config, errors and events."""
