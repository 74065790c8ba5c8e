"""Work with a team's hub. The project's own store stays the truth, and only a linked project imports this."""
