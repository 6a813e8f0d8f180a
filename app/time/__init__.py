"""Backpropagation through time taken apart: the triangle, Jacobians and truncation."""
