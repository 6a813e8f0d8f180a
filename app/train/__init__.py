"""Gradient descent: one update, a run of them, and what is reported about it."""
