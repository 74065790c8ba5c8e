"""Results as JSON, as text, and as files."""
