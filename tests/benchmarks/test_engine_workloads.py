from importlib.util import find_spec
from statistics import fmean

import click
import numpy as np
import pytest
from scipy.stats import poisson

import clismo
from benchmarks import growth
from benchmarks.engine import systems
from benchmarks.engine.__main__ import Measurement, check, compare, measure, speeds
from benchmarks.engine.exact import exact
from benchmarks.engine.workloads import QUEUEING, SYSTEMS, Queueing

SKILLS, *_, STOCK = SYSTEMS


def name_of(case):
    return case.name


def means(model, replications=1):
    rows = model.compile().runner().run(model.design(), 0, range(replications))
    return {column.name: fmean(rows[:, place]) for place, column in enumerate(model.columns)}


def test_the_chains_give_textbook_answers():
    assert exact(Queueing("", "M/M/1", 0.9, (1,))) == pytest.approx(10)
    assert exact(Queueing("", "M/M/2, twice", 1.0, (2,), steps=2)) == pytest.approx(2 * 4 / 3)
    assert exact(Queueing("", "M/M/1/3", 0.5, (1,), queue_limit=2)) == pytest.approx(1 / 15)
    assert exact(Queueing("", "M/M/2", 1.0, (2, 2), shift_length=3)) == pytest.approx(4 / 3)


@pytest.mark.parametrize("workload", QUEUEING, ids=name_of)
def test_each_model_is_the_system_that_the_peers_run(workload):
    found = measure(["clismo"], workload, scale=1)["clismo"]
    assert found.answer == pytest.approx(exact(workload), rel=0.04)


@pytest.mark.parametrize("workload", SYSTEMS, ids=name_of)
def test_each_system_keeps_up_with_its_arrivals(workload):
    model = clismo.load(workload.path, settings={"System.time_limit": "20_000"})
    assert means(model)["services"] == pytest.approx(20_000 * workload.rate, rel=0.02)


@pytest.mark.skipif(not find_spec("cimba"), reason="Cimba comes with the bench extra")
@pytest.mark.parametrize("workload", SYSTEMS, ids=name_of)
def test_cimba_agrees_on_each_system_and_peers_without_it_are_left_out(workload):
    row = compare(workload, ["cimba", "simpy"], scale=0.2)
    assert list(row) == ["clismo", "cimba"]
    assert row["cimba"].answer == pytest.approx(row["clismo"].answer, rel=0.05)


def test_an_answer_that_differs_from_ours_fails_the_benchmark():
    ours = Measurement(1, 1.43, 0.003)
    check(SKILLS, {"clismo": ours, "cimba": Measurement(1, 1.44, 0.004)})
    with pytest.raises(click.ClickException, match=r"Cimba gave 1\.46"):
        check(SKILLS, {"clismo": ours, "cimba": Measurement(1, 1.46, 0.004)})


def test_each_group_of_workloads_has_a_geometric_mean_of_its_own():
    results = {
        workload: {"clismo": Measurement(1, 0, 0), "cimba": Measurement(ratio, 0, 0)}
        for workload, ratio in zip(QUEUEING + SYSTEMS, [2, 8] * 3 + [1, 81] * 2, strict=True)
    }
    *_, six, four, ten = speeds(results, ["clismo", "cimba"], ["cimba"])
    assert [six[-1], four[-1], ten[-1]] == pytest.approx([4, 9, 4**0.6 * 9**0.4])


def test_the_wait_for_stock_is_exact_when_pickers_never_run_short():
    # An order still waits at t if the position at t less the lead time, which is uniform, does
    # not cover it and the demand from then until it came.
    sizes = np.array([0, *[1 / systems.LARGEST_ORDER] * systems.LARGEST_ORDER])
    positions = systems.REORDER_POINT + 1 + np.arange(systems.LOT)
    demand, wait = sizes, 0.0
    for orders_before in range(60):
        covered = np.cumsum(demand)[np.minimum(positions, len(demand) - 1)].mean()
        span = poisson.sf(orders_before, systems.ORDER_RATE * systems.LEAD_TIME)
        wait += (1 - covered) * span / systems.ORDER_RATE
        demand = np.convolve(demand, sizes)
    settings = {"Shelf.servers": "unlimited", "System.time_limit": "100_000"}
    found = means(clismo.load(STOCK.path, settings=settings), replications=8)
    assert found["Shelf.mean_wait"] == pytest.approx(wait, rel=0.03)


@pytest.mark.parametrize(
    ("name", "steps"),
    [("queue", "Fit Wire"), ("due", "Fit Wire"), ("join", "Join"), ("held", "Bar")],
)
def test_the_queues_that_growth_measures_stay_as_long_as_it_says(name, steps):
    (comparison,) = (c for c in growth.COMPARISONS if c.name == name)
    found = means(clismo.loads(comparison.model(1000), settings={"System.services": "20_000"}))
    waiting = sum(found[f"{step}.mean_queue"] for step in steps.split())
    assert waiting == pytest.approx(1000, rel=0.01)


@pytest.mark.parametrize("comparison", growth.COMPARISONS, ids=name_of)
def test_each_growth_model_runs_for_the_services_that_it_is_given(comparison):
    model = clismo.loads(comparison.model(comparison.small), settings={"System.services": "20_000"})
    found = means(model)
    steps = [name.removesuffix(".mean_queue") for name in found if name.endswith(".mean_queue")]
    assert sum(found[f"{step}.served"] for step in steps) == pytest.approx(20_000, rel=0.05)
