"""The bots: one shared world model, six roles and a scheduler."""
