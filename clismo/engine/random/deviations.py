"""How far a draw fell from its mean: a number whose own mean is 0, whatever went before.

Each function is given what was `drawn` and the draw's operands. Where the mean has no cheap
formula, it goes back to the `stream` at which the draw began, and gives the deviation of the
standard variate that the draw was made from. One that is not finite is left out.
"""

from clismo.elementary.exponentials import exp
from clismo.engine.linkage import inline, shared
from clismo.engine.random import discrete, ziggurat
from clismo.engine.records.values import FixedList, List
from clismo.engine.runtime import intrinsics
from clismo.engine.state import Run

# The mean of a list that can change takes a walk at each draw, which must not slow the model.
LONGEST_WALK = 64


@inline
def from_mean(drawn: float, mean: float) -> float:
    return drawn - mean


@inline
def rand(drawn: float) -> float:
    return drawn - 0.5


@inline
def uniform(drawn: float, low: float, high: float) -> float:
    return drawn - low - (high - low) / 2


@inline
def randint(drawn: int, a: int, b: int) -> float:
    return uniform(float(drawn), float(a), float(b))


@inline
def exponential_rate(drawn: float, rate: float) -> float:
    return drawn - 1 / abs(rate)


@inline
def normal(run: Run, stream: int, sd: float) -> float:
    """Of the first try, which is the draw itself unless the truncation refused it."""
    after, run.live.stream = run.live.stream, stream
    first = ziggurat.normal(run)
    run.live.stream = after
    return sd * first


@inline
def standard_exponential(run: Run, stream: int) -> float:
    after, run.live.stream = run.live.stream, stream
    first = ziggurat.exponential(run)
    run.live.stream = after
    return first - 1


@inline
def weibull(run: Run, stream: int, shape: float, scale: float) -> float:
    return scale / shape * standard_exponential(run, stream)


@inline
def lognormal_mu(drawn: float, mu: float, sigma: float) -> float:
    return drawn - exp(mu + sigma * sigma / 2)


@inline
def gamma_shape(drawn: float, shape: float, scale: float) -> float:
    return drawn - shape * scale


@inline
def pareto(drawn: float, shape: float, scale: float) -> float:
    """Up to a shape of 2 the variance is infinite."""
    return drawn - scale * shape / (shape - 1) if shape > 2 else 0.0


@inline
def triangular(drawn: float, low: float, mode: float, high: float) -> float:
    return drawn - low - (mode - low) / 3 - (high - low) / 3


@inline
def pert(drawn: float, low: float, mode: float, high: float) -> float:
    return drawn - low - (mode - low) * (4 / 6) - (high - low) / 6


@inline
def beta(drawn: float, a: float, b: float) -> float:
    return drawn - 1 / (1 + b / a)


@inline
def bernoulli(drawn: bool, p: float) -> float:
    return (1.0 if drawn else 0.0) - p


@inline
def poisson(drawn: int, mean: float) -> float:
    return drawn - mean


@inline
def binomial(drawn: int, n: int, p: float) -> float:
    return drawn - n * p


@inline
def geometric(drawn: int, p: float) -> float:
    return drawn - 1 / p


@inline
def number_of(word: int, are_floats: bool) -> float:
    return intrinsics.float_of(word) if are_floats else float(word)


@shared
def mean_of(items: List, are_floats: bool) -> float:
    """Taken from the first item, so that equal items have exactly that mean."""
    first, total = number_of(items.items[0], are_floats), 0.0
    for index in range(items.length):
        total += number_of(items.items[index], are_floats) - first
    return first + total / items.length


@inline
def choice(drawn: int, xs: List, are_floats: bool) -> float:
    if xs.capacity == 0:
        fixed = FixedList(xs.address)
        if not fixed.has_mean:
            fixed.mean, fixed.has_mean = mean_of(xs, are_floats), True
        return number_of(drawn, are_floats) - fixed.mean
    if xs.length > LONGEST_WALK:
        return 0.0
    return number_of(drawn, are_floats) - mean_of(xs, are_floats)


@inline
def choice_by_place(run: Run, stream: int, xs: List) -> float:
    """An item that is no number, such as a step, counts as its place in the list."""
    after, run.live.stream = run.live.stream, stream
    place = discrete.below(run, xs.length)
    run.live.stream = after
    return place - (xs.length - 1) / 2


@inline
def weighted_choice(drawn: int, xs: List, weights: List, are_floats: bool) -> float:
    chosen, total, gaps = number_of(drawn, are_floats), 0.0, 0.0
    for index in range(weights.length):
        weight = intrinsics.float_of(weights.items[index])
        total += weight
        gaps += weight * (chosen - number_of(xs.items[index], are_floats))
    return gaps / total


@inline
def weighted_choice_by_place(run: Run, stream: int, weights: List) -> float:
    total, places = 0.0, 0.0
    for index in range(weights.length):
        weight = intrinsics.float_of(weights.items[index])
        total += weight
        places += weight * index
    after, run.live.stream = run.live.stream, stream
    place = discrete.weighted_place(run, weights, total)
    run.live.stream = after
    return place - places / total
