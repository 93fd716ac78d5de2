"""Studies with periods, against the client log and closed forms."""

import shutil

import numpy as np
import pytest
from scipy import stats

import clismo
from clismo_cluster import pace
from clismo_exp.errors import InputError
from clismo_exp.plans import pools
from clismo_exp.present.words import Words

# Closed from 06:00 to 07:00 and from 10:00, and busiest from 08:00 to 09:00.
DESK = """\
client Gold:
    pass
client Plain:
    pass
step Desk:
    servers = 2
    wait_target = 2
    patience():
        return exponential(mean=15)
    attend_client():
        return exponential(mean=6)
    possible(servers):
        return randint(1, 9)
simulation Day:
    time_unit = "minute"
    start_at = "06:00"
    steps = [Desk]
    time_limit = 300
    drain = True
    report_period = 60
    time_target = 10
    arrive(Gold, Plain):
        return poisson_gap([0, 0.04, 0.25, 0.06, 0], 60)
    minimize():
        return Desk.servers
    metric(gold):
        return by_period(of_type(Desk.mean_wait, Gold))
    metric(tail):
        return by_period(Desk.p90_wait)
    require(prompt):
        return by_period(Desk.service_level) >= 0.87
"""
# Over 20,000 replications, the peak's service level is 0.82 with four servers and 0.93 with five.
ENOUGH = 5
SWEEP = {"Desk.servers": range(3, 8)}

POND = """\
step Pond:
    servers = unlimited
    attend_client():
        return exponential(mean=5)
simulation M:
    steps = [Pond]
    time_limit = 20
    report_period = 5
    arrive(DefaultClient):
        return exponential(rate=2)
    metric(present):
        return by_period(mean_in_system)
    metric(early):
        return [by_period(arrived)[0], 0 * mean_time]
"""


@pytest.fixture
def desk(write_model):
    return write_model(DESK)


def by_period(results, design=0):
    table = results.periods.to_pandas()
    return table[table.design == design].set_index(["metric", "period"]).sort_index()


