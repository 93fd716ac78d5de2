"""What an analyst asks for, at its usual size or a multiple. Each job first writes its inputs."""

import time
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.csv

import clismo_exp
from benchmarks import width_systems as systems

MODEL = "study.csm"
_FLAGS = {"start": "from", "end": "to"}


class Call(NamedTuple):
    """Of the Python API, with paths relative to the job's folder."""

    function: str
    arguments: tuple[str, ...]
    keywords: Mapping[str, Any] = {}

    def words(self) -> list[str]:
        """The same as arguments of `clismo-exp`."""
        if self.function == "animate":
            return ["trace", self.arguments[0], "--animate", self.arguments[1]]
        words = [self.function, *self.arguments]
        for name, value in self.keywords.items():
            flag = "--" + _FLAGS.get(name, name).replace("_", "-")
            if isinstance(value, dict):
                words += [f"{flag}={key}={each}" for key, each in value.items()]
            else:
                words.append(flag if value is True else f"{flag}={value}")
        return words


class Job(NamedTuple):
    usual: str
    prepare: Callable[[Path, int], Call]


def edit() -> str:
    """A number near 1 that no earlier run has used, so that the cache cannot hold the model."""
    return f"1.000{time.time_ns() % 10**9:09d}"


def _study(write: Callable[[Path, int], str], folder: Path, scale: int, **keywords: Any) -> Call:
    (folder / MODEL).write_text(systems.FRONT.format(edit=edit()) + write(folder, scale))
    return Call("run", (MODEL,), keywords)


def _scenarios(folder: Path, scale: int) -> Call:
    rows = "".join(f"plan {n},{8 + n % 4},{1 + n / 50}\n" for n in range(10 * scale))
    (folder / "plans.csv").write_text(f"name,Doctors.servers,Front.service\n{rows}")
    return _study(systems.hospital, folder, 1, scenarios="plans.csv")


def _sensitivity(folder: Path, scale: int) -> Call:
    return _study(systems.clinic, folder, scale, sensitivity="10%")


def _front(folder: Path, scale: int) -> Call:
    return _study(systems.clinic, folder, scale, mode="optimize", budget=1000 * scale)


def _sweep(folder: Path, scale: int) -> Call:
    sweep = {"Room[0].servers": "3..12", "Front.service": f"1..{20 * scale}"}
    return _study(systems.clinic, folder, 1, sweep=sweep)


def _client_log(folder: Path, scale: int) -> Call:
    return _study(systems.hospital, folder, 1, log_clients=True, replications=100 * scale)


def _calls(folder: Path, scale: int) -> None:
    """A log of 100,000 calls, 400 a day, with a row of totals."""
    count, generator = 100_000 * scale, np.random.default_rng(0)
    seconds = np.sort(86_400 * (np.arange(count) // 400) + generator.integers(0, 28_800, count))
    wait, talk = generator.exponential(0.4, count).round(2), generator.gamma(2.5, 2, count).round(2)
    table = {
        "arrived": np.datetime64("2020-01-06T08:00:00") + seconds,
        "queue": generator.choice(["sales", "repairs", "billing"], count),
        "wait": wait,
        "talk": talk,
    }
    pyarrow.csv.write_csv(pa.table(table), folder / "calls.csv")
    with (folder / "calls.csv").open("a") as file:
        file.write(f"Total,,{wait.sum():.2f},{talk.sum():.2f}\n")


def _fit(folder: Path, scale: int, **keywords: Any) -> Call:
    _calls(folder, scale)
    return Call("fit", ("calls.csv",), keywords)


def _store(call: Call, folder: Path, name: str, **keywords: Any) -> str:
    options = {"report": False, "progress": False, **call.keywords, **keywords}
    clismo_exp.run(folder / MODEL, out=folder / name, **options)
    return name


def _validate(folder: Path, scale: int) -> Call:
    _calls(folder, scale)
    study = _store(_study(systems.clinic, folder, 1), folder, "stored")
    keywords = {"column": "wait", "time": "arrived", "measure": "Room[0].wait"}
    return Call("validate", (study, "calls.csv"), keywords)


def _report(folder: Path, scale: int) -> Call:
    return Call("report", (_store(_study(systems.hospital, folder, scale), folder, "stored"),))


def _export(folder: Path, scale: int) -> Call:
    call = _study(systems.hospital, folder, scale, sweep={"Front.service": "1..5"})
    return Call("export", (_store(call, folder, "stored"), "stored.xlsx"))


def _compare(folder: Path, scale: int) -> Call:
    call = _study(systems.hospital, folder, scale)
    other = _store(call, folder, "other", set={"Front.service": 2})
    return Call("compare", (_store(call, folder, "stored"), other))


def _animation(folder: Path, scale: int) -> Call:
    _study(systems.hospital, folder, scale)
    return Call("animate", (MODEL, "day.html"))


STUDIES = {
    **{name: Job(usual, partial(_study, text)) for name, (usual, text) in systems.SYSTEMS.items()},
    "scenarios": Job("10 rows", _scenarios),
    "sensitivity": Job("3 rooms", _sensitivity),
    "front": Job("3 rooms, 1,000 replications", _front),
    "sweep": Job("200 designs", _sweep),
    "client log": Job("100 replications", _client_log),
}
JOBS = {
    **STUDIES,
    "fit durations": Job("100,000 rows", partial(_fit, column="talk", by="queue", time="arrived")),
    "fit arrivals": Job("100,000 rows", partial(_fit, arrivals="arrived", cycle="week")),
    "validate": Job("100,000 rows", _validate),
    "report": Job("4 wards", _report),
    "export": Job("4 wards, 5 designs", _export),
    "compare": Job("4 wards", _compare),
    "animation": Job("4 wards", _animation),
}
