"""Runs the engine as a person might have: with a slip, with rounding, or on from their own numbers."""
