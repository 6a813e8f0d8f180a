"""The document that every call takes: its schema, its limits, and the address and symbol of each number in it."""
