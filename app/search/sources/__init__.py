"""The sources of moves. Each only offers; `mixer.py` lists them, and shares the steps among them."""
