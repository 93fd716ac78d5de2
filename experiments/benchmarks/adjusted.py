"""How often the 95% intervals cover the truth, where `--precision` stops on adjusted means.

Each run is a whole study with a seed of its own.
"""

import tempfile
from pathlib import Path
from statistics import fmean

import click

import clismo_exp
from benchmarks.adjusted_models import Case, cases
from benchmarks.measure import QUIETLY, print_table


def row(case: Case, runs: int) -> list[object]:
    counts, needs, adjusted, covered = [], [], 0, 0
    options = QUIETLY | {"precision": case.precision, "budget": 100_000}
    for seed in range(runs):
        with tempfile.TemporaryDirectory() as scratch:
            model = Path(scratch, "study.csm")
            model.write_text(case.text, encoding="utf-8")
            results = clismo_exp.run(model, seed=seed, out=Path(scratch, "out"), **options)
            found = results.estimate("answer")
            adjusted += "answer" in results.plain_means()
        counts.append(found.n)
        needs.append((1.96 * found.sd / (case.precision * case.truth)) ** 2)
        covered += found.low <= case.truth <= found.high
    sizes = [round(fmean(needs)), round(fmean(counts))]
    return [case.title, f"{case.precision:g}", *sizes, adjusted, 100 * covered / runs]


@click.command(help=__doc__)
@click.option("--runs", default=400, type=click.IntRange(1))
def main(runs: int) -> None:
    print_table(
        f"Adjusted means covered, in {runs} runs",
        ["model", "precision", "a plain mean needs", "replications", "runs adjusted", "covered, %"],
        (row(case, runs) for case in cases()),
    )


if __name__ == "__main__":
    main()
