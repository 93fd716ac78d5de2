"""Run by test_s3.py beside the store: `resume` where a search takes another course.

handing_over.py each ADDRESS          prints what becomes of each state that the store has had
handing_over.py SIGNAL STEP ADDRESS   signals itself once the store has got to that step
"""

import hashlib
import json
import os
import signal
import sys
import tempfile
from pathlib import Path

import numpy as np
from pyarrow import fs

import clismo_exp
from clismo_exp.store import lock
from clismo_exp.store.s3 import bucket, claim

claim.LEASE_SECONDS = claim._SETTLING_SECONDS = 0
make_generator = np.random.default_rng
np.random.default_rng = lambda seed: make_generator(seed + 100)
store = fs.S3FileSystem(endpoint_override=os.environ["AWS_ENDPOINT_URL"])


def after_each_change(act):
    """Calls `act(method, name)`, until the function that this gives is called."""
    methods = {name: getattr(bucket.Bucket, name) for name in ("write", "upload", "remove")}

    def watched(method):
        def change(self, *arguments):
            methods[method](self, *arguments)
            if (name := arguments[method == "upload"]) != lock.REMOTE_DRIVER:
                act(method, name)

        return change

    for method in methods:
        setattr(bucket.Bucket, method, watched(method))
    return lambda: [setattr(bucket.Bucket, *each) for each in methods.items()]


def resume(address):
    clismo_exp.resume(address, budget=600, workers=1, report=False)


def download(address):
    folder = Path(tempfile.mkdtemp(dir="."))
    fs.copy_files(address.removeprefix("s3://"), str(folder.absolute()), store)
    return folder


def contents(folder):
    """Every file's name, and the figures of every table that does not hold times."""
    names = sorted(path.relative_to(folder).as_posix() for path in folder.rglob("*.*"))
    found = [name for name in names if lock.LOCK not in name and "tracks" not in name]
    for each in folder, folder / "handover-1":
        results = clismo_exp.open_results(each)
        tables = "search", "replications", "designs", "summary", "histograms"
        found += [results.table(name).to_pydict() for name in tables]
    found.append(clismo_exp.open_results(folder).status)
    return hashlib.sha256(repr(found).encode()).hexdigest()


def each(address):
    states = []
    stop = after_each_change(lambda *change: states.append((change, download(address))))
    resume(address)
    stop()
    outcomes = []
    for number, (change, folder) in enumerate(states):
        seen = clismo_exp.open_results(folder)
        handovers, first_rows = len(seen.manifest.handovers), seen.search.slice(0, 5).to_pydict()
        copy = f"{address}-{number}"
        fs.copy_files(str(folder.absolute()), copy.removeprefix("s3://"), None, store)
        resume(copy)
        outcomes.append([change, handovers, first_rows, contents(download(copy))])
    print(json.dumps([contents(download(address)), outcomes]))


def signalled(name, step, address):
    steps = {
        "copying": lambda method, name: name.startswith("handover-1/pooled/"),
        "clearing": lambda method, name: method == "remove",
    }

    def act(*change):
        if steps[step](*change):
            stop()
            print("got there", flush=True)
            os.kill(os.getpid(), signal.Signals[name])

    stop = after_each_change(act) if step in steps else None
    resume(address)
    print(contents(download(address)))


if sys.argv[1] == "each":
    each(sys.argv[2])
else:
    signalled(*sys.argv[1:])
