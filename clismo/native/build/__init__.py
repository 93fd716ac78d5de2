"""Compiling the engine, once for each install."""
