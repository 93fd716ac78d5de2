"""The differences between a design of one study and a design of another."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from clismo_exp.array_types import Floats
from clismo_exp.causes import is_run_failure
from clismo_exp.errors import InputError
from clismo_exp.places import place_name
from clismo_exp.results.derived import Derived
from clismo_exp.results.reader import ResultFolder
from clismo_exp.results.summary import estimator_of
from clismo_exp.stats.controls import adjusted, infinite_if_null
from clismo_exp.stats.estimator import Estimator
from clismo_exp.stats.moments import Estimate, Moments, estimates_in
from clismo_exp.store.arrays import to_matrix, to_numpy
from clismo_exp.store.files import parts_of, read_batches
from clismo_exp.store.manifest import Manifest


class Side:
    """A design of a study: by default its best, or else design 0."""

    def __init__(self, results: ResultFolder, design: int | None) -> None:
        self.results, self.manifest = results, results.manifest
        self.design = self.manifest.design_or_best(design)
        self.values = results.values(self.design)
        which = f"design {self.design} of {place_name(results.folder)}"
        for row in results.rows("designs", [self.design]):
            if is_run_failure(row["cause"]):
                raise InputError(f"{which} could not be run to the end ({row['cause']})")
        self.estimates = results.estimates([self.design]).get(self.design, {})
        if not self.estimates:
            raise InputError(f"{which} has no reported replications")
        self.replications = max(each.n for each in self.estimates.values())

    def rows(self, measures: Sequence[str]) -> Iterator[Floats]:
        """Pieces [measure, replication], in order from replication 0."""
        for part in parts_of(self.results.folder / "replications"):
            numbers = (to_numpy(batch.column(0)) for batch in read_batches([part], ["design"]))
            if any(self.design in each for each in numbers):
                for batch in read_batches([part], ["design", *measures]):
                    is_ours = to_numpy(batch.column("design")) == self.design
                    if is_ours.any():
                        yield to_matrix(pa.Table.from_batches([batch]), measures)[:, is_ours]

    def adjusted_rows(self, measures: Sequence[str]) -> Iterator[Floats]:
        """The same, as its control variates adjust them if it has any."""
        pieces = self.rows([*measures, *self.manifest.controls])
        return adjusted(pieces, len(measures)) if self.manifest.controls else pieces

    def unpool(self) -> None:
        """Makes each percentile the mean of the replications' own, as it is in format 1."""
        if pooled := list(self.manifest.percentiles):
            plain = Estimator(pooled, random=self.manifest.random, constant=(), percentiles={})
            [own] = estimates_in(plain.summary(_moments(self.rows(pooled)), np.empty(0)))
            self.estimates |= dict(zip(pooled, own, strict=True))


class Difference(NamedTuple):
    """`difference` is `second` less `first`."""

    measure: str  # as the first study names it
    first: Estimate
    second: Estimate
    difference: Estimate

    @property
    def is_clear(self) -> bool:
        return self.difference.low > 0 or self.difference.high < 0


def can_pair(first: Side, second: Side) -> bool:
    """With one seed, equal replication numbers share their random numbers."""
    ours, theirs = first.manifest, second.manifest
    return ours.random and theirs.random and ours.seed == theirs.seed


def differences(first: Side, second: Side) -> list[Difference]:
    """Of the measures that both have."""
    ours, theirs = first.manifest, second.manifest
    if ours.time_unit and theirs.time_unit and ours.time_unit != theirs.time_unit:
        raise InputError(
            f"the studies count time in {ours.time_unit}s and in {theirs.time_unit}s; "
            "give both models one time_unit"
        )
    if are_percentiles_unlike(ours, theirs):
        first.unpool()
        second.unpool()
    names = shared_measures(ours, theirs)
    if can_pair(first, second):
        found = _paired(first, second, names)
    else:
        found = [_independent(first.estimates[a], second.estimates[b]) for a, b in names.items()]
    return [
        Difference(a, first.estimates[a], second.estimates[b], difference)
        for (a, b), difference in zip(names.items(), found, strict=True)
    ]


def are_percentiles_unlike(ours: Manifest, theirs: Manifest) -> bool:
    return (ours.format == 1) != (theirs.format == 1)


