"""What is said about a trace: explanations, the gradient check and answer checking."""
