"""With 4, 5 and 6 beds, someone is turned away on 8.4%, 3.0% and 0.94% of days."""

import numpy as np
import pytest
from scipy.stats import binom

from clismo_exp.present.answer.blocks import FOOTNOTE
from clismo_exp.present.answer.compose import compose
from clismo_exp.stats.estimator import Estimator
from clismo_exp.stats.moments import Moments
from clismo_exp.stats.verdicts import verdict
from clismo_exp.wording import interval

WARD = """\
step Beds:
    servers = 5
    queue_limit = 0
    attend_client():
        return 10
simulation M:
    steps = [Beds]
    time_limit = 1
    colour = 0
    arrive(DefaultClient):
        return exponential(rate=2.3)
"""
RISK = "    metric(risk):\n        return Beds.rejected > 0\n"
RARE = "    require(rare):\n        return int(Beds.rejected > 0) <= 0.018\n"
COST = "    minimize():\n        return 100 * Beds.servers\n"
BEDS = {"Beds.servers": range(3, 10)}


def counts(results):
    return np.bincount(results.replications["design"].to_numpy()).tolist()


@pytest.mark.parametrize("count", [30, 100, 300, 2000])
@pytest.mark.parametrize("chance", [0.001, 0.01, 0.03, 0.1, 0.97])
def test_the_interval_of_a_share_covers_it(count, chance):
    events = np.arange(count + 1)
    rows = (np.arange(count)[:, None] < events).astype(float)
    estimator = Estimator(list(map(str, events)), random=True, constant=[], percentiles={})
    columns = estimator.summary(Moments.stack([Moments.of(rows)]), None)
    [covers] = (columns["ci_low"] <= chance) & (chance <= columns["ci_high"])
    assert binom.pmf(events, count, chance)[covers].sum() >= 0.95


def test_what_never_varied_is_not_exact_unless_it_cannot_vary(write_model, run_study):
    fixed = "    require(room):\n        return Beds.servers <= 20\n"
    model = write_model(WARD + COST + RISK + RARE + fixed)
    results = run_study(model, set={"Beds.servers": 20}, replications=1000)
    assert results.estimate("risk")[1:3] == (0, 0)
    assert results.estimate("risk").high == pytest.approx(1 - 0.025 ** (1 / 1000))
    assert verdict(results.estimate("rare.slack")) == "probably met"
    assert verdict(results.estimate("room.slack")) == "met"
    for name in "objective", "rare.right", "M.end_time", "Beds.balked":
        assert results.estimate(name).half_width == 0


def test_precision_waits_for_the_event(write_model, run_study):
    model = write_model(WARD + RISK)
    seed = next(s for s in range(20) if run_study(model, seed=s).estimate("risk").mean == 0)
    estimate = run_study(model, seed=seed, precision=0.2, budget=20_000).estimate("risk")
    assert estimate.mean == pytest.approx(0.029976, rel=0.3)


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("limit", ["int(Beds.rejected > 0) <= 0.018", "Beds.rejected * 1e4 <= 280"])
def test_first_waits_for_it_too_whatever_its_size(write_model, run_study, seed, limit):
    model = write_model(WARD + f"    require(rare):\n        return {limit}\n")
    assert run_study(model, sweep=BEDS, first=True, seed=seed).best == {"Beds.servers": 6}


def test_a_sweep_spends_only_on_verdicts_that_matter(write_model, run_study):
    results = run_study(write_model(WARD + COST + RARE), sweep=BEDS)
    assert results.best == {"Beds.servers": 6}
    assert 30 < counts(results)[3] <= 2000
    assert counts(results)[5:] == [30, 30]
    assert min(counts(run_study(write_model(WARD + RARE), sweep=BEDS))[3:]) > 30


def test_stated_replications_are_kept_to_and_the_doubt_is_named(write_model, run_study):
    model = write_model(WARD + COST + RARE)
    results = run_study(model, sweep={"Beds.servers": [5, 9]}, replications=200, seed=1)
    assert counts(results) == [200, 200]
    assert verdict(results.estimate("rare.slack", 0)) == "probably broken"
    assert "design 0 may be feasible after all" in results.manifest.warnings[0]


def test_a_sweep_names_the_designs_that_are_as_good_as_its_best(write_model, run_study):
    goal = "    minimize():\n        return Beds.servers + colour * normal(0, 1)\n"
    sweep = {"Beds.servers": [9, 2], "M.colour": [0, 1, -1]}
    results = run_study(write_model(WARD + goal), sweep=sweep)
    assert sorted([results.manifest.best, *results.manifest.ties]) == [3, 4, 5]
    assert "cannot be told apart from the best" in str(results)


def test_a_require_with_few_values_says_so(write_model, run_study):
    scarce = "    require(seldom):\n        return Beds.rejected / Beds.rejected <= 2\n"
    results = run_study(write_model(WARD + scarce), replications=300)
    values = results.estimate("seldom.slack").n
    warning = results.manifest.warnings[-1]
    assert warning.startswith(f"require(seldom) has a value in only {values} of 300 replications")


def test_a_value_without_spread_is_shown_alone_with_a_footnote(write_model, run_study):
    results = run_study(write_model(WARD + RISK), set={"Beds.servers": 20})
    assert interval(results.estimate("risk")) == "0†"
    assert results.estimate("risk")[3:] == (0, pytest.approx(1 - 0.025 ** (1 / 30)))
    assert compose(results).count(FOOTNOTE) == 1
    unlimited = run_study(write_model(WARD), set={"Beds.servers": "unlimited"})
    assert interval(unlimited.estimate("Beds.p95_wait")) == "0"


def test_no_interval_passes_the_servers_of_its_design(write_model, run_study):
    model = write_model(WARD.replace("rate=2.3", "rate=500"))
    results = run_study(model, sweep={"Beds.servers": [2, 9, "unlimited"]})
    for design, servers in enumerate([2, 9]):
        busy = results.estimate("Beds.p95_busy", design)
        assert busy.low < busy.mean == busy.high == servers
    busy = results.estimate("Beds.mean_busy", 2)
    assert busy.low < busy.mean < busy.high
