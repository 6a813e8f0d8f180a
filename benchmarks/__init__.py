"""Backpath's speed and memory, measured beside a baseline. `make bench` runs this package."""