def test_a_period_has_the_figures_of_all_its_logged_clients(desk, run_study):
    results = run_study(desk, replications=60, log_clients=True)
    table, visits = by_period(results), results.clients.to_pandas()
    visits["prompt"] = (visits.waited <= 2) & (visits.outcome == "served")
    assert table.loc["Desk.arrived"].start.tolist() == [0, 60, 120, 180, 240]
    assert table.loc["Desk.mean_wait"].n.tolist()[::4] == [0, 0]
    for period, own in visits.groupby(visits.joined // 60):
        found = table.xs(period, level="period")
        assert found["mean"]["Desk.arrived"] == pytest.approx(len(own) / 60)
        assert found["mean"]["Desk.reneged"] == pytest.approx(sum(own.outcome == "reneged") / 60)
        assert found["mean"]["Desk.service_level"] == pytest.approx(own.prompt.mean())
        times = (own.departed - own.joined)[own.outcome == "served"]
        assert found["mean"]["Day.mean_time"] == pytest.approx(times.mean())
        assert found["mean"]["Day.on_time"] == pytest.approx(sum(times <= 10) / len(own))
        assert found["mean"]["Day.mean_wait"] == pytest.approx(own.waited[times.index].mean())
        gold = own[own.type == "Gold"].waited.mean()
        assert found["mean"]["of_type(Desk.mean_wait, Gold)"] == pytest.approx(gold)
        tail = np.percentile(own.waited, 90, method="inverted_cdf")
        assert found["mean"]["Desk.p90_wait"] == pytest.approx(tail, rel=0.01)
        assert results.estimate(f"tail[{period:.0f}]").mean == found["mean"]["Desk.p90_wait"]

        wait, sums = found.loc["Desk.mean_wait"], own.groupby("replication").waited
        residuals = sums.sum() - own.waited.mean() * sums.count()
        half = stats.t.ppf(0.975, len(sums) - 1) * residuals.sem() / sums.count().mean()
        assert (wait.n, wait["mean"]) == (len(sums), pytest.approx(own.waited.mean()))
        assert wait.ci_low == pytest.approx(max(wait["mean"] - half, 0))
        assert wait.ci_high > wait["mean"] + half


def test_an_endless_pond_fills_as_the_closed_form_says(write_model, run_study):
    """The mean number present at time t is 10 (1 - exp(-t / 5))."""
    results = run_study(write_model(POND), precision=0.02, budget=20_000)
    assert results.manifest.done < 20_000  # an item that is always 0 does not hold it up
    found, starts = by_period(results).loc["M.mean_in_system"], np.arange(4)
    expected = 10 * (1 - np.exp(-starts) + np.exp(-starts - 1))
    assert (abs(found["mean"] - expected) < found.ci_high - found.ci_low).all()
    for period in starts:
        item = results.estimate(name := f"present[{period}]")
        assert results.plain_means()[name] == pytest.approx(found["mean"][period])
        assert abs(item.mean - expected[period]) < 2 * item.half_width
        assert item.half_width <= 0.02 * item.mean


def test_the_table_is_the_same_however_it_is_run(desk, run_study, clismo_cli, monkeypatch):
    expected = run_study(desk, replications=500, workers=1).periods
    add = pools.Pools.add

    def stopping(self, request, replications, pooled):
        if replications.start >= 200:
            raise KeyboardInterrupt
        add(self, request, replications, pooled)

    monkeypatch.setattr(pace, "MOST_UNITS", 7)
    results = run_study(desk, replications=500, workers=2)
    assert results.periods.equals(expected)

    shutil.rmtree(results.folder / "pooled")
    (results.folder / "periods.parquet").unlink()
    with monkeypatch.context() as patch:
        patch.setattr(pools.Pools, "add", stopping)
        clismo_cli("resume", results.folder, "--workers", 1, status=130)
    so_far = results.table("periods").to_pandas()
    assert 0 < so_far.n.max() < 500
    clismo_cli("resume", results.folder)
    assert results.table("periods").equals(expected)


@pytest.mark.parametrize(
    "options",
    [
        {"sweep": SWEEP},
        {"sweep": SWEEP, "first": True},
        {"sweep": SWEEP, "guarantee": 0.5},
        {"mode": "optimize"},
        {"mode": "optimize", "guarantee": 0.5},
    ],
    ids=lambda options: " ".join(options),
)
def test_every_open_period_must_meet_the_target(desk, run_study, options):
    results = run_study(desk, **options)
    assert results.best == {"Desk.servers": ENOUGH}
    assert set(results.manifest.infeasible) == {"require(prompt)"}


def test_a_front_passes_over_closed_periods(write_model, run_study):
    second = "    minimize(queue):\n        return Desk.mean_queue\n    minimize(staff):"
    results = run_study(write_model(DESK.replace("    minimize():", second)), mode="optimize")
    assert min(each["Desk.servers"] for each in results.best_designs.values()) == ENOUGH


def test_the_answer_says_when_the_target_is_missed(desk, clismo_cli):
    output = clismo_cli("run", desk, "--set", "Desk.servers=3", "--replications", 100).output
    assert "prompt is missed in 1 of 3 periods: 08:00-09:00." in output
    assert "prompt[" not in output.partition("warning")[0]


def test_designs_may_have_different_periods(write_model, run_study):
    results = run_study(write_model(POND), sweep={"M.report_period": [10, 4]}, replications=2)
    starts = [by_period(results, design).loc["M.arrived"].start.tolist() for design in (0, 1)]
    assert starts == [[0, 10], [0, 4, 8, 12, 16]]
    assert [results.estimate("present[4]", design).n for design in (0, 1)] == [0, 2]


def test_too_many_rows_are_refused(write_model, run_study):
    model = write_model(POND.partition("    metric")[0].replace("= 5\n", "= 0.001\n"))
    with pytest.raises(InputError, match="rows, and it can have"):
        run_study(model, sweep={"M.warmup": "0..19:0.01"})


def test_a_percentile_of_one_type_is_pooled(write_model, run_study):
    text = DESK + "    metric(worst):\n        return of_type(Desk.p99_wait, Plain)\n"
    results = run_study(clismo.loads(text), replications=60, log_clients=True)
    visits = results.clients.to_pandas()
    expected = np.percentile(visits[visits.type == "Plain"].waited, 99, method="inverted_cdf")
    assert results.estimate("worst").mean == pytest.approx(expected, rel=0.01)
    words = Words(results.manifest)
    assert words.measure("of_type(Desk.mean_wait, Gold)") == "Mean wait at Desk for Gold"
    assert words.format("worst").unit == "min"


def test_sensitivity_keeps_the_periods_and_ranks_for_the_tightest(write_model, clismo_cli):
    model = write_model(DESK.partition("    minimize")[0] + DESK[DESK.index("    require") :])
    output = clismo_cli("run", model, "--sensitivity", "10%", "--replications", 10).output
    assert "prompt[2]" in output
    assert "report_period" not in output
