"""python -m benchmarks.search.guarantee [--quick]: how often --guarantee holds, and its cost.

Each run is the search of `--mode optimize --guarantee`, on the engine but without a result folder.
"""

import argparse
from collections.abc import Iterator
from functools import partial
from statistics import fmean

import clismo
from benchmarks.measure import print_table
from benchmarks.search import exact
from benchmarks.search.catalogue import FLOW50, FOLDER
from clismo import Model
from clismo.model import Design
from clismo_exp.search import Settings
from clismo_exp.search.guaranteed import GuaranteedSearch

_CASES = (
    *(("normal", designs, 0.25) for designs in (2, 10, 50)),
    *(("skewed", designs, 0.25) for designs in (2, 10)),
    *(("rare", designs, 0.05) for designs in (2, 10)),
)
# As PyPRS runs it: 2,000 jobs to warm up, and then the throughput of the next 50.
_FIFTY_JOBS = {
    "    route():\n        return Cut\n": """\
    done = 0
    began = 0.0
    route():
        done += 1
        if done == 2000:
            began = time
        return exit if done == 2050 else Cut
""",
    "    time_limit = 100\n    warmup = 20\n": "    client_limit = 1\n",
    "Polish.throughput": "50 / (time - Polish.began)",
}


def select(model: Model, delta: float, seed: int, controls: bool = True) -> tuple[Design, int]:
    """The answer, and the replications that it took."""
    run = partial(model.compile(controls=True).runner().run, statistics=False, controls=controls)
    search = GuaranteedSearch(model, Settings(seed=seed), delta)
    while trials := search.ask():
        search.tell([run(trial.design, seed, trial.replications) for trial in trials])
    return search.outcome().candidates[0].design, search.spent


def slippage(runs: int) -> Iterator[list[object]]:
    for noise, designs, delta in _CASES:
        given = {"noise": noise, "designs": designs, "delta": delta, "best": designs // 2 + 1}
        settings = {f"Slippage.{name}": str(value) for name, value in given.items()}
        model = clismo.load(FOLDER / "slippage.csm", settings=settings)
        row: list[object] = [noise, designs, f"{delta:g}"]
        for controls in True, False:
            found = (select(model, delta, seed, controls) for seed in range(runs))
            answers, spent = zip(*found, strict=True)
            held = sum(each["Slippage.pick"] == given["best"] for each in answers)
            row += [f"{held} of {runs}", fmean(spent) / designs]
        yield row


def flow_line(runs: int) -> Iterator[list[object]]:
    text = (FOLDER / "flow.csm").read_text()
    for old, new in _FIFTY_JOBS.items():
        assert old in text
        text = text.replace(old, new)
    model = clismo.loads(text, settings={"Line.total": "50"})
    for seed in range(runs):
        design, spent = select(model, 0.1, seed)
        yield [seed, spent, FLOW50.optimum - exact.flow(design)]


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.search.guarantee")
    parser.add_argument("--quick", action="store_true", help="40 runs, not 400; no flow line")
    quick = parser.parse_args().quick
    header = ["noise", "designs", "delta", "held in", "replications a design"]
    header += ["without controls: held in", "replications a design"]
    print_table("Every rival just over delta behind", header, slippage(40 if quick else 400))
    header = ["seed", "replications", "true shortfall"]
    print_table("The flow line of 57,624 designs, to 0.1", header, flow_line(0 if quick else 1))


if __name__ == "__main__":
    main()
