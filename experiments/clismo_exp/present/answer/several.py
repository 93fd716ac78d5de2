"""An answer of several designs: a front, or the best of each scenario."""

from collections.abc import Iterable, Iterator

import numpy as np

from clismo_exp.present.answer.blocks import Block, Line
from clismo_exp.present.answer.designs import design_listing, drop_survivors
from clismo_exp.present.answer.measures import author_words, cell
from clismo_exp.results.reader import ResultFolder
from clismo_exp.wording import counted

MOST_SHOWN = 40
_MOST_READ = 1000


def several_headline(results: ResultFolder) -> Line | None:
    manifest, chosen = results.manifest, results.manifest.best_designs
    if not chosen:
        return Line("No design is feasible.", "trouble") if manifest.status == "done" else None
    fresh = ", on fresh replications" if manifest.kind == "search" and manifest.random else ""
    if manifest.goal:
        total = count_scenarios(results)
        which = "each" if len(chosen) == total else f"{len(chosen):,}"
        return Line(f"The best design for {which} of {counted(total, 'scenario')}{fresh}", "answer")
    words, ends = author_words(manifest), ranges_over_best(results, manifest.objectives)

    def reach(name: str) -> str:
        text, figure = words.measure(name), words.format(name).figure
        low, high = map(figure, ends[name])
        return f"{text} from {low} to {high}" if low != high else f"{text} {low}"

    what = "The front has"
    if manifest.kind == "search" and manifest.options.varies:
        what = "The scenarios' fronts have"
    ranges = ", ".join(map(reach, manifest.objectives))
    return Line(f"{what} {counted(len(chosen), 'design')}{fresh}: {ranges}", "answer")


def several_designs(results: ResultFolder) -> Iterator[Block]:
    """Those of a search, with the model as written to compare them with."""
    manifest, shown = results.manifest, evenly(results.manifest.best_designs, MOST_SHOWN)
    if not shown:
        return
    words = author_words(manifest)
    if manifest.goal:
        yield design_listing(results, words, shown, {"as written": _as_written(results, shown)})
    else:
        yield design_listing(results, words, shown, {})
        if not manifest.options.varies:
            yield from _written_against_front(results)
    if len(shown) < (total := len(manifest.best_designs)):
        yield Line(f"{len(shown)} of {total:,}; designs.parquet marks them all as best.", "aside")


def evenly(designs: list[int], most: int) -> list[int]:
    places = np.linspace(0, len(designs) - 1, min(most, len(designs))).round().astype(int)
    return [designs[place] for place in places]


def ranges_over_best(
    results: ResultFolder, measures: Iterable[str]
) -> dict[str, tuple[float, float]]:
    """The lowest and the highest mean of each."""
    estimates = results.estimates(evenly(results.manifest.best_designs, _MOST_READ)).values()
    means = {name: [each[name].mean for each in estimates] for name in measures}
    return {name: (min(own), max(own)) for name, own in means.items()}


def count_scenarios(results: ResultFolder) -> int:
    return int(max(results.designs["scenario"].to_pylist())) + 1


def scenarios_of(results: ResultFolder, designs: list[int]) -> dict[int, int]:
    """A scenario's number is also that of its design as written."""
    return {row["design"]: row.get("scenario", 0) for row in results.rows("designs", designs)}


def _as_written(results: ResultFolder, designs: list[int]) -> dict[int, str]:
    scenarios, objective = scenarios_of(results, designs), results.manifest.headline[0]
    rows = {row["design"]: row for row in results.rows("designs", set(scenarios.values()))}
    estimates = results.estimates(rows)
    drop_survivors(rows.values(), estimates, {})
    return {
        design: cell(author_words(results.manifest), estimates.get(scenario), objective)
        + (", infeasible" if rows[scenario]["cause"] else "")
        for design, scenario in scenarios.items()
    }


def _written_against_front(results: ResultFolder) -> Iterator[Line]:
    [row], own = results.rows("designs", [0]), results.estimates([0]).get(0)
    if row["cause"]:
        yield Line(f"The model as written is infeasible: {row['cause']}.")
    elif not row["best"]:
        words, objectives = author_words(results.manifest), results.manifest.objectives
        figures = ", ".join(f"{words.measure(m)} {cell(words, own, m)}" for m in objectives)
        yield Line(f"The model as written has {figures}.")
