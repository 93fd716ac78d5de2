"""The attributes and functions that the engine knows, for each kind of structure."""

from dataclasses import dataclass
from enum import Enum
from math import inf

from clismo.semantics.types import (
    BOOL,
    CLIENT,
    FLOAT,
    INT,
    SERVER,
    SIMULATION,
    STEP,
    STR,
    ListOf,
    Scalar,
    Type,
)

DEFAULT_CLIENT = "DefaultClient"
EXIT = "exit"
NUMBER = (INT, FLOAT)
NUMBERS = (ListOf(INT), ListOf(FLOAT))


@dataclass(frozen=True, slots=True)
class EngineAttribute:
    """`default` is None for one that must be given; it has the first of `types`."""

    default: int | float | bool | str | tuple[()] | None
    types: tuple[Type, ...]
    wanted: str
    words: tuple[str, ...] = ()  # all the values that a str may have


def _words(*words: str) -> EngineAttribute:
    return EngineAttribute(words[0], (STR,), " or ".join(f'"{word}"' for word in words), words)


def _number(default: int | float) -> EngineAttribute:
    return EngineAttribute(default, NUMBER if type(default) is int else (FLOAT, INT), "a number")


_FLAG = EngineAttribute(False, (BOOL,), "True or False")

ENGINE_ATTRIBUTES: dict[Scalar, dict[str, EngineAttribute]] = {
    CLIENT: {},
    SERVER: {},
    STEP: {
        "servers": EngineAttribute(
            None,
            (*NUMBER, *NUMBERS, ListOf(SERVER), STEP),
            "a number, a list of servers, a rota of numbers or another step",
        ),
        "choose": _words("random", "first", "longest_idle"),
        "shift_length": EngineAttribute(inf, (FLOAT, INT, *NUMBERS), "a number or a list of them"),
        "shift_end": _words("finish", "resume", "restart"),
        "keep": _FLAG,
        "releases": EngineAttribute((), (ListOf(STEP),), "a list of steps"),
        "preempt": _words("no", "resume", "restart"),
        "queue_limit": _number(inf),
        "when_full": _words("block", "leave"),
        "wait_target": _number(0.0),
    },
    SIMULATION: {
        "steps": EngineAttribute(None, (ListOf(STEP),), "a list of steps"),
        "time_limit": _number(inf),
        "client_limit": _number(inf),
        "warmup": _number(0.0),
        "drain": _FLAG,
        "mode": _words("run", "optimize"),
        "logs": _FLAG,
        "seed": _number(0),
        "replications": _number(30),
        "precision": _number(0.0),
        "budget": _number(2000),
        "pop_size": _number(10),
        "max_iter": _number(5),
        "mut_prob": _number(0.1),
        "best_sel": _number(3),
        "new_rand": _number(2),
    },
}


class Specs(Enum):
    """What may stand in a function's brackets."""

    NONE = "nothing"
    PLACES = "servers and steps"
    CLIENT_TYPES = "one or more client types"
    ATTRIBUTE = "one attribute"
    LABEL = "one name"


@dataclass(frozen=True, slots=True)
class EngineFunction:
    """`result` is None for no value, and for `possible` and `require`, which have their own."""

    result: Scalar | None
    specs: Specs = Specs.NONE
    about_client: bool = False
    measures: bool = False  # it runs after the replication, where `/` by zero gives NaN


_OF_ALL = {"init": EngineFunction(None), "possible": EngineFunction(None, Specs.ATTRIBUTE)}
_OF_SERVICE = {
    "attend_client": EngineFunction(FLOAT, about_client=True),
    "turnaround": EngineFunction(FLOAT, about_client=True),
    "time_to_failure": EngineFunction(FLOAT),
    "repair_time": EngineFunction(FLOAT),
}

ENGINE_FUNCTIONS: dict[Scalar, dict[str, EngineFunction]] = {
    CLIENT: {
        "init": EngineFunction(None, about_client=True),
        "possible": _OF_ALL["possible"],
        "entry": EngineFunction(STEP, about_client=True),
        "on_server_out": EngineFunction(None, Specs.PLACES, about_client=True),
    },
    SERVER: {**_OF_ALL, **_OF_SERVICE},
    STEP: {
        **_OF_ALL,
        **_OF_SERVICE,
        "priority": EngineFunction(FLOAT, about_client=True),
        "balk": EngineFunction(BOOL, about_client=True),
        "patience": EngineFunction(FLOAT, about_client=True),
        "divert": EngineFunction(STEP, about_client=True),
        "route": EngineFunction(STEP, about_client=True),
    },
    SIMULATION: {
        **_OF_ALL,
        "arrive": EngineFunction(FLOAT, Specs.CLIENT_TYPES),
        "batch": EngineFunction(FLOAT, Specs.CLIENT_TYPES),
        "initial": EngineFunction(FLOAT, Specs.CLIENT_TYPES),
        "on_warmup": EngineFunction(None),
        "minimize": EngineFunction(FLOAT, measures=True),
        "maximize": EngineFunction(FLOAT, measures=True),
        "metric": EngineFunction(FLOAT, Specs.LABEL, measures=True),
        "require": EngineFunction(None, Specs.LABEL, measures=True),
    },
}
