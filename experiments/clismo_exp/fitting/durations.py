"""The distributions for one sample, in order of merit, and the one to use."""

import math
from dataclasses import dataclass, field

import numpy as np

from clismo_exp.array_types import Floats, Ints
from clismo_exp.fitting.families import SHIFT, Family, Parameters, families_for
from clismo_exp.fitting.goodness import judge
from clismo_exp.fitting.likelihood import estimate, log_likelihood, rounded
from clismo_exp.fitting.sample import Sample
from clismo_exp.fitting.steadiness import doubts
from clismo_exp.wording import counted, number

OWN = "empirical"
_LEAST_EVENTS = 10
_LEAST_DISTINCT = 5  # any flexible family passes through fewer
_FEW_EVENTS = 50
_MOST_TRIALS = 10_000  # beyond them, a binomial is a Poisson distribution
_MOST_CHOICES = 40
_FINE_TAIL = (0.985, 0.99, 0.995, 0.998, 0.9995)
_UNSEEN_SHARE = 0.05


@dataclass(frozen=True)
class Candidate:
    family: str
    parameters: Parameters
    expression: str
    bic: float
    distance: float
    p_value: float
    fits: bool
    form: Family = field(repr=False)

    def shares_below(self, values: Floats) -> Floats:
        return -np.expm1(-self.form.cumulative_hazard(values, self.parameters))


@dataclass(frozen=True)
class DurationFit:
    """Where none fits, `family` is "empirical" and `expression` the data's own distribution."""

    expression: str
    family: str
    parameters: Parameters
    candidates: list[Candidate]
    warnings: dict[str, str]  # by kind
    sample: Sample = field(repr=False)

    @property
    def fits(self) -> bool:
        return self.family != OWN


def fit_sample(sample: Sample, hours: Ints | None = None) -> DurationFit:
    is_enough = sample.events >= _LEAST_EVENTS and len(sample.seen) >= _LEAST_DISTINCT
    found = [_candidate(family, sample) for family in families_for(sample)] if is_enough else []
    ranked = sorted(filter(None, found), key=lambda each: (not each.fits, each.bic))
    warnings = doubts(sample, hours)
    if sample.events < _FEW_EVENTS:
        kind = "uncensored value" if len(sample.cut_at) else "value"
        warnings["few"] = f"With only {counted(sample.events, kind)}, the shape is a guess."
    is_fitted = bool(ranked) and ranked[0].fits
    if len(sample.cut_at) and (unseen := float(sample.survival[-1])) > _UNSEEN_SHARE:
        beyond = "is extrapolated" if is_fitted else f"is set to {number(sample.values.max())}"
        warnings["tail"] = (
            f"About {unseen:.0%} of the distribution lies above {number(sample.seen[-1])}, "
            f"the largest uncensored value. That part {beyond}."
        )
    if not is_fitted:
        return DurationFit(own_distribution(sample), OWN, {}, ranked, warnings, sample)
    best = ranked[0]
    return DurationFit(best.expression, best.family, best.parameters, ranked, warnings, sample)


def _candidate(family: Family, sample: Sample) -> Candidate | None:
    exact = estimate(family, sample)
    if exact is None:
        return None
    if exact.get(SHIFT) == 0 or exact.get("n", 0) > _MOST_TRIALS:
        return None  # the same as a simpler family
    # A shift always gains by moving up to the least value, so it counts twice. A whole bound on
    # counts can hardly adapt itself, so it counts half.
    size = len(exact) + family.is_shifted - len({*family.whole} - {"k"}) / 2
    bic = size * math.log(sample.events) - 2 * log_likelihood(family, exact, sample)
    goodness = judge(family, exact, sample)
    short = rounded(family, exact, sample)
    return Candidate(family.title, short, family.expression(short), bic, *goodness, family)


def own_distribution(sample: Sample) -> str:
    """A `choice` among the values, or among the means of their classes, which keeps the mean."""
    values, shares = sample.seen, sample.shares
    if len(values) > _MOST_CHOICES:
        limits = np.append(np.arange(1, _MOST_CHOICES) / _MOST_CHOICES, _FINE_TAIL)
        classes = np.searchsorted(limits, (np.cumsum(shares) - shares / 2) / shares.sum())
        firsts = np.unique(classes, return_index=True)[1]
        totals = np.add.reduceat(shares, firsts)
        values, shares = np.add.reduceat(values * shares, firsts) / totals, totals
    if sample.survival[-1] > 0:
        values = np.append(values, sample.values.max())
        shares = np.append(shares, sample.survival[-1])
    digits = 4 + (max(round(math.log10(sample.mean / sample.sd)), 0) if len(sample.seen) > 1 else 6)
    items = [f"{x:.0f}" if x.is_integer() else f"{float(f'{x:.{digits}g}'):.15g}" for x in values]
    if len(items) == 1:
        return items[0]
    weights = ", ".join(f"{100 * share:.4g}" for share in shares)
    return f"choice([{', '.join(items)}], [{weights}])"
