"""A network or a graph as a PyTorch script."""
