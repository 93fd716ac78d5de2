from datetime import UTC, datetime, time, timedelta

import numpy as np
import openpyxl
import pytest

from clismo.data import logs
from clismo.data.columns import BULK_BYTES
from clismo.data.logs import read_log
from clismo.data.sheets import TableError

MOMENT = datetime(2027, 1, 25, 14, 30, tzinfo=UTC).timestamp() * 1e6


@pytest.fixture
def log_of(tmp_path):
    def log_of(*cells, separator=";"):
        rows = [f"r{number}{separator}{cell}" for number, cell in enumerate(cells)]
        (tmp_path / "d.csv").write_text("\n".join([f"id{separator}x", *rows]), encoding="utf-8")
        return read_log(tmp_path / "d.csv", ["x"])

    return log_of


@pytest.mark.parametrize(
    "text",
    [
        *("2027-01-25 14:30", "2027-01-25T14:30:00.000Z", "2027-01-25 14:30:00+01:00"),
        *("2027/1/25 14:30:00", "25/01/2027 14:30", "25.01.27 14:30:00,0", "1/25/2027 2:30 PM"),
        *("25-Jan-27 14:30", "Mon, January 25, 2027, 2:30:00\u202fp.m.", "2027-01-25 14:30 UTC"),
    ],
)
def test_ways_to_write_a_moment(log_of, text):
    times = log_of(text, "", "N/A").times("x")
    np.testing.assert_array_equal(times.clock, [MOMENT, np.nan, np.nan])
    assert times.has_dates


def test_the_order_of_day_and_month_is_never_guessed(log_of):
    def days(*cells, order=None):
        return (np.diff(log_of(*cells).times("x", order).clock) / 86_400e6).tolist()

    assert days("01/02/2027", "02/02/2027", "13/02/2027") == [1, 11]
    assert days("01/02/2027", "02/02/2027", "02/13/2027") == [31, 11]
    assert days("01/02/2027", "02/02/2027", order="mdy") == [31]
    assert days("01.02.2027", "02.02.2027") == [1]
    with pytest.raises(TableError, match=r"line 3: .*'01/02/2027' could begin with the day or"):
        days("02/02/2027 08:00", "01/02/2027 08:00")


@pytest.mark.parametrize("text", ["soon", "2027-02-30 08:00", "08:00", "2027-01-25 25:00", "x: y"])
def test_what_is_no_moment_names_its_line(log_of, text):
    with pytest.raises(TableError, match=f"line 3: in column 'x', '{text}' is not a date"):
        log_of("2027-01-25 14:30", text).times("x")


def test_lengths_and_clock_times(log_of):
    assert log_of("00:03:20", "26:00:00.5").lengths("x").tolist() == [200e6, 93_600.5e6]
    assert log_of("12:15 AM", "12:15 pm").times("x").clock.tolist() == [900e6, 44_100e6]
    with pytest.raises(TableError, match="'3:20' could be in hours or in minutes"):
        log_of("3:20").lengths("x")


def test_numbers(log_of):
    np.testing.assert_array_equal(log_of("2,5", "NA", "1.250").numbers("x"), [2.5, np.nan, 1250])
    with pytest.raises(TableError, match="line 3: in column 'x', '4 min' is not a number"):
        log_of("2", "4 min", "7").numbers("x")


def test_the_cells_of_a_workbook(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["at", "talk", "x"])
    book.active.append([datetime(2027, 1, 25, 14, 30), time(0, 3, 20), 1.125])
    book.active.append([datetime(2027, 1, 26), timedelta(hours=26), "2,5"])
    book.save(tmp_path / "d.xlsx")
    log = read_log(tmp_path / "d.xlsx", ["at", "talk", "x"])
    assert log.times("at").clock.tolist() == [MOMENT, MOMENT + 9.5 * 3600e6]
    assert log.lengths("talk").tolist() == [200e6, 93_600e6]
    assert log.numbers("x").tolist() == [1.125, 2.5]


@pytest.mark.parametrize("foot", ["", "Total;{total}", ";{total}", "Source: the switchboard;"])
def test_a_long_file_is_read_like_a_short_one(tmp_path, foot):
    size = BULK_BYTES // 10
    values = np.arange(size) % 9 + 0.5
    rows = [f"call {number};{value}" for number, value in enumerate(values)]
    lines = ["Calls", "id;x", *rows[:300], "", *rows[300:], foot.format(total=values.sum())]
    (tmp_path / "d.csv").write_text("\n".join(lines).replace(".", ","))
    log = read_log(tmp_path / "d.csv", ["x"])
    read = log.numbers("x")
    np.testing.assert_array_equal(read[~np.isnan(read)], values)
    assert log.rows[-1] == size + 3


@pytest.mark.parametrize("subtotal", [False, True])
def test_a_total_costs_a_long_file_no_careful_reading_but_a_subtotal_does(
    tmp_path, monkeypatch, subtotal
):
    half = ["a call,1.5,"] * (BULK_BYTES // 20)
    between = [f"Subtotal,{1.5 * len(half)},"] if subtotal else []
    lines = ["id,x,y", *half, *between, *half, f"Total,{3 * len(half)},", ""]
    (tmp_path / "d.csv").write_text("\r\n".join(lines), newline="")
    if not subtotal:
        monkeypatch.delattr(logs, "read_table")
    assert read_log(tmp_path / "d.csv", ["x"]).numbers("x").tolist() == [1.5] * 2 * len(half)
