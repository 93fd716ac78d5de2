import math

from hypothesis import given, settings
from hypothesis import strategies as st

from clismo_exp.present.report.axes import numeric


def test_ticks_are_round_and_counts_get_whole_ones():
    assert [words for _, words in numeric([0, 0.93]).ticks] == ["0", "0.2", "0.4", "0.6", "0.8"]
    assert [words for _, words in numeric([3, 5]).ticks] == ["3", "4", "5"]
    assert [words for _, words in numeric([0, 25_000]).ticks][:3] == ["0", "5k", "10k"]


@settings(derandomize=True, deadline=None, database=None)
@given(st.lists(st.floats(), max_size=4))
def test_any_values_fit_on_an_axis(values):
    axis = numeric(values)
    assert math.isfinite(axis.high - axis.low)
    assert axis.low < axis.high
    assert 1 <= len(axis.ticks) <= 7
    assert all(axis.low <= value <= axis.high for value in values if abs(value) < 1e300)
