"""The models that `width` times, and the same work in Python for numba and NumPy."""

from collections.abc import Callable, Sequence
from textwrap import dedent, indent
from typing import Any

import numpy as np


def _model(service: str, *, before: str = "", step: str = "", simulation: str = "") -> str:
    return f"""{before}
step Desk:
    servers = 2
    {step}
    attend_client():
        return {service}

simulation Study:
    steps = [Desk]
    arrive({"Visitor" if "client Visitor" in before else "DefaultClient"}):
        return exponential(rate=1.5)
    {simulation or "time_limit = 1000"}
"""


def small(mean: str) -> str:
    return _model(f"exponential(mean={mean})")


def resampling(file: str) -> str:
    return _model("choice(work) / 2", step=f'work = column("{file}", "work")')


def classes(kinds: Sequence[str]) -> str:
    """Clients of three kinds, whose service compares the kind sixty times."""
    before = f"""
client Visitor:
    kind = {kinds[0]}
    init():
        self.kind = choice([{", ".join(kinds)}])

function effort(visitor, offers):
    var total = 0.0
    loop offer in offers:
        if visitor.kind == offer:
            total += 0.05
    return total
"""
    return _model(
        "effort(current_client, offers)",
        before=before,
        step=f"offers = [{', '.join(kinds)}] * 20",
        simulation="time_limit = 200000\n    metric(answer):\n        return mean_time",
    )


def computing(body: str, size: int) -> str:
    """One long call of a function of `n`."""
    return _model(
        "1",
        before=f"function work(n):{indent(dedent(body), '    ')}",
        simulation=f"time_limit = 1\n    n = {size}\n    metric(answer):\n        return work(n)",
    )


def drawing(call: str, count: int) -> str:
    value = f"1 if {call} else 0" if call.startswith("bernoulli") else call
    lines = ["var xs = [1.0, 2.0, 4.0, 8.0]", "var total = 0.0", "loop i from 0 to n:"]
    return computing("\n".join(["", *lines, f"    total += {value}", "return total", ""]), count)


def network(steps: int, types: int, mean: str) -> str:
    """No two steps or client types have the same code."""
    clients = [
        f"client C{n}:\n    size = 1.0\n    init():\n"
        f"        self.size = uniform(0.5, {1 + n / 99})\n"
        for n in range(types)
    ]
    stations = [
        f"step S{n}:\n    servers = {2 + n % 3}\n    attend_client():\n"
        f"        return current_client.size * exponential(mean={mean} + {n / 999})\n"
        f"    route():\n        return exit if bernoulli(0.05) else S{(n + 1) % steps}\n"
        for n in range(steps)
    ]
    arrivals = [
        f"    arrive(C{n}):\n        return exponential(mean={99 + n})" for n in range(types)
    ]
    names = ", ".join(f"S{n}" for n in range(steps))
    simulation = f"simulation Study:\n    steps = [{names}]\n    time_limit = 1000"
    return "\n".join([*clients, *stations, simulation, *arrivals, ""])


def _arithmetic(n: int, k: int) -> list[str]:
    return [
        f"    if y > {n + k}:",
        f"        y = sqrt(y) + x / {k + n}",
        "    else:",
        f"        y = y * 0.{k} + min(x, {n})",
        f"    loop i from 0 to {k + 1}:",
        f"        y += abs(x - i) / (y + {k})",
        f"    y = max(y, 0.{n + 1})",
    ]


