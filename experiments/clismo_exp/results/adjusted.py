"""The moments of the replications once control variates have adjusted them, for the summary."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from tempfile import TemporaryFile
from typing import Self

import numpy as np

from clismo_exp.array_types import Floats, Ints
from clismo_exp.stats.controls import Adjuster, adjusted, infinite_if_null
from clismo_exp.stats.moments import Moments

_ONE_RUN = np.zeros(1, np.int64)


class AdjustedMoments:
    """Takes each design's rows in order, as arrays [the measures and then the controls, row]."""

    def __init__(self, measures: int) -> None:
        self._measures = measures
        self._adjusters: defaultdict[int, Adjuster] = defaultdict(Adjuster)
        self._counts: Counter[int] = Counter()
        self._own: dict[int, Moments] = {}
        self._paired: dict[int, Moments] = {}
        self._baseline: int | None = None

    def __enter__(self) -> Self:
        self._scratch = TemporaryFile()
        return self

    def __exit__(self, *_: object) -> None:
        self._scratch.close()

    def pair_with(self, baseline: int, pieces: Iterable[Floats]) -> None:
        """Its rows may not fit the memory."""
        for piece in adjusted(pieces, self._measures):
            self._scratch.write(piece.T.tobytes())
        self._scratch.flush()
        self._baseline = baseline

    def add(self, designs: Ints, columns: Floats) -> None:
        starts = np.flatnonzero(np.diff(designs, prepend=-1))
        for design, run in zip(
            designs[starts].tolist(), np.hsplit(columns, starts[1:]), strict=True
        ):
            ready = self._adjusters[design].add(run[: self._measures], run[self._measures :])
            self._note(design, ready)

    def own(self, designs: Sequence[int]) -> Moments:
        """Of designs that have had all their rows. It is asked once, and before `paired`."""
        for design in designs:
            if (rest := self._adjusters.pop(design).held_back()) is not None:
                self._note(design, rest)
            del self._counts[design]
        return Moments.stack([self._own.pop(design) for design in designs])

    def paired(self, designs: Sequence[int]) -> Moments:
        """Mid-run, a design can be on disk before any row of the baseline that it pairs with."""
        unknown = Moments(np.full((5, self._measures), np.nan))
        return Moments.stack([self._paired.pop(design, unknown) for design in designs])

    def _note(self, design: int, rows: Floats) -> None:
        if not rows.size:
            return
        _merge(self._own, design, rows)
        start = self._counts[design]
        self._counts[design] += rows.shape[1]
        if self._baseline not in (None, design):
            size = 8 * self._measures
            self._scratch.seek(start * size)
            theirs = np.frombuffer(self._scratch.read(rows.shape[1] * size))
            if count := len(theirs) // self._measures:
                with np.errstate(invalid="ignore"):
                    differences = rows[:, :count] - theirs.reshape(count, -1).T
                _merge(self._paired, design, infinite_if_null(differences))


def _merge(known: dict[int, Moments], design: int, rows: Floats) -> None:
    moments = Moments.of_runs(rows, _ONE_RUN)[0]
    known[design] = known[design] + moments if design in known else moments
