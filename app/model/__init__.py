"""Values, config, errors and events. Nothing here does I/O."""
