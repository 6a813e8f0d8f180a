"""The mathematics, on NumPy alone. Read `layers.py`, `scalars.py`, `structures.py`, then `interpreter.py`."""
