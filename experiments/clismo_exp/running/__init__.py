"""Carrying a study out: on which executor, in which folder, and showing how far it has got."""