def long_functions(lines: int, mean: str) -> str:
    """A chain of helpers of 25 lines each, with branches, loops and arithmetic."""
    helpers = []
    for n in range(lines // 25):
        helpers += [f"function f{n}(x):", f"    var y = x * {mean} + {n}"]
        helpers += [line for k in range(1, 4) for line in _arithmetic(n, k)]
        helpers += ["    return y", ""]
    calls = [f"    x = f{n}(x)" for n in range(lines // 25)]
    before = "\n".join([*helpers, "function every(x0):", "    var x = x0", *calls, "    return x"])
    return _model("every(rand())", before=before)


def one_function(lines: int, mean: str, draws: bool) -> str:
    """Of the same arithmetic, or else with a draw and a statistic on every other line."""
    body = [line for n in range(lines // 7) for line in _arithmetic(n, n % 3 + 1)]
    if draws:
        body = [
            f"    if x > 0.{n}:\n        y += exponential(mean={n + 1}) / (1 + Desk.waiting)"
            for n in range(lines // 2)
        ]
    before = "\n".join(["function every(x):", f"    var y = x * {mean}", *body, "    return y"])
    return _model("every(rand())", before=before)


def _collatz(n: int) -> int:
    steps = 0
    for start in range(1, n):
        x = start
        while x != 1:
            x = x // 2 if x % 2 == 0 else 3 * x + 1
            steps += 1
    return steps


_COLLATZ = """
    var steps = 0
    loop start from 1 to n:
        var x = start
        loop:
            if x == 1:
                endloop
            x = x // 2 if x % 2 == 0 else 3 * x + 1
            steps += 1
    return steps
"""


def _sieve(n: int) -> int:
    is_prime = [True] * n
    found = 0
    for i in range(2, n):
        if is_prime[i]:
            found += 1
            for j in range(i * i, n, i):
                is_prime[j] = False
    return found


_SIEVE = """
    var is_prime = [True] * n
    var found = 0
    loop i from 2 to n:
        if is_prime[i]:
            found += 1
            loop j from i * i to n by i:
                is_prime[j] = False
    return found
"""


def _insertion_sort(n: int) -> int:
    xs = [0]
    for i in range(1, n):
        x, j = i * 7919 % 10007, i
        xs.append(x)
        while j != 0 and xs[j - 1] > x:
            xs[j] = xs[j - 1]
            j -= 1
        xs[j] = x
    return xs[n // 2]


_INSERTION_SORT = """
    var xs = [0]
    loop i from 1 to n:
        var x = i * 7919 % 10007
        var j = i
        append(xs, x)
        loop:
            if j == 0 or xs[j - 1] <= x:
                endloop
            xs[j] = xs[j - 1]
            j -= 1
        xs[j] = x
    return xs[n // 2]
"""


def _short_lists(n: int) -> float:
    total = 0.0
    for i in range(n):
        xs = [0.5]
        for j in range(20):
            xs.append((i + j) * 0.25)
        for x in xs:
            total += x * x
    return total


_SHORT_LISTS = """
    var total = 0.0
    loop i from 0 to n:
        var xs = [0.5]
        loop j from 0 to 20:
            append(xs, (i + j) * 0.25)
        loop x in xs:
            total += x * x
    return total
"""

FUNCTIONS: dict[str, tuple[str, Callable[[int], float], int]] = {
    "Collatz sequences": (_COLLATZ, _collatz, 100_000),
    "sieve of primes": (_SIEVE, _sieve, 900_000),
    "insertion sort": (_INSERTION_SORT, _insertion_sort, 6000),
    "many short lists": (_SHORT_LISTS, _short_lists, 200_000),
}

_XS = np.array([1.0, 2.0, 4.0, 8.0])
DRAWS: dict[str, Callable[[np.random.Generator, int], Any]] = {
    "rand()": lambda g, n: g.random(n),
    "randint(1, 100)": lambda g, n: g.integers(1, 101, n),
    "uniform(2, 5)": lambda g, n: g.uniform(2, 5, n),
    "normal(10, 2)": lambda g, n: g.normal(10, 2, n),
    "exponential(mean=2)": lambda g, n: g.exponential(2, n),
    "lognormal(mu=1, sigma=0.5)": lambda g, n: g.lognormal(1, 0.5, n),
    "lognormal(mean=2, sd=2)": lambda g, n: g.lognormal(np.log(2) / 2, np.log(2) ** 0.5, n),
    "gamma(shape=2.5, scale=2)": lambda g, n: g.gamma(2.5, 2, n),
    "gamma(shape=0.5, scale=2)": lambda g, n: g.gamma(0.5, 2, n),
    "erlang(k=3, mean=6)": lambda g, n: g.gamma(3, 2, n),
    "weibull(shape=1.5, scale=1)": lambda g, n: g.weibull(1.5, n),
    "pareto(shape=3, scale=1)": lambda g, n: g.pareto(3, n) + 1,
    "triangular(1, 2, 5)": lambda g, n: g.triangular(1, 2, 5, n),
    "pert(0, 0.25, 1)": lambda g, n: g.beta(2, 4, n),
    "beta(2, 3)": lambda g, n: g.beta(2, 3, n),
    "bernoulli(0.3)": lambda g, n: g.random(n) < 0.3,
    "poisson(4)": lambda g, n: g.poisson(4, n),
    "poisson(200)": lambda g, n: g.poisson(200, n),
    "binomial(10, 0.3)": lambda g, n: g.binomial(10, 0.3, n),
    "binomial(1000, 0.3)": lambda g, n: g.binomial(1000, 0.3, n),
    "geometric(0.2)": lambda g, n: g.geometric(0.2, n),
    "choice(xs)": lambda g, n: g.choice(_XS, n),
    "choice(xs, xs)": lambda g, n: g.choice(_XS, n, p=_XS / _XS.sum()),
}


def line(file: str, edit: str) -> str:
    """A station for each row, through which 20 jobs pass in each of 30 replications."""
    return f"""
step Station[row in table("{file}")]:
    servers = 1
    queue_limit = 20
    attend_client():
        return exponential(mean=row.mean_time * {edit})

simulation Line:
    steps = Station
    client_limit = 20
    initial(DefaultClient):
        return 20
"""
