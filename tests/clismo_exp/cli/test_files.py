"""Studies whose files are workbooks, in other encodings, or oddly named."""

import json
import os
import subprocess
import sys
from pathlib import Path

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import clismo

MODEL = """\
# Coût du café
step P:
    servers = 1
    label = "thé"
    work = 5.0
    extra = column("../" + "data.xlsx", "durée")
    attend_client():
        return work + sum(extra)
simulation M:
    steps = [P]
    client_limit = 1
    arrive(DefaultClient):
        return 1
    minimize():
        return P.work + sum(P.extra)
"""


def save_workbook(name, *rows):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    book.save(name)


@pytest.fixture
def model(write_model):
    save_workbook("data.xlsx", ["Durée"], [1], [2.5])
    Path("models").mkdir()
    Path("models/m.csm").write_text(MODEL, encoding="cp1252")
    return "models/m.csm"


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16", "utf-8-sig"])
@pytest.mark.parametrize("newline", ["\r\n", "\r"])
@pytest.mark.parametrize("space", [" ", "\N{NO-BREAK SPACE}"])
def test_a_model_as_editors_save_it(model, encoding, newline, space):
    Path(model).write_text(MODEL.replace(" ", space), encoding=encoding, newline=newline)
    assert clismo.load(model).design()["P.label"] == "thé"


def test_a_folder_outlives_its_workbooks(model, clismo_cli, stored_tables):
    save_workbook("s.xlsx", ["Plans"], [], ["Scenario", "work", "Notes"], ["a", 4, "x"], ["b", 3])
    clismo_cli("run", model, "--scenarios", "s.xlsx", "--out", "out")
    tables = stored_tables(Path("out"))
    for name in "s.xlsx", "data.xlsx", model, "out/summary.parquet":
        os.remove(name)
    clismo_cli("resume", "out", "--report")
    assert stored_tables(Path("out")) == tables
    assert tables["designs.parquet"]["name"] == ["a", "b"]
    warning = "the scenarios' column 'Notes' is ignored"
    assert json.loads(Path("out/manifest.json").read_bytes())["warnings"] == [warning]
    assert "is ignored" in Path("out/report.html").read_text(encoding="utf-8")
    assert "objective = 6.5" in clismo_cli("trace", "out/best.csm").output
    assert "objective = 8.5" in clismo_cli("trace", "out/study.csm").output


def test_paths_that_are_not_utf8(model):
    def clismo_cli(*arguments):
        """In a process of its own, since the real output streams are part of what is tested."""
        subprocess.run([sys.executable, "-m", "clismo_exp.cli.main", *arguments], check=True)

    odd = Path(os.fsdecode(b"caf\xe9"))
    try:
        odd.mkdir()
    except OSError:
        pytest.skip("this file system takes only UTF-8 names")
    study, scenarios, out = odd / f"{odd}.csm", odd / f"{odd}.parquet", odd / odd
    Path(model).rename(study)
    with scenarios.open("wb") as file:
        pq.write_table(pa.table({"P.work": [4.0, 3.0]}), file)
    clismo_cli("run", study, "--scenarios", scenarios, "--out", out, "--log-clients", "--report")
    for command in "show", "status", "report", "resume", "trace":
        clismo_cli(command, out)
    for command in "check", "explain":
        clismo_cli(command, study)
    assert clismo.load(out / "best.csm").design()["P.work"] == 3
