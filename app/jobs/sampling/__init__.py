"""Has the workers play a sample of whole games."""
