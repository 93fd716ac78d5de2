"""Servers, and who gets them."""
