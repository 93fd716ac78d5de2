"""Sheets of a workbook, and tables in memory, as a study's data and scenarios."""

import openpyxl
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import clismo
import clismo_exp

MODEL = """
step P:
    servers = 1
    work = 1.0
    attend_client():
        return work
simulation M:
    steps = [P]
    time_limit = 100
    arrive(DefaultClient):
        return 10
"""
QUIET = {"report": False, "progress": False, "workers": 1}


@pytest.fixture
def book(tmp_path):
    book = openpyxl.Workbook()
    for name, rows in {"May": [["work"], [2], [3]], "June": [["June"], ["work"], [5], [7]]}.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(tmp_path / "plans.xlsx")
    return tmp_path / "plans.xlsx"


def test_a_model_reads_the_same_column_of_two_sheets(book):
    text = f"""{MODEL}    may = column("plans.xlsx", "work")
    june = column("plans.xlsx", "work", sheet="June")
    metric(growth):
        return sum(june) - sum(may)
"""
    assert clismo.loads(text, folder=book.parent).run()["growth"] == 7
    with pytest.raises(clismo.ModelError, match="no sheet 'July'; its sheets are"):
        clismo.loads(text.replace('"June"', '"July"'), folder=book.parent)


def test_the_sheet_of_the_scenarios_is_kept_with_the_results(book, tmp_path):
    clismo_exp.run(MODEL, scenarios=book, sheet="June", out=tmp_path / "out", **QUIET)
    results = clismo_exp.resume(tmp_path / "out", **QUIET)
    assert [results.estimate("M.mean_time", design).mean for design in (0, 1)] == [5, 7]
    with pytest.raises(clismo_exp.InputError, match="--sheet names a sheet of the --scenarios"):
        clismo_exp.run(MODEL, sheet="June")


@pytest.mark.parametrize(
    "make", [dict, pa.table, pl.DataFrame, lambda data: pd.DataFrame(data, index=[7, 3])]
)
def test_scenarios_from_a_table_in_memory(make, tmp_path):
    table = make({"name": ["slow", "usual"], "P.work": [4.5, None]})
    clismo_exp.run(MODEL, scenarios=table, out=tmp_path / "out", **QUIET)
    results = clismo_exp.resume(tmp_path / "out", **QUIET)
    assert [results.estimate("M.mean_time", design).mean for design in (0, 1)] == [4.5, 1]
    assert not results.manifest.warnings


def test_what_is_no_table_is_refused():
    with pytest.raises(clismo_exp.InputError, match="this int cannot be read"):
        clismo_exp.run(MODEL, scenarios=3)
