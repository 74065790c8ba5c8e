"""The full-screen front end. It only draws: jobs run in a worker thread and post messages."""

import os

# Textual reads this as it is imported. At its usual 60, a key's repaint waits up to 16 ms for its turn.
os.environ.setdefault("TEXTUAL_FPS", "240")
