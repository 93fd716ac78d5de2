"""What to say about a result folder: the answer first, then what supports it."""

from collections.abc import Iterator

import numpy as np

from clismo_exp.goal import cost_sign
from clismo_exp.present.answer.blocks import Block, Line, Listing, footnoted
from clismo_exp.present.answer.designs import design_listing, drop_survivors
from clismo_exp.present.answer.ending import ending
from clismo_exp.present.answer.guarantee import guarantees
from clismo_exp.present.answer.headline import chosen_design, headline
from clismo_exp.present.answer.lists import long_metrics, shown_headline
from clismo_exp.present.answer.measures import (
    adjustment_note,
    author_words,
    cell,
    every_measure,
    requirements,
    structures,
    with_plain_means,
)
from clismo_exp.present.answer.sensitivity import sensitivity
from clismo_exp.present.answer.several import evenly, several_designs
from clismo_exp.results.reader import ResultFolder
from clismo_exp.stats.moments import Estimates
from clismo_exp.store.arrays import to_numpy
from clismo_exp.store.manifest import Manifest
from clismo_exp.wording import counted, duration, listed

_MOST_DESIGNS = 40
_LEADING_DESIGNS = 12
_MOST_TIES = 5
_LEGEND = "Means over replications, and percentiles of all their clients, with 95% intervals."
_LEGEND_OF_FORMAT_1 = (
    "Means over replications, with 95% intervals. In this folder a percentile is the mean of each "
    "replication's own, not that of all clients."
)


def compose(
    results: ResultFolder, design: int | None = None, everything: bool = False
) -> list[Block]:
    """The study's answer; or one design's figures, and with `everything` all of them."""
    manifest = results.manifest
    blocks: list[Block] = [Line(heading(results), "aside")]
    if design is not None or everything or manifest.kind == "run":
        blocks += _one_design(
            results, next(iter(manifest.chosen), 0) if design is None else design, everything
        )
    else:
        blocks += filter(None, [headline(results)])
        blocks += guarantees(manifest)
        blocks += _support(results)
    if not manifest.random:
        blocks.append(Line("The model has no randomness, so one replication is exact.", "aside"))
    elif manifest.kind != "search" and 0 < manifest.done == results.count_designs():
        blocks.append(Line("One replication gives no interval.", "aside"))
    elif any(isinstance(block, Listing) for block in blocks):
        blocks.append(Line(_LEGEND if manifest.format > 1 else _LEGEND_OF_FORMAT_1, "aside"))
        blocks += adjustment_note(manifest, "The last column" if everything else "`show --all`")
    return list(footnoted(blocks))


def heading(results: ResultFolder) -> str:
    manifest = results.manifest
    work = f"{counted(manifest.done, 'replication')} in {duration(manifest.seconds)}"
    state = "" if manifest.status == "done" else f"; {results.status}, so the figures are partial"
    name = manifest.title or manifest.simulation
    return f"{name} in {manifest.study}, seed {manifest.seed}: {work}{state}"


def _support(results: ResultFolder) -> Iterator[Block]:
    manifest = results.manifest
    if manifest.options.sensitivity:
        return sensitivity(results)
    return _sweep(results) if manifest.kind == "sweep" else _search(results)


def _one_design(results: ResultFolder, design: int, everything: bool) -> Iterator[Block]:
    manifest, words = results.manifest, author_words(results.manifest)
    if values := results.values(design):
        yield Line(f"Design {design}: {words.assignments(values)}", "answer")
    estimates = results.estimates([design]).get(design)
    if estimates is None:
        yield Line("It has no reported replications.")
    elif everything:
        yield every_measure(estimates, results.plain_means(design))
    else:
        if manifest.objectives or manifest.metrics:
            shown, means = shown_headline(manifest), results.plain_means(design)
            rows = [(_label(manifest, m), cell(words, estimates, m)) for m in shown]
            plain = {m: words.format(m).figure(means[m]) for m in shown if m in means}
            yield with_plain_means(Listing(("measure", "mean"), rows), shown, plain)
        yield from _details(manifest, estimates)


def _details(manifest: Manifest, estimates: Estimates | None) -> Iterator[Block]:
    if estimates:
        yield from long_metrics(manifest, author_words(manifest), estimates)
        yield from requirements(manifest, estimates)
        yield from structures(manifest, estimates, author_words(manifest))


def _label(manifest: Manifest, name: str) -> str:
    text = author_words(manifest).measure(name)
    return f"{text} ({manifest.objectives[name]})" if name in manifest.objectives else text


