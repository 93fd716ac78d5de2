"""A private Ray on this machine."""

import os
import re
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import psutil
import pytest

from clismo_cluster import (
    ClusterError,
    ConfigError,
    Driver,
    Leaf,
    RayExecutor,
    Target,
    WorkerCrash,
    interrupted,
    or_parallel,
    wait,
    worker_state,
)
from clismo_cluster.on_ray import link
from clismo_cluster.on_ray.access import private_environment

pytestmark = pytest.mark.xdist_group("ray")


@pytest.fixture(scope="module")
def executor():
    with RayExecutor(Target(workers=2)) as executor:
        yield executor


def test_workers_share_the_setup_s_arrays(executor):
    column = np.arange(1e6)

    def look(index):
        return float(worker_state()[index]), worker_state().flags.writeable

    seen = []
    Driver(executor, lambda: column).run(wait((Leaf(look, i) for i in range(50)), each=seen.append))
    assert [echo.value for echo in seen] == [(i, False) for i in range(50)]


def test_errors_come_back(executor):
    with pytest.raises(ZeroDivisionError):
        Driver(executor).run(Leaf(divmod, 1, 0))
    with pytest.raises(ClusterError, match="cannot send"):
        Driver(executor).run(Leaf(lambda: (i for i in range(3))))


def test_the_loser_of_a_race_is_interrupted(executor, tmp_path, eventually):
    executor.ready()
    if executor.workers < 2:
        pytest.skip("needs two cores")

    def lose():
        (tmp_path / "began").touch()
        while not interrupted():
            time.sleep(0.005)
        (tmp_path / "stopped").touch()

    def win():
        while not (tmp_path / "began").exists():
            time.sleep(0.005)
        return "won"

    assert Driver(executor).run(or_parallel([Leaf(lose), Leaf(win)])).value == "won"
    eventually((tmp_path / "stopped").exists)


def test_a_unit_that_kills_its_worker_is_reported(executor):
    def fragile(span):
        if 1 in span:
            os.kill(os.getpid(), signal.SIGKILL)

    with pytest.raises(WorkerCrash) as caught:
        Driver(executor).run(Leaf(fragile, span=range(2)))
    assert caught.value.span == range(1, 2)


SCRIPT = """
import os, sys, time
from clismo_cluster import Driver, Leaf, RayExecutor, Target
with RayExecutor(Target(workers=1000), print) as executor:
    print("folder", Driver(executor).run(Leaf(os.getcwd)).value, flush=True)
    if "stay" in sys.argv:
        Driver(executor).run(Leaf(time.sleep, 600))
assert "ray" not in sys.modules
"""


def processes_in(folder):
    found = []
    for cwd in Path("/proc").glob("[0-9]*/cwd"):
        try:
            found += [cwd.parent.name] * str(cwd.readlink()).startswith(folder)
        except OSError:
            continue
    return found


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL], ids=["ctrl-c", "kill"])
def test_nothing_is_left_behind(ending, eventually):
    command = [sys.executable, "-c", SCRIPT, "stay"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, process_group=0) as driver:
        try:
            folder = next(line for line in driver.stdout if line.startswith("folder")).split()[1]
            assert len(processes_in(folder)) >= 4
            assert Path(folder).stat().st_mode & 0o077 == 0
        finally:
            os.killpg(driver.pid, ending)
    eventually(lambda: not processes_in(folder) and not Path(folder).exists())


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_a_killed_bridge_leaves_nothing_under_a_memory_limit():
    command = limited(8_000_000, "stay")
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(command, text=True, **pipes) as driver:
        try:
            folder = next(line for line in driver.stdout if line.startswith("folder")).split()[1]
            [bridge] = psutil.Process(driver.pid).children()
            bridge.kill()
            assert "the connection to Ray was lost" in driver.communicate(timeout=120)[1]
        finally:
            driver.kill()
    assert not processes_in(folder) and not Path(folder).exists()


def limited(kilobytes, *arguments):
    shell = ["bash", "-c", f'ulimit -v {kilobytes} && exec "$@"', "bash"]
    return [*shell, sys.executable, "-c", SCRIPT, *arguments]


