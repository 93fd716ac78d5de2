"""Results at an s3:// address, on SeaweedFS in a network that leads nowhere else.

Each name in `machine=` has a cache of its own, so it knows only what the store holds.
"""

import json
import shutil
import signal
from pathlib import Path

import pytest

from clismo import cache
from clismo.native.build.engine_cache import VERSION

pytestmark = [
    pytest.mark.slow,
    pytest.mark.xdist_group("ray"),
    pytest.mark.skipif(not shutil.which("weed"), reason="needs SeaweedFS's `weed`"),
]

KEY, SECRET = "a-made-up-key-id", "a-made-up-secret"
# Long enough to be still under way when a test kills its driver or the store.
MODEL = """\
step Desk:
    servers = 2
    speed = 0.8
    lengths = column("data/lengths.csv", "minutes")
    attend_client():
        return choice(lengths) / speed
    possible(speed):
        return uniform(0.6, 2)

simulation Shop:
    mode = "optimize"
    budget = 400
    steps = [Desk]
    client_limit = 600000
    arrive(DefaultClient):
        return exponential(rate=1)
    minimize():
        return Shop.mean_time + Desk.speed
"""
# The command, with waits of seconds in place of minutes.
HASTY = """
import sys
from clismo_exp.store import lock
lock.LEASE_SECONDS = 8
from clismo_exp.store.s3 import mirror
mirror.OUTAGE_SECONDS = int(sys.argv.pop(1))
from clismo_exp.cli.main import main
main()
"""
TABLES = """
import hashlib, sys, clismo_exp
results = clismo_exp.open_results(sys.argv[1])
names = "search", "replications", "designs", "generations", "summary"
tables = repr([results.table(name).to_pydict() for name in names])
print(results.status, hashlib.sha256(tables.encode()).hexdigest())
"""
STORE = """
import os, sys
from pyarrow import fs
endpoint = os.environ["AWS_ENDPOINT_URL"]
store = fs.S3FileSystem(endpoint_override=endpoint, allow_bucket_creation=True)
"""
AWAIT_BUCKET = """
import time
while True:
    try:
        store.create_dir("results")
        with store.open_output_stream("results/probe") as probe:
            probe.write(bytes(100_000))
        break
    except OSError:
        time.sleep(0.3)
"""
AWAIT_PART = """
import time
parts = fs.FileSelector(sys.argv[1] + "/search", allow_not_found=True)
while not store.get_file_info(parts):
    time.sleep(0.1)
"""
READ_WHILE_REPLACED = """
from pathlib import Path
from threading import Thread
from clismo_exp.store.s3.bucket import Bucket
bucket, copy = Bucket(Path("s3://results/replaced")), Path(sys.argv[1])
bucket.write("file", b"<>")
writer = Thread(target=lambda: [bucket.write("file", b"<%s>" % bytes(9 * n)) for n in range(300)])
writer.start()
while writer.is_alive():
    bucket.download("file", copy)
    print(bucket.read("file")[-1:].decode() + copy.read_bytes()[-1:].decode(), end="")
"""


class Site:
    def __init__(self, network):
        self.network, self.folder, self.host = network, network.folder, network.laptop
        network.environment |= {
            "AWS_EC2_METADATA_DISABLED": "true",
            "AWS_ENDPOINT_URL": "http://127.0.0.1:8333",
            "AWS_ACCESS_KEY_ID": KEY,
            "AWS_SECRET_ACCESS_KEY": SECRET,
        }
        self.said = []

    def start_store(self):
        (data := self.folder / "weed").mkdir(exist_ok=True)
        user = {"name": "us", "actions": ["Admin", "Read", "Write", "List"]}
        user["credentials"] = [{"accessKey": KEY, "secretKey": SECRET}]
        (data / "users.json").write_text(json.dumps({"identities": [user]}))
        options = "-ip=127.0.0.1 -ip.bind=127.0.0.1 -master.telemetry=false -volume.max=100"
        options += " -master.volumeSizeLimitMB=16 -s3 -s3.config=users.json -s3.localSocket=s3.sock"
        # Its sockets have fixed names in /tmp, where another run of these tests would meet them.
        script = 'exec 3<"$(command -v weed)"; mount --bind . /tmp; cd /tmp; '
        script += f"exec -a weed /dev/fd/3 server -dir=. {options} >log 2>&1 &"
        self.host.run("unshare", "--mount", "bash", "-ec", script, folder=data)
        self.ask_store(AWAIT_BUCKET)

    def ask_store(self, script, *arguments):
        return self.host.run("python", "-c", STORE + script, *arguments)

    def signal(self, name, text):
        [process] = self.host.processes(text)
        self.host.shell(f"kill -{name} {process}")

    def environment(self, machine):
        if not (own := self.folder / "caches" / machine).exists():
            own.mkdir(0o700, parents=True)
            shutil.copy(cache.folder() / f"engine-{VERSION}.code", own)
        return {"folder": self.folder, "CLISMO_CACHE_DIR": str(own)}

    def start(self, *arguments, machine, outage=300, **environment):
        command = "python", "-c", HASTY, outage, *arguments
        return self.host.start(*command, **self.environment(machine), **environment)

    def ended(self, process, status=0, seconds=300):
        output = process.communicate(timeout=seconds)[0]
        assert process.returncode == status and "Traceback" not in output, output
        assert KEY not in output and SECRET not in output
        return output

    def run(self, *arguments, status=0, **options):
        return self.ended(self.start(*arguments, **options), status)

    def tables(self, place):
        return self.host.run("python", "-c", TABLES, place, **self.environment("reader"))

    def under_way(self, name, **options):
        arguments = "run", "shop.csm", "--out", f"s3://results/{name}", "--no-report"
        driver = self.start(*arguments, "--workers", 1, machine="driver", **options)
        self.ask_store(AWAIT_PART, f"results/{name}")
        return driver


