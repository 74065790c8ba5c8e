"""Play that sets up what a logic oracle needs to see. The oracles judge; these only choose moves."""
