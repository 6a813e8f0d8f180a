"""The fast way to run a graph: once into lists of NumPy calls, which are then bound to arrays and run again and again.

Read `slots.py`, `lowering.py`, `backward.py`, `program.py` and `sweep.py`, in that order.
"""
