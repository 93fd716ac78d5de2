"""Control variates under `--precision`: fewer replications, and figures that stay honest."""

import json
import shutil

import numpy as np
import pytest
from openpyxl import load_workbook

import clismo_exp
from clismo_exp.plans.precision import AdjustedTally
from clismo_exp.results.comparing import Side, differences
from clismo_exp.stats.controls import FITTED_ROWS, ROWS_PER_CONTROL, adjusted
from clismo_exp.stats.estimator import Estimator
from clismo_exp.stats.moments import Moments

# M/M/1 at a load of `service`, whose mean queue is service² / (1 - service).
QUEUE = """
step Desk:
    servers = 1
    service = 0.75
    attend_client():
        return exponential(mean=service)
simulation Day:
    steps = [Desk]
    warmup = 200
    time_limit = 700
    arrive(DefaultClient):
        return exponential(mean=1)
    metric(queue):
        return Desk.mean_queue
    require(short):
        return Desk.mean_queue <= 3
"""


def adjust(values, controls, cuts=()):
    pieces = np.hsplit(np.vstack([values, controls]), cuts)
    return np.hstack(list(adjusted(pieces, len(np.atleast_2d(values)))))


def summary_of(values, controls, **keywords):
    rows, tally = np.atleast_2d(values).T, AdjustedTally()
    tally.add(rows, np.atleast_2d(controls).T)
    names = list("abc"[: rows.shape[1]])
    estimator = Estimator(names, random=True, constant=[], percentiles={}, **keywords)
    own, closer = (Moments.stack([each]) for each in (Moments.of(rows), tally.moments()))
    return {name: column[0] for name, column in estimator.summary(own, None, closer).items()}


def intercept(values, controls):
    return np.linalg.lstsq(np.vstack([np.ones(len(values)), controls]).T, values, rcond=None)[0]


def test_the_rows_that_are_fitted_become_the_jackknifes_pseudo_values():
    rng, count = np.random.default_rng(1), 40
    controls = rng.normal(size=(3, count))
    values = 5 + controls.sum(axis=0) + controls[0] ** 2
    without = [intercept(np.delete(values, i), np.delete(controls, i, 1))[0] for i in range(count)]
    expected = count * intercept(values, controls)[0] - (count - 1) * np.array(without)
    assert adjust(values, controls)[0] == pytest.approx(expected)


def test_later_rows_lose_the_fits_prediction_however_they_are_cut():
    rng = np.random.default_rng(2)
    controls = rng.normal(size=(2, FITTED_ROWS + 500))
    values = 5 + 3 * controls[0] + rng.normal(size=controls.shape[1])
    slopes = intercept(values[:FITTED_ROWS], controls[:, :FITTED_ROWS])[1:]
    found = adjust(values, controls)
    assert found[0, FITTED_ROWS:] == pytest.approx((values - slopes @ controls)[FITTED_ROWS:])
    assert np.array_equal(found, adjust(values, controls, [7, FITTED_ROWS, FITTED_ROWS + 1]))
    assert np.array_equal(found[0], adjust([values, values**2], controls)[0])


def test_few_rows_use_few_controls_and_none_that_cannot_be_trusted():
    rng, count = np.random.default_rng(3), 4 * ROWS_PER_CONTROL
    sound = rng.normal(size=(5, count))
    values = sound.sum(axis=0)
    unseen = -0.001 * rng.poisson(100, count)  # of a rare draw that never came
    once = np.eye(count)[3] * 9 + rng.normal(size=count) / 10
    controls = [np.zeros(count), unseen, once, sound[0], 2 * sound[0], *sound[1:]]
    assert adjust(values, controls) == pytest.approx(adjust(values, sound[:4]))
    assert np.isinf(adjust(values[:29], sound[:, :29])).all()


def test_what_a_fit_could_get_wrong_stays_plain():
    rng, count = np.random.default_rng(4), FITTED_ROWS + 100
    control = rng.normal(size=count)
    close = control + rng.normal(size=count) / 5

    def is_adjusted(values, controls=control):
        return summary_of(values, controls)["adjusted"][0]

    def with_null(values, at):
        return np.where(np.arange(count) == at, np.nan, values)

    assert is_adjusted(close)
    assert not is_adjusted(rng.normal(size=count))
    assert not is_adjusted(np.ones(count))
    assert not is_adjusted((close > 1.3) * 1.0)
    for at in 5, count - 5:
        assert not is_adjusted(with_null(close, at))
        assert not is_adjusted(close, [control, with_null(np.zeros(count), at)])


def test_a_perfect_fit_still_allows_for_what_it_has_not_seen():
    control = np.random.default_rng(5).normal(size=100)
    found = summary_of(7 + control, control)
    assert found["mean"] == pytest.approx(7)
    assert found["ci_high"] - 7 == pytest.approx((1 - 0.025**0.01) * control.std(ddof=1))


