"""Builds the static site, in which the package runs in the reader's browser."""
