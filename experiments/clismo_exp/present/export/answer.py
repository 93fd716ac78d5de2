"""The top of the report, without its pictures, for a sheet or a text file."""

from collections.abc import Iterable, Iterator
from itertools import groupby

import numpy as np

from clismo_exp.present.answer.blocks import Block, Line, Listing, footnoted
from clismo_exp.present.answer.compose import heading
from clismo_exp.present.answer.measures import adjustment_note, structures
from clismo_exp.present.report.decision.opening import opening
from clismo_exp.present.report.parts import Figure, Fold, Panel, Part, Tile
from clismo_exp.present.report.subject import Subject
from clismo_exp.results.reader import ResultFolder

_FORMAT_1 = "In this folder a percentile is the mean of each replication's own."


def answer_of(results: ResultFolder) -> list[Block]:
    subject, manifest = Subject(results), results.manifest
    with np.errstate(all="ignore"):
        blocks = list(_without_pictures(opening(subject, None, None)))
    if subject.estimates:
        blocks.append(Line(f"The figures of {subject.name}", "answer"))
        blocks += structures(manifest, subject.estimates, subject.words)
    if manifest.format == 1:
        blocks.append(Line(_FORMAT_1, "aside"))
    blocks += adjustment_note(manifest, "The summary")
    origin = f"Run on {manifest.started[:10]} with clismo-exp {manifest.version}."
    return [*footnoted(blocks), Line(f"{heading(results)}. {origin}", "aside")]


def _without_pictures(parts: Iterable[Part]) -> Iterator[Block]:
    for are_tiles, group in groupby(parts, lambda part: isinstance(part, Tile)):
        if are_tiles:
            tiles = [each for each in group if isinstance(each, Tile)]
            rows = [(t.title, f"{t.figure} {t.unit.strip()}".strip(), t.note) for t in tiles]
            yield Listing(("Measure", "Estimate", ""), rows, labels=3)
            continue
        for part in group:
            if isinstance(part, Listing) and not part.header:
                yield part._replace(header=[""] * len(part.rows[0]))
            elif isinstance(part, Line | Listing):
                yield part
            elif isinstance(part, Figure):  # its figures follow, in a fold
                yield Line(part.title)
            elif isinstance(part, Panel | Fold):
                if isinstance(part, Panel):
                    yield Line(part.title, "answer")
                yield from _without_pictures(part.parts)
