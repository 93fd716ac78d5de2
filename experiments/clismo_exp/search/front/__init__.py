"""The search for a front, where a model has several objectives."""
