"""Reads a PyTorch model into a document. Only `from_torch` imports these, since some of them import PyTorch."""
