"""Data sets: the built-in ones, and those made from a table."""
