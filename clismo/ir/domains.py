"""The parameters that each distribution accepts, named as its operation is.

The interpreter calls these functions, and they are compiled for native code. Each is false for NaN.
"""

from math import inf

MAX_POISSON_MEAN = 1e15

NEEDS = {
    "randint": "randint(a, b) needs a <= b",
    "uniform": "uniform needs finite low <= high",
    "normal": "normal needs a finite mean, a finite sd >= 0, and possible values from low to high",
    "exponential_mean": "exponential needs mean >= 0",
    "exponential_rate": "exponential needs rate >= 0",
    "lognormal_mean": "lognormal needs a finite mean > 0 and a finite sd >= 0",
    "lognormal_mu": "lognormal needs a finite mu and a finite sigma >= 0",
    "gamma_shape": "gamma needs a finite shape > 0 and a finite scale > 0",
    "gamma_mean": "gamma needs a finite mean > 0 and a finite sd >= 0",
    "erlang": "erlang needs k >= 1 and a finite mean >= 0",
    "weibull": "weibull needs a finite shape > 0 and a finite scale > 0",
    "pareto": "pareto needs a finite shape > 0 and a finite scale > 0",
    "triangular": "triangular needs finite low <= mode <= high",
    "pert": "pert needs finite low <= mode <= high",
    "beta": "beta needs a finite a > 0 and a finite b > 0",
    "bernoulli": "bernoulli needs 0 <= p <= 1",
    "poisson": "poisson needs 0 <= mean <= 1e15",
    "binomial": "binomial needs n >= 0 and 0 <= p <= 1",
    "geometric": "geometric needs 0 < p <= 1",
    "choice": "choice needs a list that is not empty",
    "weighted_choice": "choice needs one finite weight >= 0 for each item, and one above 0",
    "poisson_gap": "poisson_gap needs at least one rate, finite rates >= 0 and a finite slot > 0",
}


def randint(low: int, high: int) -> bool:
    return low <= high


def uniform(low: float, high: float) -> bool:
    return 0 <= high - low < inf


def normal(mean: float, sd: float, low: float, high: float) -> bool:
    if sd == 0:
        return abs(mean) < inf and low <= mean <= high
    return abs(mean) < inf and 0 < sd < inf and low <= high and low < inf and high > -inf


def exponential_mean(mean: float) -> bool:
    return mean >= 0


def lognormal_mean(mean: float, sd: float) -> bool:
    return 0 < mean < inf and 0 <= sd < inf


def lognormal_mu(mu: float, sigma: float) -> bool:
    return abs(mu) < inf and 0 <= sigma < inf


def gamma_shape(shape: float, scale: float) -> bool:
    return 0 < shape < inf and 0 < scale < inf


def erlang(k: int, mean: float) -> bool:
    return k >= 1 and 0 <= mean < inf


def triangular(low: float, mode: float, high: float) -> bool:
    return low <= mode <= high and high - low < inf


def bernoulli(p: float) -> bool:
    return 0 <= p <= 1


def poisson(mean: float) -> bool:
    return 0 <= mean <= MAX_POISSON_MEAN


def binomial(n: int, p: float) -> bool:
    return n >= 0 and 0 <= p <= 1


def geometric(p: float) -> bool:
    return 0 < p <= 1


exponential_rate = exponential_mean
gamma_mean = lognormal_mean
weibull = pareto = beta = gamma_shape
pert = triangular
