"""The mathematics, on NumPy alone. Read `layers.py`, `scalars.py`, `structures.py` and `interpreter.py`, in that order."""
