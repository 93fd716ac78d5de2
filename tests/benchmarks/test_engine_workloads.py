import pytest

from benchmarks.engine.__main__ import measure
from benchmarks.engine.exact import exact
from benchmarks.engine.workloads import WORKLOADS, Workload


def test_the_chains_give_textbook_answers():
    assert exact(Workload("", "M/M/1", 0.9, (1,))) == pytest.approx(10)
    assert exact(Workload("", "M/M/2, twice", 1.0, (2,), steps=2)) == pytest.approx(2 * 4 / 3)
    assert exact(Workload("", "M/M/1/3", 0.5, (1,), queue_limit=2)) == pytest.approx(1 / 15)
    assert exact(Workload("", "M/M/2", 1.0, (2, 2), shift_length=3)) == pytest.approx(4 / 3)


@pytest.mark.parametrize("workload", WORKLOADS, ids=lambda workload: workload.name)
def test_each_model_is_the_system_that_the_peers_run(workload):
    _, answer = measure("clismo", workload, scale=1)
    assert float(answer.split()[0]) == pytest.approx(exact(workload), rel=0.04)