def test_a_slack_is_adjusted_only_with_both_its_sides():
    rng = np.random.default_rng(6)
    control = rng.normal(size=500)
    requirement = {"left": "a", "right": "b", "slack": "c", "relation": "<="}
    for right, expected in (np.ones(500), [True, False, True]), (rng.normal(size=500), [False] * 3):
        left = 3 * control + rng.normal(size=500)
        found = summary_of([left, right, right - left], control, requirements=[requirement])
        assert found["adjusted"].tolist() == expected
        assert found["mean"][2] == pytest.approx(found["mean"][1] - found["mean"][0])


def test_a_study_needs_fewer_replications_and_keeps_the_plain_means(write_model, run_study):
    results = run_study(write_model(QUEUE), precision=0.02, budget=100_000)
    queue, rows = results.estimate("queue"), results.replications.to_pandas()
    assert queue.half_width <= 0.02 * queue.mean
    assert abs(queue.mean - 2.25) < 2 * queue.half_width
    assert queue.n < (1.96 * queue.sd / (0.02 * queue.mean)) ** 2 / 3
    plain = results.plain_means()
    assert {"queue", "short.slack", "Desk.utilization"} <= plain.keys()
    assert not {"Desk.p95_wait", "Desk.balked", "Day.end_time"} & plain.keys()
    assert plain == pytest.approx(rows[list(plain)].mean().to_dict())
    assert queue.sd == pytest.approx(rows["queue"].std())
    assert results.estimate("short.slack").mean == pytest.approx(3 - queue.mean)

    without = run_study("model.csm", replications=queue.n)
    assert without.replications.equals(results.replications.drop_columns(results.manifest.controls))
    assert without.plain_means() == {}
    assert "adjusted" not in without.summary.column_names


def test_tails_that_are_too_heavy_switch_every_control_off(write_model, run_study):
    heavy = QUEUE.replace("exponential(mean=service)", "pareto(shape=3, scale=service / 2)")
    results = run_study(write_model(heavy), precision=0.1)
    assert results.manifest.controls
    assert results.plain_means() == {}


def test_differences_are_adjusted_within_a_study_and_between_two(write_model, run_study):
    options = {"precision": 0.5, "replications": 400}
    sweep = run_study(write_model(QUEUE), sweep={"Desk.service": [0.5, 0.75]}, **options)
    [row] = [each for each in sweep.comparisons.to_pylist() if each["metric"] == "queue"]
    assert row["adjusted"]
    assert row["mean"] == pytest.approx(
        sweep.estimate("queue", 1).mean - sweep.estimate("queue", 0).mean
    )
    assert row["plain_mean"] == pytest.approx(
        sweep.plain_means(1)["queue"] - sweep.plain_means(0)["queue"]
    )
    assert abs(row["mean"] - 1.75) < row["ci_high"] - row["ci_low"]

    apart = [run_study("model.csm", set={"Desk.service": x}, **options) for x in (0.5, 0.75)]
    found = {each.measure: each for each in differences(*(Side(each, None) for each in apart))}
    assert found["queue"].difference.high == pytest.approx(row["ci_high"])


def test_the_tables_do_not_depend_on_workers_or_on_a_resume(write_model, run_study, stored_tables):
    short = QUEUE.replace("warmup = 200", "").replace("700", "20")
    options = {"precision": 0.008, "budget": 100_000, "sweep": {"Desk.service": [0.5, 0.6]}}
    one, three = (run_study(write_model(short), workers=count, **options) for count in (1, 3))
    assert one.estimate("queue", 1).n > FITTED_ROWS
    assert "queue" in one.plain_means(1)
    expected = stored_tables(one.folder)
    assert stored_tables(three.folder) == expected
    for name in "summary", "comparisons":
        (three.folder / f"{name}.parquet").unlink()
    assert clismo_exp.open_results(three.folder).summary.equals(one.summary)
    # First from the stored rows, and then with all of them run again.
    for lost in [], [three.folder / "replications"]:
        list(map(shutil.rmtree, lost))
        clismo_exp.resume(three.folder, report=False, progress=False)
        assert stored_tables(three.folder) == expected


def test_every_way_out_says_what_was_adjusted(write_model, clismo_cli, tmp_path):
    said = clismo_cli("run", write_model(QUEUE), "--precision", 0.05, "--out", "out").output
    assert "plain mean" in said.splitlines()[2]
    assert "adjusted for the luck of the draws" in said
    assert "plain mean" in clismo_cli("show", "out", "--all").output
    rows = json.loads(clismo_cli("show", "out", "--json").stdout)["summary"]
    assert [(row["adjusted"], row["plain_mean"] > 0) for row in rows[:1]] == [(True, True)]
    clismo_cli("report", "out")
    page = (tmp_path / "out/report.html").read_text(encoding="utf-8")
    assert "adjusted for the luck of the draws" in page
    assert "plain mean" in page
    clismo_cli("export", "out", "out.xlsx")
    headings = [set(next(sheet.values)) for sheet in load_workbook(tmp_path / "out.xlsx")]
    assert any({"Adjusted for luck", "Plain mean"} <= each for each in headings)
