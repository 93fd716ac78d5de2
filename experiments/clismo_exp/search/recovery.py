"""Finds the draws with which the `possible` functions return the model as written."""

import math
from typing import Any, NamedTuple

import numpy as np

from clismo.ir.faults import RunError
from clismo.model import Design
from clismo_exp.search.genes import REAL, Genome, Space

_CLOSE = 1e-9  # a real is recovered through its quantile, so only to rounding
_STARTS = 20  # random genomes tried for one that gives a valid design
_STEPS = 80  # every second one halves the bracket, and 40 halvings pass `_CLOSE`
_FEW_VALUES = 64  # an integer with no more is tried at each, in case its effect is not monotone
_NUDGE = 1e-7  # of a quantile, for a slope: near the square root of a float's precision


class _Guess(NamedTuple):
    """`matched` counts the leading values that are right; `excess` is the next one's error."""

    genome: Genome
    values: list[Any]
    matched: int
    excess: float

    def beats(self, other: "_Guess") -> bool:
        return (self.matched, -abs(self.excess)) > (other.matched, -abs(other.excess))


def recover(space: Space, written: Design) -> Genome | None:
    """None if no draws were found: the values are then taken to lie outside the space."""
    return _Recovery(space, written).run()


def _flat(design: Design) -> list[Any]:
    """Its values in the order in which they are drawn, with each list's length before its items."""
    values: list[Any] = []
    for value in design.chosen.values():
        values += [len(value), *value] if isinstance(value, tuple) else [value]
    return values


class _Recovery:
    def __init__(self, space: Space, written: Design) -> None:
        self._space = space
        self._wanted = _flat(written)

    def run(self) -> Genome | None:
        start = next(filter(None, (self._guess([]) for _ in range(_STARTS))), None)
        if start is None:
            return None
        guess = self._one_by_one(start)
        if not self._is_right(guess):
            guess = self._all_reals(guess)
        return guess.genome if self._is_right(guess) else None

    def _is_right(self, guess: _Guess) -> bool:
        return guess.matched == len(self._wanted)

    def _guess(self, quantiles: list[float]) -> _Guess | None:
        try:
            design, genome = self._space.build(quantiles)
        except RunError:  # the end of a range may be a place where no search would go
            return None
        if design is None:
            return None
        values = _flat(design)
        for at, (value, wanted) in enumerate(zip(values, self._wanted, strict=False)):
            if isinstance(value, str):
                excess = 0.0 if value == wanted else math.inf
            else:
                excess = 0.0 if math.isclose(value, wanted, rel_tol=_CLOSE) else value - wanted
            if excess and (wanted or abs(excess) > _CLOSE):
                return _Guess(genome, values, at, excess)
        return _Guess(genome, values, len(values), 0.0)

    def _with(self, guess: _Guess, gene: int, quantile: float) -> _Guess | None:
        quantiles = list(guess.genome.quantiles)
        quantiles[gene] = quantile
        return self._guess(quantiles)

    def _one_by_one(self, guess: _Guess) -> _Guess:
        """Sets each gene in turn to mend the first wrong value, while a pass mends any."""
        reached = -1
        while reached < guess.matched:
            reached, gene = guess.matched, 0
            while gene < len(guess.genome.sizes) and not self._is_right(guess):
                if guess.genome.sizes[gene] > 1:
                    guess = self._best_value(guess, gene)
                gene += 1
        return guess

    def _best_value(self, guess: _Guess, gene: int) -> _Guess:
        best, size = guess, guess.genome.sizes[gene]
        if not self._space.unordered[gene]:
            ends = [self._with(guess, gene, end) for end in (0.0, 1.0)]
            if any(end and end.matched < guess.matched for end in ends):
                return guess  # it belongs to a value that is right already
            if all(end and end[2:] == guess[2:] for end in ends):
                return guess
            for quantile, end in enumerate(ends):
                found = self._between(guess, gene, quantile, end)
                best = found if found.beats(best) else best
            if size > _FEW_VALUES:
                return best
        for index in range(int(size)):
            if best.matched > guess.matched:
                break
            other = self._with(guess, gene, (index + 0.5) / size)
            best = other if other and other.beats(best) else best
        return best

    def _between(self, guess: _Guess, gene: int, edge: float, far: _Guess | None) -> _Guess:
        """Closes in on the root, by interpolation and by halving in turn."""
        near, size = guess, guess.genome.sizes[gene]
        if far and (far.matched > guess.matched or far.excess * guess.excess > 0):
            return far
        for step in range(_STEPS):
            here = near.genome.quantiles[gene]
            edge = far.genome.quantiles[gene] if far else edge
            if abs(edge - here) < 1 / size:
                break
            share = near.excess / (near.excess - far.excess) if far and step % 2 == 0 else 0.5
            quantile = here + (edge - here) * (share if 0 < share < 1 else 0.5)
            middle = self._with(guess, gene, quantile)
            if middle and middle.matched > guess.matched:
                return middle
            if middle and middle.matched == guess.matched and middle.excess * near.excess > 0:
                near = middle
            else:
                far, edge = middle, quantile
        return near

    def _all_reals(self, guess: _Guess) -> _Guess:
        """Gauss-Newton steps, for values that each depend on many draws, such as shares."""
        reals = [gene for gene, size in enumerate(guess.genome.sizes) if size == REAL]
        worst = math.inf
        while reals and not self._is_right(guess):
            errors, quantiles = self._errors(guess), np.array(guess.genome.quantiles)
            nudges = np.where(quantiles[reals] < 0.5, _NUDGE, -_NUDGE)
            nudged = [
                self._errors(self._with(guess, gene, quantiles[gene] + nudge))
                for gene, nudge in zip(reals, nudges, strict=True)
            ]
            slopes = (np.array(nudged) - errors).T / nudges
            if not (np.linalg.norm(errors) < 0.9 * worst and np.isfinite(slopes).all()):
                break
            worst = float(np.linalg.norm(errors))
            quantiles[reals] -= np.linalg.lstsq(slopes, errors, rcond=1e-5)[0]
            guess = self._guess(quantiles.clip(0, 1).tolist()) or guess
        return guess

    def _errors(self, guess: _Guess | None) -> Any:
        if guess is None or len(guess.values) != len(self._wanted):
            return np.full(len(self._wanted), math.nan)
        pairs = zip(guess.values, self._wanted, strict=True)
        return np.array([0.0 if isinstance(a, str) else float(a - b) for a, b in pairs])
