import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from clismo.data.columns import BULK_BYTES, read_column
from clismo.data.sheets import TableError
from clismo.data.totals import summary_rows

DAYS = "day,hour,calls\nMon,8,10\nMon,9,25\nTue,8,7\n"
NAMED = "day,calls\nMon,10\nTue,25\nWed,7\n"


@pytest.fixture
def calls(tmp_path):
    def read(text):
        (tmp_path / "d.csv").write_text(text, encoding="utf-8")
        return read_column(tmp_path / "d.csv", "calls").tolist()

    return read


@pytest.mark.parametrize(
    "text",
    [
        DAYS + "Total,,42",
        DAYS + ",Total,42",
        DAYS + "TOTAL:,25,42",
        DAYS + "Total,,40",  # typed before a figure was changed
        DAYS + ",,42",
        DAYS + "\nGrand Total,,42\nAverage,,14\nMax,,25\n\nSource: the switchboard",
        DAYS + "Min,,7\nMax,,25\nTotal,,42",
        DAYS + "Yhteensä,,42",
        NAMED + "Total calls,42",
        NAMED + "Summe,42",
        NAMED + "All days,42",
        NAMED + "Average,14",
        NAMED + "合计,42",
        "calls,day\n10,Mon\n25,Tue\n7,Wed\n42,Total",
        "hour,calls\n8,10\n9,25\n10,7\nWhole day,42",
        "day,calls\nTotal,42\nMon,10\nTue,25\nWed,7",
        "day,calls\nMon,10\nMon,25\nMon Total,35\nTue,7\nTue Total,7\nGrand Total,42",
        "year,calls\n2026,10\n2026,25\n2026 Total,35\n2027,7\n2027 Total,7",
        "calls\n10\n25\n7\nTotal",
        "day,calls\n,(pcs)\nMon,10\nTue,25\nWed,7",
    ],
)
def test_summaries_are_no_data(calls, text):
    assert calls(text) == [10, 25, 7]


def test_a_total_may_be_rounded(calls):
    assert calls("day;calls\na;1,3\nb;1,3\nc;1,3\nGesamt;4,0") == [1.3] * 3


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("kind,calls\nPartial,4\nTotal,9\nPartial,5\nTotal,8", [4, 9, 5, 8]),
        ("kind,calls\nHip,4\nWrist,5\nTotal knee,9\nHand,2", [4, 5, 9, 2]),
        ("kind,calls\nHip,4\nWrist,5\nTotal knee,12", [4, 5, 12]),
        ("demand,calls\nLow,2\nAverage,3\nHigh,4", [2, 3, 4]),
        ("demand,calls\nMin,2\nMean,3\nMax,4", [2, 3, 4]),
        ("who,calls\nAnn,2\nBo,3\nMax,3", [2, 3, 3]),
        ("calls\n10\n20\n30\n60", [10, 20, 30, 60]),
        ("calls\n0\n0\n0\n0", [0, 0, 0, 0]),
        (NAMED + "Thu,42", [10, 25, 7, 42]),
        ("row,calls\n1,10\n2,25\n3,7\n4,42", [10, 25, 7, 42]),
        ("other,calls\n1,10\n2,25\n,7", [10, 25, 7]),
    ],
)
def test_data_that_resembles_a_summary_is_kept(calls, text, values):
    assert calls(text) == values


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("calls\n10\n25\n7\n42", "line 5: the last row's 42 is the sum"),
        ("other,calls\n5,1\n6,2\n,3", "line 4: the last row's 3 is the sum"),
        (NAMED + "Total,40", "line 5: .* 'Total', but is not the sum"),
        ("demand,calls\nLow,2\nHigh,4\nAverage,3", "line 4: .* may be data as well"),
        (NAMED + "\nday,calls\nMon,3", "line 6: the header comes again"),
    ],
)
def test_doubtful_rows_are_named(calls, text, cause):
    with pytest.raises(TableError, match=cause):
        calls(text)


@pytest.mark.parametrize("label", ["Total", ""])
def test_the_total_of_a_large_file(calls, label):
    count = BULK_BYTES // 100
    assert calls("day,calls\n" + f"{'x' * 100},2\n" * count + f"{label},{2 * count}") == [2] * count


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.lists(st.lists(st.integers(1, 99), min_size=1, max_size=4), min_size=1, max_size=4))
def test_any_subtotals_are_found(groups):
    rows, totals = [], set()
    for group in groups:
        rows += [["item", value] for value in group]
        totals.add(len(rows))
        rows.append(["Subtotal", sum(group)])
    totals.add(len(rows))
    rows.append(["Total", sum(map(sum, groups))])
    assert summary_rows(list(enumerate(rows))) == totals
