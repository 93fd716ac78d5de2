import pytest

import clismo
from clismo.ir.faults import RunError
from clismo.native.codegen import functions

MODEL = """
function half(x):
    return x / 2
function inner(x):
    var y = half(x)
{lines}
    return y / Desk.divisor
step Desk:
    servers = 1
    divisor = 10
    attend_client():
        var y = inner(exponential(mean=1))
{indented}
        return half(y)
simulation Shop:
    steps = [Desk]
    time_limit = 50
    arrive(DefaultClient):
        return exponential(mean=2)
"""


def test_long_functions_call_the_others_and_fail_as_short_ones_do(monkeypatch):
    lines = [f"    y = max(y, uniform(0, {n + 1}))" for n in range(30)]
    text = MODEL.format(lines="\n".join(lines), indented="\n".join(f"    {n}" for n in lines))
    expected = clismo.loads(text).run()
    monkeypatch.setattr(functions, "MOST_OPTIMISED_STATEMENTS", 45)
    model = clismo.loads(text)
    assert len(model.compile().objects) == 3
    assert model.run() == pytest.approx(expected, rel=0, abs=0, nan_ok=True)
    with pytest.raises(RunError, match="zero"):
        model.run({"Desk.divisor": 0})
