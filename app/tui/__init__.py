"""The full-screen front end. It only draws: jobs run in a worker thread and post messages."""
