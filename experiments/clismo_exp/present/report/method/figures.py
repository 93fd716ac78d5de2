"""The answer as the terminal gives it, and every measure, for whoever checks the work."""

from collections.abc import Iterator
from itertools import islice

from clismo_exp.present.answer.blocks import FOOTNOTE, Block, Line, footnoted
from clismo_exp.present.answer.compose import compose
from clismo_exp.present.answer.measures import author_words, every_measure, structures
from clismo_exp.present.report.parts import Fold, Part
from clismo_exp.present.report.subject import Subject

_MOST_MEASURES = 2000


def all_figures(subject: Subject) -> Iterator[Part]:
    blocks: list[Block] = [block for block in compose(subject.results) if block != FOOTNOTE]
    if subject.estimates:
        tables = structures(subject.manifest, subject.estimates, author_words(subject.manifest))
        if missing := [block for block in tables if block not in blocks]:
            blocks += [Line(f"These are of design {subject.design}:"), *missing]
    yield from footnoted(blocks)
    if subject.estimates:
        shown = dict(islice(subject.estimates.items(), _MOST_MEASURES))
        parts = list(footnoted([every_measure(shown, subject.results.plain_means(subject.design))]))
        if len(shown) < len(subject.estimates):
            parts.append(Line("The rest are in summary.parquet.", "aside"))
        yield Fold(f"Every measure of design {subject.design}", parts)
