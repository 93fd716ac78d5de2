"""SciPy's solver of linear programs (HiGHS), for variables between 0 and 1."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from threading import Lock

import numpy as np

from clismo_exp.array_types import Floats

_MOST_NODES = 200  # of branch and bound: a limit on time would make answers depend on the machine
_STANDARD_OUTPUT = 1
_silence = Lock()


def cheapest_choice(costs: Floats, rows: Floats, limits: Floats) -> list[int] | None:
    """The places of the ones in the x of least cost with `rows @ x <= limits`, if one is found."""
    from scipy.optimize import milp  # slow to import, and many searches never come here

    with _silenced():
        found = milp(
            costs,
            constraints=(rows, -np.inf, limits),
            integrality=1,
            bounds=(0, 1),
            options={"node_limit": _MOST_NODES},
        )
    return None if found.x is None else np.flatnonzero(found.x > 0.5).tolist()


def shadow_prices(costs: Floats, rows: Floats, limits: Floats) -> Floats | None:
    """What a unit more of each limit would save, if x may have fractions."""
    from scipy.optimize import linprog

    found = linprog(costs, rows, limits, bounds=(0, 1))
    return -found.ineqlin.marginals if found.success else None


@contextmanager
def _silenced() -> Iterator[None]:
    """HiGHS now and then prints a line that no option turns off, and that would spoil --json."""
    with _silence, open(os.devnull, "wb") as nowhere:
        output = os.dup(_STANDARD_OUTPUT)
        os.dup2(nowhere.fileno(), _STANDARD_OUTPUT)
        try:
            yield
        finally:
            os.dup2(output, _STANDARD_OUTPUT)
            os.close(output)
