import gc
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory

import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pytest

import clismo
import clismo_exp
from clismo_cluster.on_ray.access import private_environment
from clismo_exp.present.notebook import table_html
from clismo_exp.results.reader import TABLES

QUIET = {"report": False, "progress": False}


def test_a_path_a_text_and_a_loaded_model_are_the_same_study(shop):
    by_path = clismo_exp.run(Path(shop), set={"Desk.servers": 4, "Shop.demand": 3}, **QUIET)
    text = Path(shop).read_text()
    by_text = clismo_exp.run(text, set={"Desk.servers": np.int64(4), "Shop.demand": "1+2"}, **QUIET)
    loaded = clismo.load(shop, settings={"Desk.servers": "4"})
    by_model = clismo_exp.run(loaded, set={"Shop.demand": 3.0}, **QUIET)
    assert by_path.replications == by_text.replications == by_model.replications
    assert len({by_path.folder, by_text.folder, by_model.folder}) == 3


def test_rows_are_the_models_own_replications(shop):
    results = clismo_exp.sweep(shop, {"Desk.servers": np.arange(3, 5)}, seed=7, **QUIET)
    row = results.replications.to_pylist()[30 + 11]
    direct = clismo.load(shop).run({"Desk.servers": 4}, seed=7, replication=11)
    assert (row["design"], row["replication"], row["Desk.servers"]) == (1, 11, 4)
    nulled = {name: None if np.isnan(value) else value for name, value in direct.items()}
    assert {name: row[name] for name in direct} == nulled


def test_it_works_off_the_main_thread(shop):
    with ThreadPoolExecutor() as pool:
        results = pool.submit(clismo_exp.optimize, shop, budget=200, **QUIET).result()
    assert set(results.best) == {"Desk.servers", "Desk.speed"}
    assert results.estimate("objective").n == 100


def test_mistakes_are_named(shop):
    with pytest.raises(TypeError, match="replication"):
        clismo_exp.run(shop, replication=3)
    with pytest.raises(clismo_exp.InputError, match="whole number"):
        clismo_exp.run(shop, replications=2.5)
    with pytest.raises(clismo_exp.InputError, match="several values"):
        clismo_exp.sweep(shop, {"Desk.servers": 3})
    with pytest.raises(clismo_exp.InputError, match="not a result folder"):
        clismo_exp.open_results(".")
    assert not Path("results").exists()


def test_tables_read_alike_in_other_tools(shop, run_study):
    results = run_study(
        shop, mode="optimize", budget=200, log_clients=True, set={"Shop.report_period": 5}
    )
    for name in set(TABLES) - {"sensitivity"}:
        table, parts = results.table(name), results.folder / name
        path = parts if parts.is_dir() else parts.with_suffix(".parquet")
        pattern = str(path / "*.parquet" if parts.is_dir() else path)
        assert table.num_rows
        assert pd.read_parquet(path).shape == pl.read_parquet(path).shape == table.shape
        assert duckdb.read_parquet(pattern).shape == table.shape


def test_a_users_text_stays_text(shop, run_study, write_model):
    name = "<script>[bold]\x1b"
    write_model(f"name,Desk.servers\n{name},3\n", "plans.csv")
    results = run_study(shop, scenarios="plans.csv")
    for page in results._repr_html_(), table_html(results.designs):
        assert "&lt;script&gt;" in page
        assert "<script>" not in page
    assert "<script>[bold]?" in str(results)


def test_a_long_table_shows_its_ends(shop, run_study):
    page = table_html(run_study(shop, replications=500).replications)
    assert page.count("<tr>") == 22
    assert "<td>499</td>" in page


def test_a_small_study_imports_nothing_heavy(shop):
    script = f"""
import sys, clismo_exp
print(clismo_exp.sweep({shop!r}, {{"Desk.servers": "3,4"}}, report=False))
assert not {{"pandas", "scipy", "ray", "numba", "pyarrow.dataset"}} & set(sys.modules)
"""
    clismo.load(shop).compile()
    subprocess.run([sys.executable, "-c", script], check=True)


BESIDE_RAY = """
import pathlib, sys, ray, clismo_exp
from clismo_cluster.on_ray.connection import start_private

start_private(1, pathlib.Path(sys.argv[1]))
kept = ray.put("the user's own")
on_ray, here = (study("shop.csm", report=False) for study in (clismo_exp.submit, clismo_exp.run))
assert on_ray.manifest.executor == "ray" and on_ray.summary == here.summary
print(ray.get(ray.remote(lambda text: text).remote(kept)))
ray.shutdown()
"""


@pytest.mark.xdist_group("ray")
def test_the_users_own_ray_session_lives_on(shop):
    with TemporaryDirectory(dir="/tmp") as folder:  # Ray's socket paths must be short
        command = [sys.executable, "-c", BESIDE_RAY, folder]
        assert b"the user's own" in subprocess.check_output(command, env=private_environment())


def test_a_study_leaves_the_garbage_collector_as_it_found_it(shop):
    before = gc.get_threshold()
    gc.set_threshold(900, 11, 12)
    try:
        clismo_exp.run(shop, replications=2, report=False)
        with pytest.raises(clismo_exp.InputError):
            clismo_exp.run(shop, replications=0)
        assert gc.get_threshold() == (900, 11, 12)
    finally:
        gc.set_threshold(*before)