@pytest.fixture(scope="module")
def site(network):
    site = Site(network)
    (site.folder / "shop.csm").write_text(MODEL)
    (site.folder / "data").mkdir()
    (site.folder / "data/lengths.csv").write_text("minutes\n0.25\n0.5\n1\n2.25\n")
    site.start_store()
    site.host.run(
        "clismo-exp", "run", "shop.csm", "--out", "plain", "--no-report", folder=site.folder
    )
    site.undisturbed = site.tables("plain")
    return site


def test_a_killed_driver_is_resumed_elsewhere_and_every_command_reads_the_address(site):
    address, driver = "s3://results/killed", site.under_way("killed")
    site.signal("KILL", f"{address}\0")
    driver.communicate()
    assert site.tables(address).split()[0] in ("running", "stopped")
    output = site.run("resume", address, machine="second")
    assert "is still at work" in output and f"Results: {address}" in output
    assert site.tables(address) == site.undisturbed

    assert ": done" in site.run("status", address, machine="third")
    assert json.loads(site.run("show", address, "--json", machine="third"))["folder"] == address
    site.run("export", address, "exported", "--table", "summary", machine="third")
    assert "Shop.mean_time" in (site.folder / "exported/summary.csv").read_text("utf-8")
    site.ask_store("store.delete_file('results/killed/report.html')")
    assert site.run("report", address, machine="third").endswith("report.html\n")
    assert "is not empty" in site.run(
        "run", "shop.csm", "--out", address, machine="third", status=2
    )

    # What any S3 client downloads is an ordinary result folder.
    (fetched := site.folder / "fetched").mkdir()
    site.ask_store("fs.copy_files('results/killed', sys.argv[1], store)", fetched)
    assert site.tables(fetched) == site.undisturbed and (fetched / "report.html").exists()
    files = [*fetched.rglob("*"), *site.folder.glob("caches/*/s3/**/*")]
    stored = b"".join(path.read_bytes() for path in files if path.is_file())
    assert KEY.encode() not in stored and SECRET.encode() not in stored


def test_a_study_goes_on_through_an_outage(site):
    driver = site.under_way("outage")
    site.signal("KILL", "weed\0server")
    assert any("kept here until the store answers" in line for line in driver.stdout)
    site.start_store()
    assert "answers again" in driver.stdout.read()
    site.ended(driver)
    assert site.tables("s3://results/outage") == site.undisturbed


def test_what_an_outage_keeps_back_is_sent_later(site):
    address, driver = "s3://results/late", site.under_way("late", outage=0)
    site.signal("KILL", "weed\0server")
    assert f"run here: clismo-exp resume {address}" in site.ended(driver, status=1)
    assert f"cannot use {address}" in site.run("status", address, machine="third", status=1)
    site.start_store()
    assert "still at work" not in site.run("resume", address, "--no-report", machine="driver")
    assert site.tables(address) == site.undisturbed


def test_a_second_driver_is_refused(site):
    address = "s3://results/busy"
    arguments = "run", "shop.csm", "--out", address, "--budget", 100_000, "--workers", 1
    driver = site.start(*arguments, machine="driver")
    site.ask_store(AWAIT_PART, "results/busy")
    assert "another process" in site.run("resume", address, machine="second", status=2)
    site.signal("TERM", f"{address}\0")
    assert f"clismo-exp resume {address}" in site.ended(driver, status=130)
    assert site.tables(address).startswith("interrupted")


