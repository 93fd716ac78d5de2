"""The built-in functions: for each, its forms, of which a call takes the first that fits.

A form reads `operation(parameter: type = default, ...) -> type`. A `*` makes the names required.
T is any scalar type, and N an int or a float; each is the same throughout its form.
"""

import re
from dataclasses import dataclass
from functools import cache

SAME = "same"  # in place of an operation: the argument is the result

_PLAIN = {
    "abs": ["abs(x: N) -> N"],
    "min": ["list_min(xs: [N]) -> N", "min(a: N, b: N) -> N"],
    "max": ["list_max(xs: [N]) -> N", "max(a: N, b: N) -> N"],
    "sum": ["sum(xs: [N]) -> N", "sum(xs: [bool]) -> int"],
    "mean": ["mean(xs: [N]) -> float"],
    "len": ["len(xs: [T]) -> int", "len(text: str) -> int"],
    "round": [
        "same(number: int) -> int",
        "round(number: float) -> int",
        "round_to(number: N, ndigits: int) -> N",
    ],
    "floor": ["same(x: int) -> int", "floor(x: float) -> int"],
    "ceil": ["same(x: int) -> int", "ceil(x: float) -> int"],
    "int": ["same(x: int) -> int", *(f"to_int(x: {t}) -> int" for t in ("float", "bool", "str"))],
    "float": [
        "to_float(x: int) -> float",
        "same(x: float) -> float",
        "parse_float(x: str) -> float",
    ],
    "str": ["same(x: str) -> str", "to_str(x: T) -> str", "to_str(x: [T]) -> str"],
    **{
        name: [f"{name}(x: float) -> float"]
        for name in ("sqrt", "exp", "log", "log2", "sin", "cos", "tan")
    },
    "bin": ["bin(x: int) -> str"],
    "get_at": ["get_at(xs: [T], i: int) -> T", "get_at(text: str, i: int) -> str"],
    "startswith": ["startswith(text: str, prefix: str) -> bool"],
    "isdigit": ["isdigit(text: str) -> bool"],
    **{name: [f"{name}(text: str) -> str"] for name in ("lower", "upper", "capitalize")},
    "is_a": [f"is_a(x: {kind}, type: {kind}) -> bool" for kind in ("client", "server")],
    "column": ["column(file: str, name: str) -> [float]"],
}

_DRAWS = {
    "rand": ["rand() -> float"],
    "randint": ["randint(a: int, b: int) -> int"],
    "norm": [
        "normal(!mean: float = 0, sd: float = 1, low: float = -inf, high: float = inf) -> float"
    ],
    "uniform": ["uniform(low: float, high: float) -> float"],
    "normal": ["normal(mean: float, sd: float, low: float = -inf, high: float = inf) -> float"],
    "exponential": [
        "exponential_mean(*mean: float) -> float",
        "exponential_rate(*rate: float) -> float",
    ],
    "lognormal": [
        "lognormal_mean(*mean: float, sd: float) -> float",
        "lognormal_mu(*mu: float, sigma: float) -> float",
    ],
    "gamma": [
        "gamma_shape(*shape: float, scale: float) -> float",
        "gamma_mean(*mean: float, sd: float) -> float",
    ],
    "erlang": ["erlang(*k: int, mean: float) -> float"],
    "weibull": ["weibull(*shape: float, scale: float) -> float"],
    "pareto": ["pareto(*shape: float, scale: float) -> float"],
    "triangular": ["triangular(low: float, mode: float, high: float) -> float"],
    "pert": ["pert(low: float, mode: float, high: float) -> float"],
    "beta": ["beta(a: float, b: float) -> float"],
    "bernoulli": ["bernoulli(p: float) -> bool"],
    "poisson": ["poisson(mean: float) -> int"],
    "binomial": ["binomial(n: int, p: float) -> int"],
    "geometric": ["geometric(p: float) -> int"],
    "choice": ["choice(xs: [T]) -> T", "weighted_choice(xs: [T], weights: [float]) -> T"],
    "poisson_gap": ["poisson_gap(rates: [float], slot: float) -> float"],
}

DRAWS = frozenset(_DRAWS)
SIGNATURES = {**_PLAIN, **_DRAWS}


@dataclass(frozen=True, slots=True)
class Form:
    operation: str
    parameters: dict[str, str]  # each name and its type
    defaults: dict[str, float]
    result: str
    named: bool
    closed: bool  # marked `!`: a call gives no arguments, so all take their defaults


@cache
def read_form(text: str) -> Form:
    operation, inside, result = re.split(r"\(|\) -> ", text)
    found = re.findall(r"(\w+): ([\[\]\w]+)(?: = ([^,]+))?", inside)
    parameters = {name: type for name, type, _ in found}
    defaults = {name: float(default) for name, _, default in found if default}
    return Form(operation, parameters, defaults, result, "*" in inside, "!" in inside)
