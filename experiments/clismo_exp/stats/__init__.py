"""Estimates, their intervals, and what they allow us to say."""
