"""The problems. Seven are files; the others are generated, an instance for each seed."""

from collections.abc import Callable
from functools import cache
from pathlib import Path

import numpy as np

from benchmarks.search import coupled, entangled, exact, generated, held_out, shared_work
from benchmarks.search.problem import KnownProblem

FOLDER = Path(__file__).parent / "problems"


def from_file(name: str, value: Callable, optimum: float, **settings: str) -> KnownProblem:
    text = (FOLDER / f"{name}.csm").read_text()
    return KnownProblem(text, lambda design: (value(design), True), optimum, settings)


# The optima of rota and lanes are where descents on the exact value end, from several starts.
SMALL = {
    "flow20": from_file("flow", exact.flow, 5.776121751),
    "staff": from_file("staff", exact.staff, 131.383974),
    "rates": from_file("rates", exact.rates, 56.312464),
    "desks": from_file("desks", exact.desks, 36),
    "rota": from_file("rota", exact.rota, 8.349548643),
    "presses": from_file("presses", exact.presses, 27.349380924),
    "lanes": from_file("lanes", exact.lanes, 27.113612337),
}
FLOW50 = from_file("flow", exact.flow, 15.697584823, **{"Line.total": "50"})
HARD = generated.KINDS
NOT_SEPARABLE = entangled.KINDS | coupled.KINDS | shared_work.KINDS
THIRTEEN = [*SMALL, *HARD]
GROUPS = {
    "the thirteen": THIRTEEN,
    "not separable": list(NOT_SEPARABLE),
    "held out": list(held_out.KINDS),
}


@cache
def problem_for(name: str, seed: int) -> KnownProblem:
    if name in SMALL:
        return SMALL[name]
    kinds = HARD | NOT_SEPARABLE | held_out.KINDS
    return kinds[name](np.random.default_rng([seed, *name.encode()]))
