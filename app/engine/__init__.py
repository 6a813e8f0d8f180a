"""The mathematics, on NumPy alone: equations, layers, losses and the two sweeps."""