@pytest.mark.skipif(sys.platform != "linux", reason="needs ulimit -v")
def test_a_limit_too_low_for_ray_is_named():
    ended = subprocess.run(limited(500_000), capture_output=True, text=True, timeout=300)
    assert "Ray did not start: " in ended.stderr and "only 0.5 GB (ulimit -v)" in ended.stderr


def test_the_start_has_a_deadline(monkeypatch):
    monkeypatch.setattr(link, "STARTING_SECONDS", 0)
    with RayExecutor() as executor, pytest.raises(ClusterError, match="no worker after 0 s"):
        executor._listen(0)


@pytest.mark.slow
def test_an_agent_that_starts_too_slowly_is_named(tmp_path, monkeypatch):
    dawdling = "import sys, time\nif 'agent.py' in str(sys.orig_argv[:4]):\n    time.sleep(100)\n"
    (tmp_path / "sitecustomize.py").write_text(dawdling)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=os.pathsep)
    with pytest.raises(ClusterError, match="slow or busy machine"), RayExecutor() as executor:
        executor.ready()


@pytest.mark.slow
def test_data_larger_than_the_object_store_reaches_the_workers(executor):
    column = np.ones(50_000_000)
    assert Driver(executor, lambda: column).run(Leaf(lambda: worker_state().sum())).value == 5e7


@pytest.mark.skipif(not shutil.which("strace"), reason="needs strace")
def test_a_default_run_touches_only_loopback_and_no_module_of_the_user_s(tmp_path):
    for module in "ray", "numpy", "json", "clismo_cluster":
        (tmp_path / f"{module}.py").write_text("raise SystemExit('shadowed')")
    calls = "trace=connect,bind,sendto,sendmsg,sendmmsg"
    trace = ["strace", "-f", "-qq", "--seccomp-bpf", "-s0", "-e", calls, "-o", "calls.txt"]
    if subprocess.run([*trace, "true"], cwd=tmp_path).returncode:
        pytest.skip("strace is not allowed here")
    command = [*trace, sys.executable, "-P", "-c", SCRIPT]
    output = subprocess.check_output(command, cwd=tmp_path, text=True, timeout=300)
    assert re.search(r"Using \d+ of the 1000 workers", output)
    assert not processes_in(output.split()[-1])
    calls = (tmp_path / "calls.txt").read_text()
    addresses = set(re.findall(r'(?:inet_addr\(|inet_pton\(AF_INET6, )"([^"]+)"', calls))
    assert addresses and addresses <= {"127.0.0.1", "::1", "::ffff:127.0.0.1"}
    assert "htons(53)" not in calls


BESIDE = """
import pathlib, sys, ray
from clismo_cluster import Driver, Leaf, RayExecutor, Target
from clismo_cluster.on_ray.connection import start_private
start_private(1, pathlib.Path(sys.argv[1]))
kept = ray.put("theirs")
with RayExecutor(Target(workers=1)) as executor:
    print(Driver(executor).run(Leaf(str, "ours")).value)
print(ray.get(ray.remote(lambda value: value).remote(kept)))
"""


def test_the_user_s_own_ray_session_is_left_alone():
    with tempfile.TemporaryDirectory(dir="/tmp", ignore_cleanup_errors=True) as folder:
        command = [sys.executable, "-c", BESIDE, folder]
        output = subprocess.check_output(command, env=private_environment(), text=True, timeout=300)
    assert output.split()[-2:] == ["ours", "theirs"]


def test_a_ray_too_old_to_be_private_is_not_started(tmp_path):
    code = "import ray; ray.__version__, ray.init = '2.54.1', None" + BESIDE
    ended = subprocess.run([sys.executable, "-c", code, tmp_path], capture_output=True, text=True)
    assert "Ray 2.54.1 cannot be kept private" in ended.stderr


def test_a_closed_port_is_explained():
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{closed.getsockname()[1]}"
        with RayExecutor(Target(address)) as executor, pytest.raises(ConfigError) as caught:
            executor.ready()
    assert str(caught.value) == f"cannot reach Ray at {address}: Connection refused"
