from datetime import date, datetime, time, timedelta

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from clismo.calendars import Calendar
from clismo.data import tables
from clismo.data.columns import read_column
from clismo.data.sheets import TableError
from clismo.data.typed import read_typed

MINUTES = Calendar.of("minute", "2027-03-01 08:00")
STORED = {
    "Name": ["Lathe", "Mill"],
    "Crew (people)": [2, 3],
    "REWORK_SHARE": [0.1, 0.07],
    "In use": [True, False],
    "Mean time": [time(0, 3, 30), time(1, 0)],
    "Repair": [timedelta(hours=26), timedelta(seconds=90)],
    "Due": [datetime(2027, 3, 1, 7, 50), datetime(2027, 3, 2)],
    "Closed": [date(2027, 12, 25), date(2027, 12, 26)],
    "Buffer": [None, 4],
}
TEXT = """Our line

Name,Crew (people),REWORK_SHARE,In use,Mean time,Repair,Due,Closed,Buffer
Lathe,2,10%,TRUE,00:03:30,1 days 02:00:00,01/03/2027 07:50,2027-12-25,
Mill,3.0,7%,false,1:00:00,0 days 00:01:30,02/03/2027 00:00,2027-12-26,4
,,,,,,,,
Total,5,,,,,,,
"""
MEANT = {
    "name": ("str", ["Lathe", "Mill"]),
    "Crew (people)": ("int", [2, 3]),
    "rework_share": ("float", [0.1, 0.07]),
    "in_use": ("bool", [True, False]),
    "mean_time": ("float", [3.5, 60]),
    "repair": ("float", [1560, 1.5]),
    "due": ("float", [-10, 960]),
    "closed": ("str", ["2027-12-25", "2027-12-26"]),
    "buffer": ("int", [None, 4]),
}


@pytest.fixture(params=["csv", "xlsx", "parquet"])
def line(request, tmp_path):
    path = tmp_path / f"line.{request.param}"
    if request.param == "csv":
        path.write_text(TEXT)
    elif request.param == "parquet":
        table = pa.table(STORED)
        table = table.set_column(6, "Due", table["Due"].cast(pa.timestamp("ns")))
        pq.write_table(table.set_column(2, "REWORK_SHARE", table[2].cast(pa.float32())), path)
    else:
        book = openpyxl.Workbook()
        rows = [["Our line"], [], list(STORED), *zip(*STORED.values(), strict=True)]
        for row in [*rows, [None] * 11 + ["ask Ann"], ["Total", "=SUM(B4:B5)"]]:
            book.active.append(row)
        book.save(path)
    return path


def column_of(tmp_path, cells, calendar=MINUTES):
    path = tmp_path / "t.csv"
    path.write_text("id;x\n" + "".join(f"r{row};{cell}\n" for row, cell in enumerate(cells)))
    return read_typed(path, calendar=calendar).column(1)


def test_every_format_gives_the_same_table(line):
    table = read_typed(line, calendar=MINUTES)
    columns = {name: table.column(table.index_of(name)) for name in MEANT}
    assert {name: (each.kind, each.values) for name, each in columns.items()} == MEANT
    assert table.find("speed") is None
    for name in ("mean_time", "repair", "due"):
        assert read_column(line, name, calendar=MINUTES).tolist() == MEANT[name][1]


def test_an_empty_cell_is_an_error_only_when_it_is_read(line):
    place = {".csv": "line 4", ".xlsx": "sheet 'Sheet', row 4", ".parquet": "row 1"}[line.suffix]
    buffer = read_typed(line).column(8)
    assert buffer.value(1) == 4
    for read in (lambda: buffer.value(0), lambda: read_column(line, "buffer")):
        with pytest.raises(TableError, match=f"{line.name}, {place}: column 'Buffer' is empty"):
            read()


def test_times_need_a_calendar(line):
    length = read_typed(line).column(4)
    assert (length.kind, length.values[0]) == ("str", "00:03:30")
    assert "time_unit" in length.why_text
    with pytest.raises(TableError, match="time_unit"):
        read_column(line, "mean_time")
    with pytest.raises(TableError, match=r"start_at .* with a date"):
        read_typed(line, calendar=Calendar.of("minute", "Mon")).column(6)


@pytest.mark.parametrize(
    ("cells", "kind", "values"),
    [
        (["100%", "0%"], "float", [1.0, 0.0]),
        (["1,5", "NA", "#DIV/0!"], "float", [1.5, None, None]),
        (["9007199254740993", "-1"], "int", [9007199254740993, -1]),
        (["0", "00:00:30"], "float", [0.0, 0.5]),
        (["12:03:30 AM", "1:00 PM"], "float", [3.5, 780.0]),
        (["08:00", "09:30"], "str", ["08:00", "09:30"]),
        (["08:00-16:00", "", "#REF!"], "str", ["08:00-16:00", "", None]),
        (["2027-03-01T09:00:00+01:00"], "float", [60.0]),
        (["3/1/2027 9:00 AM", "3/2/2027 1:00 PM"], "float", [60.0, 1740.0]),
        (["Mar 1, 2027 8:05", "13.03.27 08:00"], "float", [5.0, 17_280.0]),
    ],
)
def test_the_type_of_a_column(tmp_path, cells, kind, values):
    column = column_of(tmp_path, cells)
    assert (column.kind, repr(column.values)) == (kind, repr(values))


def test_a_total_of_lengths_is_left_out(tmp_path):
    (tmp_path / "t.csv").write_text("task,time\nweld,00:03:30\npaint,00:58:00\nTotal,01:01:30\n")
    assert read_typed(tmp_path / "t.csv", calendar=MINUTES).column(1).values == [3.5, 58]


def test_a_slip_among_numbers_is_named(tmp_path):
    assert "line 4: column 'x' holds '7 min'" in column_of(tmp_path, [5, "", "7 min"]).why_text
    assert "hours or in minutes" in column_of(tmp_path, ["1:00:00", "3:20"]).why_text
    assert column_of(tmp_path, ["a", "b"]).why_text is None


@pytest.mark.parametrize(
    ("cells", "cause"),
    [
        (["04/05/2027 08:00"], "line 2: .* the day or the month"),
        (["2027-03-01 08:00", "2027-02-30 08:00"], "line 3: .* not a date"),
    ],
)
def test_doubtful_dates_are_refused(tmp_path, cells, cause):
    with pytest.raises(TableError, match=cause):
        column_of(tmp_path, cells)


def test_too_many_cells_are_refused_before_any_is_read(tmp_path, monkeypatch):
    monkeypatch.setattr(tables, "MAX_CELLS", 10)
    (tmp_path / "t.csv").write_text("a,b\n1,2\n1,2,3\n" + "1,2\n" * 5)
    with pytest.raises(TableError, match="more than 10 cells"):
        read_typed(tmp_path / "t.csv")
