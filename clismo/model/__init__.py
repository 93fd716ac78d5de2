"""A checked program becomes a model, and a model with values a design."""