def are_periods_unlike(ours: Manifest, theirs: Manifest) -> bool:
    """Whether an item of a list by period may mean another time in each."""
    if not (ours.periods and theirs.periods):
        return False
    clocks = [(m.calendar and m.calendar.start_in_week) for m in (ours, theirs)]
    return clocks[0] != clocks[1] or any(
        ours.periods[key] != theirs.periods[key] for key in ("length", "cycle")
    )


def shared_measures(ours: Manifest, theirs: Manifest) -> dict[str, str]:
    """Each one's name in the other study, whose simulation may be named differently."""
    known, names = set(theirs.measures), {}
    timed = tuple(f"{each['name']}[" for each in ours.lists.values() if each["by_period"])
    if are_periods_unlike(ours, theirs):
        known = {name for name in known if not name.startswith(timed)}
    for name in ours.measures:
        owner, _, statistic = name.removeprefix("statistic.").rpartition(".")
        owner = theirs.simulation if owner == ours.simulation else owner
        if (other := theirs.column(owner, statistic) if owner else name) in known:
            names[name] = other
    return names


def _independent(first: Estimate, second: Estimate) -> Estimate:
    """Zou and Donner's (2008) sum of two intervals, which keeps their lopsidedness."""
    mean = second.mean - first.mean
    down = math.hypot(second.mean - second.low, first.high - first.mean)
    up = math.hypot(second.high - second.mean, first.mean - first.low)
    sd = math.hypot(first.sd, second.sd)
    return Estimate(min(first.n, second.n), mean, sd, mean - down, mean + up)


def _paired(first: Side, second: Side, names: dict[str, str]) -> list[Estimate]:
    ours, theirs = first.manifest, second.manifest
    measures, others = list(names), list(names.values())
    fixed = set(ours.constant), set(theirs.constant)
    constant = [a for a, b in names.items() if a in fixed[0] and b in fixed[1]]
    plain = Estimator(measures, random=True, constant=constant, percentiles={})
    moments = _moments(_subtracted(first.rows(measures), second.rows(others)))
    closer = None
    if ours.controls or theirs.controls:
        pieces = _subtracted(first.adjusted_rows(measures), second.adjusted_rows(others))
        closer = _moments(map(infinite_if_null, pieces))
    [found] = estimates_in(plain.comparison(moments, np.empty(0), np.empty(0), closer))
    if are_percentiles_unlike(ours, theirs):
        return found

    both = [at for at, a in enumerate(measures) if a in ours.percentiles]
    both = [at for at in both if others[at] in theirs.percentiles]
    if both:
        figures = []
        for side, columns in (second, others), (first, measures):
            pooled = estimator_of(side.manifest, [columns[at] for at in both])
            digests = Derived(side.results.folder, side.manifest).percentiles([side.design])
            figures.append(pooled.figures(digests))
        ahead, behind = figures
        [pairs] = estimates_in(pooled.comparison(Moments(moments.data[..., both]), ahead, behind))
        for at, estimate in zip(both, pairs, strict=True):
            found[at] = estimate
    # What else follows from a pooled percentile is no mean of rows, so rows cannot pair it.
    paired = set(both)
    unpairable = _from_percentiles(ours), _from_percentiles(theirs)
    for at, (a, b) in enumerate(names.items()):
        if at not in paired and (a in unpairable[0] or b in unpairable[1]):
            found[at] = _independent(first.estimates[a], second.estimates[b])
    return found


def _from_percentiles(manifest: Manifest) -> set[str]:
    pooled = set(manifest.percentiles)
    return pooled | {r["slack"] for r in manifest.requirements if pooled & {r["left"], r["right"]}}


def _subtracted(first: Iterator[Floats], second: Iterator[Floats]) -> Iterator[Floats]:
    """As far as both go, however each is cut into pieces."""
    a, b = next(first, None), next(second, None)
    while a is not None and b is not None:
        size = min(a.shape[1], b.shape[1])
        with np.errstate(invalid="ignore"):
            piece = b[:, :size] - a[:, :size]
        yield piece
        a = a[:, size:] if a.shape[1] > size else next(first, None)
        b = b[:, size:] if b.shape[1] > size else next(second, None)


def _moments(pieces: Iterator[Floats]) -> Moments:
    """As [1, measure]."""
    each = (Moments.of(piece.T) for piece in pieces)
    return Moments.stack([sum(each, next(each))])
