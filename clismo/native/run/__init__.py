"""Loading a model's machine code, and calling it."""
