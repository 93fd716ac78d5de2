"""Statistics by period: the engine's time for 48, the memory for a year, and their intervals."""

import os
import subprocess
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import click

import clismo
import clismo_exp
from benchmarks.measure import CLISMO_EXP, print_table, timed

ROUNDS = 25
CLIENTS_IN_A_ROUND = 200_000
STUDIES, REPLICATIONS_OF_THE_TRUTH = 100, 100_000
COVERED = ("arrived", "mean_wait", "service_level", "mean_queue", "utilization")

QUEUE = """
step Desk:
    servers = 1
    attend_client():
        return exponential(mean=0.8)
simulation System:
    steps = [Desk]
    time_limit = {clients}
    arrive(DefaultClient):
        return exponential(mean=1)
"""
# A day's calls, of two kinds, come in two peaks, and some callers hang up.
CENTRE = """
client Sale:
    pass
client Query:
    pass
resource Agents:
    servers = ceil({clients} / 200)
step Line:
    servers = Agents
    wait_target = 20 / 60
    patience():
        return exponential(mean=5)
    attend_client():
        return lognormal(mean=4, sd=3)
simulation System:
    steps = [Line]
    time_limit = 1440
    share = {clients} / 2 / 1440
    rates = [0.2 * share, 0.5 * share, 1.7 * share, 1.3 * share, 1.7 * share, 0.6 * share]
    arrive(Sale, Query):
        return poisson_gap(rates, 240)
"""
WORKLOADS = (
    ("M/M/1", QUEUE, 100_000),
    ("M/M/1", QUEUE, 5000),
    ("a call centre's day", CENTRE, 20_000),
    ("a call centre's day", CENTRE, 5000),
    ("a call centre's day", CENTRE, 1000),
)
YEARS = (
    ("10 replications", ["--replications", "10"]),
    ("200 replications", ["--replications", "200"]),
    ("20 designs of 5", ["--replications", "5", "--sweep", "Agents.servers=3..22"]),
)


def engine_seconds(text: str, replications: int) -> list[float]:
    """Without periods and with 48, for all that a worker does in a run or a sweep."""
    settings = ({}, {"System.report_period": "System.time_limit / 48"})
    models = [clismo.loads(text, settings=each) for each in settings]
    runners = [(model.compile().runner(), model.design()) for model in models]

    def seconds(runner: clismo.native.Runner, design: clismo.model.Design) -> float:
        return timed(lambda: runner.pool(design, 0, range(replications)))[0]

    # The two take turns, so that a slow spell of the machine does not fall on one alone.
    rounds = [[seconds(*each) for each in runners] for _ in range(ROUNDS)]
    return [min(each) / replications for each in zip(*rounds, strict=True)]


def engine_rows() -> Iterator[list[object]]:
    for name, text, clients in WORKLOADS:
        plain, kept = engine_seconds(text.format(clients=clients), CLIENTS_IN_A_ROUND // clients)
        yield [name, clients, 1e6 * plain, 1e6 * kept, f"{kept / plain - 1:+.1%}"]


def year_rows() -> Iterator[list[object]]:
    year = ["--set", "System.time_limit=365 * 1440", "--set", "System.report_period=30"]
    for name, options in YEARS:
        with TemporaryDirectory() as folder:
            Path(folder, "year.csm").write_text(CENTRE.format(clients=500))
            command = [*CLISMO_EXP, "run", "year.csm"]
            command += ["--out", "out", "--workers", "2", *year, *options]
            study = subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL)
            _, status, usage = os.wait4(study.pid, 0)
            if status:
                raise RuntimeError(f"the study of {name} failed")
            table = Path(folder, "out", "periods.parquet").stat().st_size
            yield [name, usage.ru_maxrss // 1024, table // 1_000_000]


def coverage_rows() -> Iterator[list[object]]:
    """The truth is a far larger study on another seed. Waits are rare in the quiet hours."""
    text = CENTRE.format(clients=1200) + "    report_period = 60\n"
    model, names = clismo.loads(text), [f"Line.{name}" for name in COVERED]

    def table(seed: int, replications: int) -> Any:
        with TemporaryDirectory() as folder:
            results = clismo_exp.run(
                model,
                seed=seed,
                replications=replications,
                out=folder,
                report=False,
                progress=False,
            )
            return results.periods.to_pandas().set_index(["metric", "period"])

    truth = table(STUDIES, REPLICATIONS_OF_THE_TRUTH)["mean"]
    is_busy = truth["Line.utilization"] > 0.5
    for replications in 10, 30, 300:
        studies = (table(seed, replications) for seed in range(STUDIES))
        held = sum((each.ci_low <= truth) & (truth <= each.ci_high) for each in studies)
        for hours, chosen in ("busy", is_busy), ("quiet", ~is_busy):
            shares = (100 * held[name][chosen].mean() / STUDIES for name in names)
            yield [replications, f"{chosen.sum()} {hours}", *shares]


@click.command()
@click.argument("part", required=False, type=click.Choice(["engine", "year", "coverage"]))
def main(part: str | None) -> None:
    """Measure the cost of statistics by period; by default, every part."""
    if part in (None, "engine"):
        header = ["model", "clients", "no periods", "48 periods", "extra"]
        print_table("CPU microseconds per replication", header, engine_rows())
    if part in (None, "year"):
        header = ["study", "peak memory, MB", "periods.parquet, MB"]
        print_table("A year of half hours, on two workers", header, year_rows())
    if part in (None, "coverage"):
        header = ["replications", "hours", *COVERED]
        print_table("Intervals of periods that cover the truth, %", header, coverage_rows())


if __name__ == "__main__":
    main()
