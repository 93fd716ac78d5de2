"""Places in a model's text."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True, order=True)
class Position:
    """Where a piece of text starts; lines and columns count from 1."""

    line: int
    column: int
