"""What is measured on a network: its trace, the gradient check, nudges and layer sizes."""
