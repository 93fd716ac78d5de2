"""Places in a model's text. Lines and columns count from 1, and a column is one character."""

from typing import NamedTuple


class Span(NamedTuple):
    """A piece of text, from its first character to just after its last.

    The end is 0, 0 where it is not known: older saved trees and run errors hold only a start.
    """

    line: int
    column: int
    end_line: int = 0
    end_column: int = 0

    @property
    def start(self) -> tuple[int, int]:
        return self.line, self.column

    @property
    def end(self) -> tuple[int, int]:
        return self.end_line, self.end_column

    def through(self, last: "Span") -> "Span":
        return Span(self.line, self.column, last.end_line, last.end_column)

    def touches(self, line: int, column: int) -> bool:
        """Whether a cursor there is inside it, or at either end."""
        return self.start <= (line, column) <= self.end


START = Span(1, 1, 1, 1)
