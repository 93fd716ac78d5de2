import numpy as np
import pytest

import clismo_exp
from clismo_exp import InputError

MONDAY = np.datetime64("2027-01-04T00:00:00")
WEEK = np.zeros((7, 24))
WEEK[:5, 8:17] = [20, 40, 60, 50, 30, 30, 40, 20, 10]
WEEK[0] *= 2


def log(days, factor_sd=0.0):
    rng = np.random.default_rng(1)
    factors = rng.gamma(factor_sd**-2, factor_sd**2, days) if factor_sd else np.ones(days)
    counts = rng.poisson(WEEK[np.arange(days) % 7] * factors[:, None]).ravel()
    hours = np.arange(len(counts)).repeat(counts)
    return np.sort(MONDAY + hours * 3600 + rng.integers(3600, size=len(hours)))


def fit(times, **keywords):
    return clismo_exp.fit({"at": times}, arrivals="at", **{"period": "1h", **keywords})


def test_poisson_days_give_their_means_and_no_factor():
    found = fit(log(350))
    assert found.counts == pytest.approx(WEEK.ravel(), rel=0.15)
    assert found.starts[33] == "Tue 09:00"
    assert found.variation.dispersion == pytest.approx(1, abs=0.27)  # 3 standard errors
    assert (found.daily_factor, found.warnings) == (None, {})


def test_a_daily_factor_is_recovered():
    found = fit(log(700, factor_sd=0.2))
    assert found.variation.factor_sd == pytest.approx(0.2, rel=0.08)
    assert "Days vary more than Poisson allows" in str(found)


@pytest.mark.parametrize(("unit", "day"), [("minute", 1440), ("hours", 24)])
def test_the_printed_lines_give_the_mean_and_the_variance_of_a_monday(unit, day, tmp_path):
    found = fit(log(350, factor_sd=0.2), unit=unit, out=tmp_path / 'a "b"')
    model = f"""
step P:
    servers = 1
    attend_client():
        return 0
simulation M:
    steps = [P]
    time_limit = {day}
""" + "\n".join(found.to_dict()["lines"])
    quiet = {"report": False, "progress": False, "workers": 1}
    results = clismo_exp.run(model, replications=1000, out=tmp_path / "run", **quiet)
    arrived, mean = results.estimate("M.arrived"), found.counts[:24].sum()
    assert arrived.mean == pytest.approx(mean, rel=0.02)
    assert arrived.sd**2 == pytest.approx(mean + (found.variation.factor_sd * mean) ** 2, rel=0.15)


def test_a_holiday_and_the_cut_ends_of_a_log_do_not_lower_the_means():
    times = MONDAY + np.arange(0, 28 * 86_400, 120)
    kept = times[400:-300]
    found = fit(kept[kept.astype("M8[D]") != np.datetime64("2027-01-13")])
    assert (found.counts == 30).all()
    assert set(found.warnings) == {"closed", "partial"}


def test_a_cycle_of_a_day_leaves_the_weekends_out():
    found = fit(log(350), cycle="day")
    assert found.counts == pytest.approx(WEEK[:5].mean(axis=0), rel=0.05)


def test_a_short_log_says_what_it_cannot_tell():
    found = fit(log(3))
    assert found.variation is None
    assert "covers no Thu, Fri, Sat, Sun" in found.warnings["unseen"]


def test_a_rare_group_is_averaged_over_all_the_days():
    times = MONDAY + np.arange(0, 14 * 86_400, 3600)
    table = {"at": times, "kind": ["rare", *["usual"] * (len(times) - 1)]}
    groups = clismo_exp.fit(table, arrivals="at", by="kind", period="1d", cycle="day").groups
    assert groups["rare"].counts == pytest.approx([1 / 14])
    assert groups["usual"].counts == pytest.approx([24 - 1 / 14])


def test_clock_times_and_numbers():
    assert fit(["08:10", "08:50", "9:00"]).counts[8:10].tolist() == [2, 1]
    assert fit([8.2, 8.9, 33], unit="hour").counts[[8, 33]].tolist() == [2, 1]
    table = {"at": ["16:00", "08:00"], "on": ["4 Jan 2027", "5 Jan 2027"]}
    found = clismo_exp.fit(table, arrivals="at", date="on", period="1h")
    assert np.flatnonzero(found.counts).tolist() == [16, 32]


@pytest.mark.parametrize(
    ("times", "keywords", "message"),
    [
        (["16:00", "08:00"], {}, "row 2: column 'at' goes back in time"),
        (["08:00"], {"cycle": "week"}, "needs dates"),
        (["08:00"], {"period": "7m"}, "divides a day"),
        ([1.5], {}, "give their --unit"),
        ([1.8e9], {"unit": "second"}, "must count from a Monday"),
        (["1927-01-04 08:00", "2027-01-04 08:00"], {}, "from 1927-01-04 to 2027-01-04"),
    ],
)
def test_refusals(times, keywords, message):
    with pytest.raises(InputError, match=message):
        fit(times, **keywords)
