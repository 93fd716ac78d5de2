"""Checks the attributes that configure the engine, and reads them into settings."""