def _sweep(results: ResultFolder) -> Iterator[Block]:
    manifest, total = results.manifest, results.count_designs()
    best, shown = manifest.best, designs_to_show(results, total)
    estimates, paired = results.estimates(shown), results.estimates(shown, paired=True)
    drop_survivors(results.rows("designs", shown), estimates, paired)
    if manifest.has_several_answers:
        beside = {"front": dict.fromkeys(manifest.best_designs, "yes")}
    else:
        first, words = shown_headline(manifest)[0], author_words(manifest)
        beside = {"vs design 0": {d: cell(words, paired.get(d), first, signed=True) for d in shown}}
    yield design_listing(results, author_words(manifest), shown, beside)
    if len(shown) < total:
        yield Line(f"{len(shown)} of {total:,} designs; summary.parquet has them all.", "aside")
        yield from _infeasible(manifest)
    if ties := manifest.ties:
        which = f"Design{'s' if len(ties) > 1 else ''} {listed(list(map(str, ties)))}"
        yield Line(f"{which} cannot be told apart from the best.")
    if best is not None:
        yield from _details(manifest, estimates.get(best))


def designs_to_show(results: ResultFolder, total: int) -> list[int]:
    """All of a small sweep. Of a large one, those that lead, or else its two ends."""
    manifest = results.manifest
    if total <= _MOST_DESIGNS:
        return list(range(total))
    if manifest.best_designs:
        return evenly(manifest.best_designs, _MOST_DESIGNS)
    if manifest.best is None or manifest.options.first:
        return [*range(_LEADING_DESIGNS), *range(total - _LEADING_DESIGNS, total)]
    costs, width, seen = np.full(total, np.nan), len(manifest.measures), 0
    for batch in results.batches("summary", ["design", "mean"]):
        designs, means = (to_numpy(column)[-seen % width :: width] for column in batch.columns)
        costs[designs] = cost_sign(manifest.goal) * means
        seen += batch.num_rows
    feasible = [x for b in results.batches("designs", ["feasible"]) for x in b[0].to_pylist()]
    costs[~np.array(feasible, bool)] = np.nan
    costs[manifest.best] = -np.inf  # under a guarantee, one with fewer replications may look better
    leading = np.argsort(costs, kind="stable")[:_LEADING_DESIGNS]
    return [design for design in leading.tolist() if not np.isnan(costs[design])]


def _search(results: ResultFolder) -> Iterator[Block]:
    manifest = results.manifest
    if manifest.has_several_answers:
        yield from several_designs(results)
    elif (chosen := chosen_design(manifest)) is not None:
        yield from _against_written(results, chosen)
    if generations := results.generations.num_rows:
        designs = counted(results.count_designs(), "design")
        yield Line(f"The search ran {designs} in {counted(generations, 'generation')}.")
    yield from ending(results)
    yield from _infeasible(manifest)
    if ties := manifest.ties[:_MOST_TIES]:
        some = f", among them these {len(ties)}" if len(ties) < len(manifest.ties) else ""
        finalists = counted(len(manifest.ties), "finalist")
        yield Line(f"{finalists} cannot be told apart from the winner{some}:")
        best, words = results.best or {}, author_words(manifest)
        differing = ({k: v for k, v in results.values(tie).items() if v != best[k]} for tie in ties)
        rows = [(str(t), words.assignments(d)) for t, d in zip(ties, differing, strict=True)]
        yield Listing(("design", "differs in"), rows, labels=2)


def _against_written(results: ResultFolder, design: int) -> Iterator[Block]:
    manifest, words = results.manifest, author_words(results.manifest)
    found, differences = results.estimates({0, design}), results.estimates([design], paired=True)
    designs = list(results.rows("designs", {0, design}))
    drop_survivors(designs, found, differences)
    own, written, paired = found.get(design), found.get(0), differences.get(design)
    title = "nearest miss" if manifest.best is None else "best"
    values, before = results.values(design), results.values(0)
    rows = [
        (words.attribute(key), words.value(key, values[key]), words.value(key, before[key]), "")
        for key in values
    ]
    for name in shown_headline(manifest):
        figures = cell(words, own, name), cell(words, written, name)
        rows.append((_label(manifest, name), *figures, cell(words, paired, name, signed=True)))
    yield Listing(("", title, "as written", "difference"), rows, marked=len(values))
    for row in designs:
        if row["cause"] and row["design"] != design:
            yield Line(f"The model as written is infeasible: {row['cause']}.")
    yield from _details(manifest, own)


def _infeasible(manifest: Manifest) -> Iterator[Block]:
    if causes := manifest.infeasible:
        yield Line(f"Infeasible: {', '.join(f'{n:,} by {cause}' for cause, n in causes.items())}.")
