"""What a track sends back to its parent: a state, statistics and a value."""

from enum import IntEnum
from typing import Any, NamedTuple


class State(IntEnum):
    """How a track ended. Where no rule says otherwise, the largest wins."""

    FALSE = 0  # failed
    DONE = 1  # succeeded, stop here
    TRUE = 2  # succeeded, go on
    ABORT = 3  # cancel everything, above and below


class Stats(NamedTuple):
    """A count, a mean and the sum of squared deviations from it.

    The fields are numbers, or NumPy arrays that hold several statistics at once.
    Where `n` is 0, so is `mean`.
    """

    n: Any
    mean: Any
    squares: Any

    @classmethod
    def of(cls, samples: Any) -> "Stats":
        """Summarise a sequence of numbers, or each column of a table. NaN is left out."""
        import numpy as np

        values = np.asarray(samples, dtype=float)
        if values.ndim == 1 and len(values) <= 32:  # too few to repay NumPy's calls
            few = [x for x in values.tolist() if x == x]
            centre = sum(few) / (len(few) or 1)
            return cls(len(few), centre, sum([(x - centre) * (x - centre) for x in few], 0.0))
        present = values == values
        n = present.sum(axis=0)
        with np.errstate(invalid="ignore", over="ignore"):
            mean = values.sum(axis=0, where=present) / np.maximum(n, 1)
            squares = np.square(values - mean).sum(axis=0, where=present)
        if values.ndim == 1:
            return cls(int(n), float(mean), float(squares))
        return cls(n, mean, squares)

    def merge(self, other: "Stats") -> "Stats":
        """The statistics of both samples together (Chan's update)."""
        n = self.n + other.n
        shift, divisor = other.mean - self.mean, _at_least_one(n)
        squares = self.squares + other.squares + shift * shift * self.n * other.n / divisor
        return Stats(n, self.mean + shift * other.n / divisor, squares)

    @property
    def sd(self) -> Any:
        """The sample standard deviation; 0 where there are fewer than two samples."""
        return (self.squares / _at_least_one(self.n - 1)) ** 0.5


def _at_least_one(count: Any) -> Any:
    return count.clip(min=1) if hasattr(count, "clip") else max(count, 1)


class Echo(NamedTuple):
    """A track's answer. `value` is any payload; the tree only hands it on."""

    state: State = State.TRUE
    stats: Stats | None = None
    value: Any = None

    @classmethod
    def of(cls, result: object) -> "Echo":
        """The echo that a leaf function means by its result."""
        if isinstance(result, Echo):
            return result
        if isinstance(result, State):
            return cls(result)
        if isinstance(result, bool):
            return cls(State.TRUE if result else State.FALSE, None, result)
        if isinstance(result, int | float) and result == result:
            return cls(State.TRUE, Stats(1, result, 0.0), result)
        return cls(State.TRUE, None, result)
