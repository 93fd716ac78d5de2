"""A study's answer, for a terminal, a notebook or a program."""
