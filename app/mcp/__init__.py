"""`playtroupe mcp`: a session's tools, served on stdio."""
