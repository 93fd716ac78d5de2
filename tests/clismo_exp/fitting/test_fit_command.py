"""The options of `fit`, and what it prints and writes."""

import json
import re

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from click.testing import CliRunner

import clismo_exp
from clismo_exp.cli.main import main

SMALL = {
    "queue": ["Sales", "sales", "Support", "Billing", None],
    "talk": [1.0, 2.0, 3.0, None, 5.0],
    "start": ["2027-01-04 23:58", *["2027-01-05 08:00", "2027-01-05 17:00"] * 2],
}


@pytest.fixture
def calls():
    rng = np.random.default_rng(1)
    start = pd.Timestamp("2027-01-04") + pd.to_timedelta(np.arange(1500) * 900, unit="s")
    is_sale = rng.random(1500) < 0.5
    talk = np.where(is_sale, rng.exponential(120, 1500), rng.uniform(60, 600, 1500)).round()
    talk = pd.to_timedelta(talk, unit="s")
    queue = pd.Categorical(np.where(is_sale, "<b>sales", "support"))
    return pd.DataFrame({"Queue": queue, "Start": start, "End": start + talk, "Talk": talk})


@pytest.fixture
def command(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return lambda line: CliRunner().invoke(main, ["fit", *line.split()])


def test_durations_between_timestamps_in_a_workbook(calls, command, tmp_path):
    calls.to_excel("calls.xlsx", sheet_name="Jan", startrow=2, index=False)
    done = command("calls.xlsx --sheet jan --from start --to end --by queue --json")
    answer = json.loads(done.stdout)
    sales, support = answer["groups"]["<b>sales"], answer["groups"]["support"]
    assert (sales["family"], support["family"]) == ("exponential", "uniform")
    assert sales["parameters"] == pytest.approx({"mean": 2}, rel=0.1)
    page = (tmp_path / answer["page"]).read_text()
    assert page.count("<b>Histogram") == 2 and page.count("<b>Quantiles") == 6
    assert sales["expression"] in page and "<b>sales" not in page


def test_the_text_has_the_line_and_no_folder_is_overwritten(calls, command):
    calls.to_parquet("calls.parquet")
    line = "calls.parquet --column talk --where queue=support --unit second --out fits"
    assert re.search(r"(?m)^return uniform\(low=(59|60).*, high=(59\d|600)", command(line).stdout)
    again = command(line)
    assert again.exit_code == 2 and "fits" in again.stderr


def test_arrivals_write_a_table(calls, command):
    calls.to_csv("calls.csv", index=False)
    answer = json.loads(
        command("calls.csv --arrivals start --period 30m --cycle week --json").stdout
    )
    table = pd.read_csv(answer["table"])
    assert table["count"].tolist() == answer["counts"] == [2] * 336
    assert table["rate"].tolist() == pytest.approx([2 / 30] * 336, rel=1e-5)


@pytest.mark.parametrize("make", [lambda frame: frame, pa.table, pl.from_pandas])
def test_tables_in_memory(calls, make, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    found = clismo_exp.fit(make(calls), "talk", where="queue!=support")
    between = clismo_exp.fit(make(calls), start="start", end="end", where="queue!=support")
    assert found.family == "exponential" and found.expression == between.expression
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("where", "values"),
    [
        ("queue=SALES", [1, 2]),
        ("queue == 'Support'|sales", [1, 2, 3]),
        (["queue!=sales", "queue!="], [3]),
        ("talk>=2", [2, 3, 5]),
        ("talk=2", [2]),
        ("start<=2027-01-04", [1]),
        ("start>12:00", [1, 3, 5]),
    ],
)
def test_conditions(where, values):
    assert clismo_exp.fit(SMALL, "talk", where=where).sample.values.tolist() == values


def test_groups_and_empty_cells():
    found = clismo_exp.fit(SMALL, "talk", by="queue")
    assert list(found.groups) == ["(empty)", "Sales", "Support"]
    assert "Left out: 1 row without a value" in str(found)


def test_durations_across_midnight_and_across_a_change_of_the_clocks():
    for start, end in ("23:58", "00:03"), ("2027-03-28T01:58+01:00", "2027-03-28T03:03+02:00"):
        assert clismo_exp.fit({"a": [start], "b": [end]}, start="a", end="b").expression == "5"
    with pytest.raises(clismo_exp.InputError, match="row 1: 'b' is before 'a'"):
        clismo_exp.fit({"a": ["10:05"], "b": ["10:04"]}, start="a", end="b")


@pytest.mark.parametrize(
    ("table", "keywords"),
    [
        ({"a": ["10:05", "10:05"], "b": ["10:04", "10:07"]}, {"start": "a", "end": "b"}),
        ({"a": [5, 5], "b": [4, 7]}, {"start": "a", "end": "b"}),
        ({"a": ["-00:01:00", "00:02:00"]}, {"column": "a"}),
        ({"a": pd.to_timedelta([-1, 2], unit="min")}, {"column": "a"}),
    ],
)
def test_the_error_about_a_negative_duration_gives_a_way_out(table, keywords):
    with pytest.raises(clismo_exp.InputError, match="row 1") as caught:
        clismo_exp.fit(table, **keywords)
    where = str(caught.value).partition("--where ")[2].strip("'")
    assert clismo_exp.fit(table, where=where, **keywords).expression == "2"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("", "give one of --column"),
        ("--from start", "--from and --to go together"),
        ("--column talk --period 1h", "go with --arrivals"),
        ("--column wait", "has no column 'wait'"),
        ("--column queue", "line 2: in column 'queue', 'Sales' is neither a number"),
        ("--column late", "line 3: 'late' is negative"),
        ("--column talk --unit hour", "drop --unit"),
        ("--column talk --where queue=sale", "no row has 'sale' in column 'queue'; it has 'Sales'"),
        ("--column talk --where talk>9", "no row where talk>9"),
        ("--column talk --censored queue", "line 2: column 'queue' holds 'Sales', not yes or no"),
        ("--column talk --censored talk>0", "every value is censored"),
    ],
)
def test_refusals(command, tmp_path, options, message):
    pd.DataFrame({**SMALL, "late": [1, -2, 3, 4, 5]}).to_csv("small.csv", index=False)
    done = command(f"small.csv {options}")
    assert done.exit_code == 2 and message in done.stderr
    assert not (tmp_path / "results").exists()
