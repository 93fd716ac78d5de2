"""Every operation of the IR, with its effect and, if it needs only its arguments, its meaning.

Operations are overloaded by the types of their operands and by nothing else. The interpreter and
native code each supply those that have no `apply`.
"""

import math
import operator
from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum
from typing import Any

from clismo.ir.domains import NEEDS
from clismo.ir.operations import arithmetic, lists, text
from clismo.ir.operations.limits import OperationError
from clismo.ir.operations.text import show

__all__ = ["OPERATIONS", "Effect", "Operation", "OperationError", "show"]


class Effect(Enum):
    PURE = "pure"
    READ = "read"  # attributes, statistics, the clock or the contents of a list
    MAKE = "make"  # a new list
    WRITE = "write"
    DRAW = "draw"


@dataclass(frozen=True, slots=True)
class Operation:
    """`apply` raises `OperationError`. One that takes a list or a scalar counts as a READ."""

    name: str
    effect: Effect
    apply: Callable[..., Any] | None


_MEANINGS: dict[Effect, dict[str, Callable[..., Any] | None]] = {
    Effect.PURE: {
        "move": lambda value: value,
        "to_float": float,
        "add": arithmetic.add,
        "sub": arithmetic.sub,
        "mul": arithmetic.mul,
        "neg": arithmetic.neg,
        "div": arithmetic.div,
        "div_or_nan": arithmetic.div_or_nan,
        "floordiv": arithmetic.floordiv,
        "mod": arithmetic.mod,
        "pow": arithmetic.power,
        "shl": arithmetic.shl,
        "shr": arithmetic.shr,
        "bit_and": operator.and_,
        "bit_or": operator.or_,
        "bit_xor": operator.xor,
        "invert": operator.invert,
        "not": operator.not_,
        "lt": operator.lt,
        "le": operator.le,
        "gt": operator.gt,
        "ge": operator.ge,
        "abs": arithmetic.absolute,
        "min": min,
        "max": max,
        "round": arithmetic.to_whole(round),
        "floor": arithmetic.to_whole(math.floor),
        "ceil": arithmetic.to_whole(math.ceil),
        "to_int": arithmetic.to_whole(int),
        "round_to": arithmetic.round_to,
        "parse_float": text.parse_float,
        **{
            name: arithmetic.real(getattr(math, name))
            for name in ("sqrt", "exp", "log", "log2", "sin", "cos", "tan")
        },
        "bin": bin,
        "startswith": str.startswith,
        "isdigit": str.isdigit,
        "lower": text.recase(str.lower),
        "upper": text.recase(str.upper),
        "capitalize": text.recase(str.capitalize),
        "is_a": None,
        "declares": None,
    },
    Effect.READ: {
        "eq": lists.equal,
        "ne": lists.unequal,
        "contains": lists.contains,
        "list_min": lists.extreme(min),
        "list_max": lists.extreme(max),
        "sum": lists.total,
        "mean": lists.mean,
        "len": len,
        "get_at": lists.get_at,
        "to_str": None,
        "get": None,
        "statistic": None,
        "time": None,
        "clients": None,
    },
    Effect.MAKE: {
        "make_list": lists.make_list,
        "copy": list,
        "floats": lists.floats,
        "concat": lists.concat,
        "repeat": lists.repeat,
        "column": None,
    },
    Effect.WRITE: {
        "assign": lists.assign,
        "append": lists.append,
        "set_at": lists.set_at,
        "check_stride": arithmetic.check_stride,
        "set": None,
        "print": None,
        "no_attribute": None,
    },
    Effect.DRAW: dict.fromkeys(("rand", *NEEDS)),
}

OPERATIONS = {
    name: Operation(name, effect, apply)
    for effect, meanings in _MEANINGS.items()
    for name, apply in meanings.items()
}
