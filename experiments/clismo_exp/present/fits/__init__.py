"""The answer of `clismo-exp fit`: as text, as a page, as JSON, and in Python."""
