"""Commands whose output nobody reads, as after `| head`."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

import clismo_exp


def status_unread(*arguments, command="main"):
    reading, writing = os.pipe()
    os.close(reading)
    script = f"from clismo_exp.cli.{command} import main; main()"
    with open(writing, "wb") as pipe:
        words = [sys.executable, "-c", script, *arguments]
        return subprocess.run(words, stdout=pipe, stderr=pipe, timeout=120).returncode


@pytest.mark.parametrize("options", [[], ["--json"]])
def test_a_study_finishes_and_writes_its_report(options, shop):
    assert status_unread("run", shop, "--out", "out", *options) == 0
    assert clismo_exp.open_results("out").status == "done"
    assert Path("out/report.html").exists()


def test_a_refusal_keeps_its_status(write_model):
    assert status_unread("check", write_model("step"), "--json") == 2


def test_a_trace_that_would_take_hours_stops(shop):
    assert status_unread("trace", shop, "--set", "Shop.time_limit=1e9") == 0


def test_a_search_still_writes_its_model(loop, write_model):
    model = write_model(Path(loop).read_text() + '    mode = "optimize"\n    budget = 100\n')
    assert status_unread(model, command="classic") == 0
    assert "queue_limit = 2" in Path("opt_model.csm").read_text()
