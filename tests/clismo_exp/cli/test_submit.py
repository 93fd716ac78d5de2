from pathlib import Path

import pytest


@pytest.mark.xdist_group("ray")
def test_ray_gives_the_tables_of_threads(shop, clismo_cli, stored_tables):
    options = "--mode", "optimize", "--budget", 400
    clismo_cli("run", shop, *options, "--workers", 1, "--out", "threads")
    clismo_cli("submit", shop, *options, "--workers", 2, "--out", "ray")
    assert stored_tables(Path("ray")) == stored_tables(Path("threads"))


def test_job_options_need_the_jobs_api(shop, clismo_cli):
    assert "http://" in clismo_cli("submit", shop, "--detach", status=2).stderr
    assert "http://" in clismo_cli("cancel", "clismo-1", status=2).stderr
    assert (
        "not a cluster address" in clismo_cli("submit", shop, "--address", "x y", status=2).stderr
    )
