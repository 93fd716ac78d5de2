import numpy as np
import pytest

import clismo
from clismo_exp.slacks import slacks, static_slacks

MODEL = """\
step P:
    servers = 1
    attend_client():
        return 1
simulation M:
    steps = [P]
    time_limit = 10
    a = 0.1
    arrive(DefaultClient):
        return 2
    require(total):
        return {left} {relation} 0.3
"""


@pytest.mark.parametrize(
    ("relation", "expected"),
    [("==", [-0.1, 0, -0.2]), ("<=", [0.1, 0, -0.2]), (">=", [-0.1, 0, 0.2])],
)
def test_a_static_requirement_is_met_to_rounding(relation, expected):
    model = clismo.loads(MODEL.format(left="a + 0.2", relation=relation))
    designs = [model.design({"M.a": a}) for a in (0.0, 0.1, 0.3)]
    rows = np.array([model.static_sides(design)["total"] for design in designs])
    for found in slacks(model, rows)[:, 0], [static_slacks(model, d)["total"] for d in designs]:
        assert list(found) == pytest.approx(expected, rel=1e-9, abs=0)


def test_a_simulated_requirement_cannot_be_an_equality():
    with pytest.raises(clismo.ModelError, match="needs a simulation, so it cannot use '=='"):
        clismo.loads(MODEL.format(left="P.mean_wait", relation="=="))
