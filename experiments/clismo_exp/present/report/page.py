"""Puts the sections together and writes the page."""

from collections.abc import Iterator
from itertools import groupby
from pathlib import Path

import jinja2
import numpy as np

from clismo.ir.faults import RunError
from clismo.model import DesignError
from clismo.syntax.diagnostics import ModelError
from clismo_exp.errors import InputError
from clismo_exp.present.answer.compose import heading
from clismo_exp.present.report.front import front
from clismo_exp.present.report.network import network, tables_only
from clismo_exp.present.report.occupancy import occupancy
from clismo_exp.present.report.opening import opening
from clismo_exp.present.report.parts import Part
from clismo_exp.present.report.provenance import provenance
from clismo_exp.present.report.queues import queues
from clismo_exp.present.report.replay import Replay
from clismo_exp.present.report.scenarios import scenarios
from clismo_exp.present.report.search import search
from clismo_exp.present.report.spread import spread
from clismo_exp.present.report.subject import Subject
from clismo_exp.present.report.sweep import sweep
from clismo_exp.present.report.tornado import tornadoes
from clismo_exp.present.report.work import work
from clismo_exp.results.reader import ResultFolder
from clismo_exp.store.atomic import replacing

_TEMPLATES = jinja2.Environment(
    loader=jinja2.FileSystemLoader(Path(__file__).parent),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)


def write_report(folder: Path) -> Path:
    """Write `report.html` in a result folder, also while its study runs, and return its path."""
    subject = Subject(ResultFolder(folder))
    # A model's measures may be NaN or infinite, which charts leave out.
    with np.errstate(all="ignore"):
        sections = {title: parts for title, each in _sections(subject) if (parts := list(each))}
    title = subject.manifest.simulation
    page = render_page(title, heading(subject.results), sections, "simulation report")
    path = folder / "report.html"
    try:
        with replacing(path) as temporary:
            temporary.write_text(page, encoding="utf-8", errors="replace")
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from None
    return path


def render_page(title: str, subtitle: str, sections: dict[str, list[Part]], what: str) -> str:
    return _TEMPLATES.get_template("page.html").render(
        title=title,
        what=what,
        heading=subtitle,
        sections=sections,
        by_kind=lambda parts: groupby(parts, lambda part: type(part).__name__),
    )


def _sections(subject: Subject) -> Iterator[tuple[str, Iterator[Part]]]:
    yield "Answer", opening(subject)
    yield "Front", front(subject)
    yield "Scenarios", scenarios(subject)
    yield "Sensitivity", tornadoes(subject)
    replay = None
    if subject.estimates:
        try:
            replay = Replay(subject)
        except (ModelError, DesignError, RunError, InputError) as refusal:
            yield "Flow", tables_only(subject, refusal)
        else:
            yield "Flow", network(subject, replay)
    yield "Search", search(subject)
    yield "Sweep", sweep(subject)
    yield "Measures", spread(subject)
    yield "Occupancy", occupancy(subject)
    if replay:
        yield "Queues over time", queues(subject, replay)
    yield "Work", work(subject)
    yield "Model", provenance(subject)
