"""The personas' part of a job: who plays, the price, consent to it, and their runs."""
