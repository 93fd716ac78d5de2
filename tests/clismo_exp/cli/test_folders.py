"""`resume`, `status` and `show`, on folders whose drivers met with trouble."""

import errno
import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

import clismo_exp
from clismo.native import Runner
from clismo_exp.store import parts

SWEEP = "--sweep", "Desk.servers=3..12", "--replications", "20", "--workers", "1"

# It saves at every tick, and its worker stops for good at the sixth design.
STALLING_DRIVER = """
import time
from clismo.native import Runner
from clismo_exp.running import execution
from clismo_exp.cli.main import main

def pool(self, design, *arguments, pool=Runner.pool, **keywords):
    time.sleep(0.02)
    while design["Desk.servers"] == 8 and not keywords["interrupted"]():
        time.sleep(0.01)
    return pool(self, design, *arguments, **keywords)

Runner.pool, execution.SAVE_SECONDS = pool, 0
main()
"""


def stored_rows(folder):
    return Path(folder, "manifest.json").exists() and clismo_exp.open_results(folder).manifest.done


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_a_stopped_study_resumes_to_the_same_tables(shop, clismo_cli, stored_tables, number):
    clismo_cli("run", shop, *SWEEP, "--out", "calm")
    driver = subprocess.Popen(
        [sys.executable, "-c", STALLING_DRIVER, "run", shop, *SWEEP, "--out", "out"],
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    try:
        while stored_rows("out") < 20 and driver.poll() is None:
            time.sleep(0.05)
        assert "[running]" in clismo_cli("status", "out").stdout
        assert "partial" in clismo_cli("show", "out").stdout
        assert "another process" in clismo_cli("resume", "out", status=2).stderr
    finally:
        driver.send_signal(number)
        said = driver.communicate()[1]
    if number != signal.SIGKILL:
        assert driver.returncode == 130
        assert "clismo-exp resume out" in said
    state = json.loads(clismo_cli("status", "out", "--json").stdout)["status"]
    assert state == ("stopped" if number == signal.SIGKILL else "interrupted")
    clismo_cli("resume", "out", "--workers", 2)
    assert stored_tables(Path("out")) == stored_tables(Path("calm"))
    assert [path.name for path in Path("out").rglob(".*") if path.name != ".lock"] == []


def test_a_full_disk_loses_nothing_that_was_stored(shop, clismo_cli, stored_tables, monkeypatch):
    def full(*_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    clismo_cli("run", shop, *SWEEP, "--out", "calm")
    with monkeypatch.context() as patch:
        patch.setattr(parts, "write_table", full)
        said = clismo_cli("run", shop, *SWEEP, "--out", "out", status=1).stderr
    assert "No space left" in said
    assert "clismo-exp resume out" in said
    clismo_cli("resume", "out")
    assert stored_tables(Path("out")) == stored_tables(Path("calm"))


def test_an_interruption_does_not_hide_that_rows_were_not_stored(shop, clismo_cli, monkeypatch):
    def full(*_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    def interrupt(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr(parts, "write_table", full)
    monkeypatch.setattr("clismo_exp.running.execution.write_summaries", interrupt)
    assert "No space left" in clismo_cli("run", shop, "--out", "out", status=1).stderr


def test_a_folder_carries_its_inputs_and_refuses_changed_ones(shop, write_model, clismo_cli):
    write_model("rate\n1\n3\n", "rates.csv")
    write_model("Desk.servers\n3\n4\n", "plans.csv")
    demand = 'Shop.demand=mean(column("rates.csv", "rate"))'
    clismo_cli("run", shop, "--set", demand, "--scenarios", "plans.csv", "--out", "out")
    for name in shop, "rates.csv", "plans.csv":
        Path(name).unlink()
    Path("out").rename("moved")
    clismo_cli("resume", "moved")
    for name in "study.csm", "rates.csv", "scenarios.csv":
        path = Path("moved", name)
        before = path.read_text()
        path.write_text(before + "\n")
        assert f"{path} has changed" in clismo_cli("resume", "moved", status=2).stderr
        path.write_text(before)


def edit_manifest(folder, **fields):
    path = Path(folder, "manifest.json")
    path.write_text(json.dumps(json.loads(path.read_text()) | fields))


def test_another_engine_may_resume_only_with_the_same_numbers(shop, clismo_cli, monkeypatch):
    clismo_cli("run", shop, *SWEEP, "--out", "out")
    edit_manifest("out", engine="older")
    clismo_cli("resume", "out")
    edit_manifest("out", engine="older")
    run = Runner.run
    monkeypatch.setattr(Runner, "run", lambda *given, **named: run(*given, **named) * (1 + 1e-15))
    said = clismo_cli("resume", "out", status=2).stderr
    assert "numbers have changed. Replication 0 of design 0 had objective" in said


@pytest.mark.parametrize("study", [("--precision", 0.5), ("--mode", "optimize", "--guarantee", 50)])
def test_another_engine_must_also_have_the_same_control_variates(
    shop, clismo_cli, monkeypatch, study
):
    def with_another_last_column(*given, **named):
        rows = run(*given, **named)
        rows[:, -1] += 1
        return rows

    clismo_cli("run", shop, *study, "--budget", 200, "--out", "out", "--no-report")
    edit_manifest("out", engine="older")
    clismo_cli("resume", "out", "--no-report")
    edit_manifest("out", engine="older")
    run = Runner.run
    monkeypatch.setattr(Runner, "run", with_another_last_column)
    assert " had control." in clismo_cli("resume", "out", status=2).stderr
    # Parts with other columns would be taken for damaged, and removed.
    parts = sorted(Path("out").rglob("part-*.parquet"))
    monkeypatch.setattr("clismo_exp.store.layout.sources_of_chance", lambda program: [])
    assert "other control variates" in clismo_cli("resume", "out", status=2).stderr
    assert sorted(Path("out").rglob("part-*.parquet")) == parts


def test_a_search_that_goes_another_way_is_refused_and_changes_nothing(shop, clismo_cli):
    def contents():
        return {path: path.read_bytes() for path in Path("out").rglob("*.parquet")}

    clismo_cli("run", shop, "--mode", "optimize", "--budget", 300, "--out", "out")
    before = contents()
    clismo_cli("resume", "out")
    assert contents() == before
    edit_manifest("out", seed=1)
    assert "other designs" in clismo_cli("resume", "out", status=2).stderr
    assert contents() == before
    assert clismo_exp.open_results("out").status == "done"


@pytest.mark.parametrize("name", ["resume", "status", "show", "trace"])
def test_a_folder_that_cannot_be_read_is_refused(shop, clismo_cli, name):
    assert "not a result folder" in clismo_cli(name, ".", status=2).stderr
    clismo_cli("run", shop, "--out", "out")
    edit_manifest("out", format=99)
    assert "format 99" in clismo_cli(name, "out", status=2).stderr
    Path("out/manifest.json").write_text("[")
    assert "damaged" in clismo_cli(name, "out", status=2).stderr
