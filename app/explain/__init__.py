"""Where a number came from: values, gradients and paths."""
