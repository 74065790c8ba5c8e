"""Turns a symptom into proof: replay, verify, minimize."""
