"""Other programs' formats: PyTorch in and out, LaTeX and CSV."""
