"""Backpath inside a notebook: the page as a widget, and results in a form fit to read."""