def test_a_driver_that_stood_still_gives_way_to_the_one_that_took_over(site):
    address, driver = "s3://results/taken", site.under_way("taken")
    site.signal("STOP", f"{address}\0")
    site.run("resume", address, "--no-report", machine="second")
    site.signal("CONT", f"{address}\0")
    driver.send_signal(signal.SIGCONT)  # nsenter stops along with its child
    assert "another process" in site.ended(driver, status=2)
    assert site.tables(address) == site.undisturbed


def test_an_object_that_is_replaced_meanwhile_is_read_whole(site):
    assert set(site.ask_store(READ_WHILE_REPLACED, site.folder / "replaced")) == {">"}


class Handovers:
    """A finished search with percentiles, to carry on where it takes another course."""

    def __init__(self, site):
        self.site = site
        model = MODEL.replace("600000", "200").replace("Shop.mean_time", "Desk.p90_wait")
        (site.folder / "small.csm").write_text(model)
        site.run("run", "small.csm", "--out", "small", "--no-report", machine="driver")
        output = site.ended(self.start("each", self.stored("states")), seconds=1200)
        self.undisturbed, self.states = json.loads(output.splitlines()[-1])

    def stored(self, name):
        script = "fs.copy_files(sys.argv[1], sys.argv[2], None, store)"
        self.site.ask_store(script, self.site.folder / "small", f"results/{name}")
        return f"s3://results/{name}"

    def start(self, *arguments):
        script = Path(__file__).with_name("handing_over.py")
        return self.site.host.start("python", script, *arguments, **self.site.environment("other"))


@pytest.fixture(scope="module")
def handovers(site):
    return Handovers(site)


def test_every_state_of_the_store_in_a_handover_is_resumed_alike(handovers):
    changes, counts, first_rows, outcomes = zip(*handovers.states, strict=True)
    assert {"search", "pooled"} <= {n.split("/")[0] for method, n in changes if method == "remove"}
    assert set(outcomes) == {handovers.undisturbed}
    # A reader sees the earlier search's rows until the manifest has the handover, and never after.
    assert [rows == first_rows[0] for rows in first_rows] == [count == 0 for count in counts]


@pytest.mark.parametrize("step", ["copying", "clearing"])
def test_a_driver_killed_in_a_handover_is_resumed_on_its_machine(site, handovers, step):
    address = handovers.stored(step)
    assert "got there" in handovers.start("SIGKILL", step, address).communicate()[0]
    assert handovers.undisturbed in site.ended(handovers.start("SIGKILL", "never", address))


def test_a_handover_waits_for_the_store(site, handovers):
    address = handovers.stored("waiting")
    driver = handovers.start("SIGSTOP", "clearing", address)
    assert any("got there" in line for line in driver.stdout)
    site.signal("KILL", "weed\0server")
    site.signal("CONT", f"{address}\0")
    driver.send_signal(signal.SIGCONT)
    assert any("kept here until the store answers" in line for line in driver.stdout)
    site.start_store()
    assert handovers.undisturbed in driver.stdout.read()
    site.ended(driver)


@pytest.mark.parametrize(
    ("address", "environment", "status", "message"),
    [
        (f"s3://{KEY}:{SECRET}@results/a", {}, 2, "cannot hold credentials"),
        ("s3://results", {}, 2, "names a bucket and a folder"),
        ("s3://nowhere/a", {}, 2, "no bucket 'nowhere'"),
        ("s3://results/a", {"AWS_SECRET_ACCESS_KEY": "mistaken"}, 1, "cannot use s3://results/a"),
    ],
    ids=["credentials", "no folder", "no bucket", "wrong secret"],
)
def test_a_mistake_is_explained(site, address, environment, status, message):
    arguments = "run", "shop.csm", "--out", address
    assert message in site.run(*arguments, machine="driver", status=status, **environment)


def test_a_job_leaves_its_results_in_the_store(site):
    site.host.address = "10.77.0.1"
    site.host.shell("mount -t tmpfs none /dev/shm")
    own = site.environment("head")["CLISMO_CACHE_DIR"]
    site.network.start_node(site.host, "--head", "--num-cpus=1", CLISMO_CACHE_DIR=own)
    address, jobs = "s3://results/job", "http://127.0.0.1:8265"
    arguments = "submit", "shop.csm", "--out", address, "--address", jobs, "--no-report"
    assert f"keeps its results in {address}" in site.run(*arguments, machine="driver")
    assert site.tables(address) == site.undisturbed
