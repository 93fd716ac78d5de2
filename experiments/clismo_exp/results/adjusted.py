"""The moments of the replications once control variates have adjusted them, for the summary."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from contextlib import ExitStack
from typing import Self

import numpy as np

from clismo_exp.array_types import Floats, Ints
from clismo_exp.results.scratch import ScratchRows
from clismo_exp.stats.controls import FITTED_ROWS, Adjuster, adjusted, infinite_if_null
from clismo_exp.stats.moments import Moments, run_starts


class AdjustedMoments:
    """Takes each design's rows in order, as arrays [the measures and then the controls, row].

    Neither the baseline's rows nor those that wait for a fit need fit the memory.
    """

    def __init__(self, measures: int, controls: int) -> None:
        self._measures, self._width = measures, measures + controls
        self._waiting: defaultdict[int, list[range]] = defaultdict(list)  # rows of `_unfitted`
        self._adjusters: dict[int, Adjuster] = {}
        self._counts: Counter[int] = Counter()
        self._own: dict[int, Moments] = {}
        self._paired: dict[int, Moments] = {}
        self._baseline: int | None = None

    def __enter__(self) -> Self:
        self._files = ExitStack()
        self._unfitted = self._files.enter_context(ScratchRows(self._width))
        self._of_baseline = self._files.enter_context(ScratchRows(self._measures))
        return self

    def __exit__(self, *_: object) -> None:
        self._files.close()

    def pair_with(self, baseline: int, pieces: Iterable[Floats]) -> None:
        for piece in adjusted(pieces, self._measures):
            self._of_baseline.append(piece)
        self._baseline = baseline

    def add(self, designs: Ints, columns: Floats) -> None:
        starts = run_starts(designs)
        runs = np.hsplit(columns, starts[1:])
        for design, run in zip(designs[starts].tolist(), runs, strict=True):
            if design in self._adjusters:
                self._adjust(design, run)
                continue
            self._waiting[design].append(self._unfitted.append(run))
            if sum(map(len, self._waiting[design])) >= FITTED_ROWS:
                self._begin(design)

    def own(self, designs: Sequence[int]) -> Moments:
        """Of designs that have had all their rows. It is asked once, and before `paired`."""
        for design in designs:
            if design in self._waiting:
                self._begin(design)
            if (rest := self._adjusters.pop(design).held_back()) is not None:
                self._note(design, rest)
            del self._counts[design]
        return Moments.stack([self._own.pop(design) for design in designs])

    def paired(self, designs: Sequence[int]) -> Moments:
        """Mid-run, a design can be on disk before any row of the baseline that it pairs with."""
        unknown = Moments(np.full((5, self._measures), np.nan))
        return Moments.stack([self._paired.pop(design, unknown) for design in designs])

    def _begin(self, design: int) -> None:
        self._adjusters[design] = Adjuster()
        for rows in self._waiting.pop(design):
            self._adjust(design, self._unfitted.read(rows))

    def _adjust(self, design: int, run: Floats) -> None:
        ready = self._adjusters[design].add(run[: self._measures], run[self._measures :])
        if ready.size:
            self._note(design, ready)

    def _note(self, design: int, rows: Floats) -> None:
        _merge(self._own, design, rows)
        start = self._counts[design]
        self._counts[design] += rows.shape[1]
        if self._baseline not in (None, design):
            theirs = self._of_baseline.read(range(start, self._counts[design]))
            if theirs.size:
                with np.errstate(invalid="ignore"):
                    differences = rows[:, : theirs.shape[1]] - theirs
                _merge(self._paired, design, infinite_if_null(differences))


def _merge(known: dict[int, Moments], design: int, rows: Floats) -> None:
    moments = Moments.of(rows.T)
    known[design] = known[design] + moments if design in known else moments
