"""The checked build turns a damaged state, made here from Python, into an error that says where."""

import numpy as np
import pytest

import clismo
from clismo.engine.records.values import Words
from clismo.native.run.checker import EngineError

MODEL = """
step P:
    servers = 2
    length = 1.5
    attend_client():
        return exponential(mean=length)
simulation M:
    steps = [P]
    client_limit = 300
    arrive(DefaultClient):
        return exponential(mean=1)
"""


def lose_the_outline(run):
    run.outline = 0


def overstate_a_capacity(run):
    run.live.activities.capacity = 100


def lose_the_values(run):
    run.values = Words(0)


def miscount_a_queue(run):
    run.live.first_step.queue.level = -5


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lose_the_outline, r"at Outline\.\w+: there is no record at address 0"),
        (overstate_a_capacity, r"ranking\.place, at Entries: index 100 is outside its 2 items"),
        (lose_the_values, r"model\.attend_client\.0, at Words: index 0 is outside its 0 items"),
        (miscount_a_queue, r"invariants\.\w+, where .* \(time [\d.]+, replication 3\)"),
    ],
)
def test_damage_is_an_error_and_not_a_crash(damage, message):
    model = clismo.loads(MODEL)
    runner = model.compile(trace=True, checked=True).runner()
    with pytest.raises(EngineError, match=message):
        runner.trace(model.design(), 0, 3, lambda event: None, damage)


def test_both_builds_give_the_same_rows_and_the_environment_chooses(monkeypatch):
    model = clismo.loads(MODEL)
    rows = []
    for setting in ("0", "1"):
        monkeypatch.setenv("CLISMO_CHECKED", setting)
        compiled = model.compile()
        assert compiled.checked == (setting == "1")
        assert ("checks." in compiled.llvm(optimised=True)) == compiled.checked
        rows.append(compiled.runner().run(model.design(), 1, range(5)))
    np.testing.assert_array_equal(*rows)
