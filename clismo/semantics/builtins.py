"""The signatures of the built-in functions, and the operation that each one calls."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from math import inf

from clismo.semantics.types import BOOL, CLIENT, FLOAT, INT, SERVER, STR, ListOf, Scalar, Type


@dataclass(frozen=True)
class Signature:
    """`operation` is empty if the argument is the result."""

    operation: str
    result: Type
    parameters: Mapping[str, Type]
    defaults: Mapping[str, float] = field(default_factory=dict)
    needs_names: bool = False
    draws: bool = False


def _of(operation: str, result: Type, **parameters: Type) -> Signature:
    return Signature(operation, result, parameters)


def _draw(operation: str, result: Type, **parameters: Type) -> Signature:
    return Signature(operation, result, parameters, draws=True)


def _real(operation: str, *names: str, needs_names: bool = False) -> Signature:
    parameters = {name: INT if name == "k" else FLOAT for name in names}
    return Signature(operation, FLOAT, parameters, needs_names=needs_names, draws=True)


def _named(operation: str, *names: str) -> Signature:
    return _real(operation, *names, needs_names=True)


def _extreme(name: str) -> list[Signature]:
    of_lists = [_of(f"list_{name}", each, items=ListOf(each)) for each in (INT, FLOAT, STR)]
    return [*of_lists, *(_of(name, each, a=each, b=each) for each in (INT, FLOAT, STR))]


_FLOATS = ListOf(FLOAT)
_LISTS = [ListOf(item) for item in Scalar]
_SIZED: list[Type] = [*_LISTS, STR]
_WHOLE = _of("", INT, x=INT)
_NORMAL = dict.fromkeys(("mean", "sd", "low", "high"), FLOAT)
_UNBOUNDED = {"low": -inf, "high": inf}

# The first signature that fits is taken, so those for ints come before those for floats.
BUILTINS: dict[str, list[Signature]] = {
    "abs": [_of("abs", each, x=each) for each in (INT, FLOAT)],
    "min": _extreme("min"),
    "max": _extreme("max"),
    "sum": [
        *(_of("sum", INT, items=ListOf(each)) for each in (INT, BOOL)),
        _of("sum", FLOAT, items=_FLOATS),
    ],
    "mean": [_of("mean", FLOAT, items=ListOf(each)) for each in (INT, FLOAT)],
    "len": [_of("len", INT, items=each) for each in _SIZED],
    "round": [
        _WHOLE,
        _of("round", INT, x=FLOAT),
        *(_of("round_to", each, x=each, decimals=INT) for each in (INT, FLOAT)),
    ],
    **{name: [_WHOLE, _of(name, INT, x=FLOAT)] for name in ("floor", "ceil")},
    "int": [_WHOLE, *(_of("to_int", INT, x=each) for each in (FLOAT, BOOL, STR))],
    "float": [
        _of("", FLOAT, x=FLOAT),
        _of("parse_float", FLOAT, x=STR),
        _of("to_int", INT, x=BOOL),
    ],
    "str": [_of("", STR, x=STR), *(_of("to_str", STR, x=each) for each in (*Scalar, *_LISTS))],
    **{name: [_of(name, FLOAT, x=FLOAT)] for name in ("sqrt", "exp", "log2", "sin", "cos", "tan")},
    "log": [_of("log", FLOAT, x=FLOAT), _of("log", FLOAT, x=FLOAT, base=FLOAT)],
    "bin": [_of("bin", STR, x=INT)],
    "get_at": [
        *(_of("get_at", each.item, items=each, index=INT) for each in _LISTS),
        _of("get_at", STR, items=STR, index=INT),
    ],
    "startswith": [_of("startswith", BOOL, text=STR, start=STR)],
    "isdigit": [_of("isdigit", BOOL, text=STR)],
    **{name: [_of(name, STR, text=STR)] for name in ("lower", "upper", "capitalize")},
    "is_a": [_of("is_a", BOOL, client=each, type=each) for each in (CLIENT, SERVER)],
    "column": [_of("column", _FLOATS, file=STR, name=STR)],
    "rand": [_real("rand")],
    "randint": [_draw("randint", INT, a=INT, b=INT)],
    "norm": [
        Signature("normal", FLOAT, _NORMAL, {"mean": 0.0, "sd": 1.0, **_UNBOUNDED}, True, True)
    ],
    "normal": [Signature("normal", FLOAT, _NORMAL, _UNBOUNDED, draws=True)],
    "exponential": [_named("exponential_mean", "mean"), _named("exponential_rate", "rate")],
    "lognormal": [_named("lognormal_mean", "mean", "sd"), _named("lognormal_mu", "mu", "sigma")],
    "gamma": [_named("gamma_shape", "shape", "scale"), _named("gamma_mean", "mean", "sd")],
    "erlang": [_named("erlang", "k", "mean")],
    **{name: [_named(name, "shape", "scale")] for name in ("weibull", "pareto")},
    "uniform": [_real("uniform", "low", "high")],
    **{name: [_real(name, "low", "mode", "high")] for name in ("triangular", "pert")},
    "beta": [_real("beta", "a", "b")],
    "bernoulli": [_draw("bernoulli", BOOL, p=FLOAT)],
    "poisson": [_draw("poisson", INT, mean=FLOAT)],
    "binomial": [_draw("binomial", INT, n=INT, p=FLOAT)],
    "geometric": [_draw("geometric", INT, p=FLOAT)],
    "choice": [
        *(_draw("choice", each.item, xs=each) for each in _LISTS),
        *(_draw("weighted_choice", each.item, xs=each, weights=_FLOATS) for each in _LISTS),
    ],
    "poisson_gap": [_draw("poisson_gap", FLOAT, rates=_FLOATS, slot=FLOAT)],
}

# These take a place or a name where others take a value, so the checker handles each itself.
SPECIAL = {
    "get": "get(x, name)",
    "set": "set(x, name, value)",
    "set_at": "set_at(items, index, value)",
    "append": "append(items, value)",
    "list": 'list("int")',
    "print": "print(a, b, ...)",
}
