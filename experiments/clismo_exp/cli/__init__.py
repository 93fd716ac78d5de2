"""The `clismo-exp` and `clismo` commands."""
