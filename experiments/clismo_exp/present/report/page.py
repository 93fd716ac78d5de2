"""Puts the sections together and writes the page."""

from collections.abc import Iterable, Iterator
from datetime import datetime
from pathlib import Path

import numpy as np

from clismo.ir.faults import RunError
from clismo.model import DesignError
from clismo.syntax.diagnostics import ModelError
from clismo_exp.errors import InputError
from clismo_exp.present.answer.blocks import Line
from clismo_exp.present.report.decision.opening import opening
from clismo_exp.present.report.markup import render_page, save_page
from clismo_exp.present.report.method.figures import all_figures
from clismo_exp.present.report.method.provenance import provenance
from clismo_exp.present.report.method.spread import spread
from clismo_exp.present.report.method.work import work
from clismo_exp.present.report.options.course import course
from clismo_exp.present.report.options.front import front
from clismo_exp.present.report.options.scenarios import scenarios
from clismo_exp.present.report.options.search import search
from clismo_exp.present.report.options.sweep import differences, sweep
from clismo_exp.present.report.options.tornado import tornadoes
from clismo_exp.present.report.parts import Code, Fold, Part, Section
from clismo_exp.present.report.subject import Subject
from clismo_exp.present.report.system.network import network
from clismo_exp.present.report.system.occupancy import occupancy
from clismo_exp.present.report.system.period_table import PeriodTable
from clismo_exp.present.report.system.periods import by_period
from clismo_exp.present.report.system.queues import Settling, over_time
from clismo_exp.present.report.system.replay import Replay
from clismo_exp.present.report.system.staffing import staffing
from clismo_exp.present.report.system.time_use import time_use
from clismo_exp.present.report.system.waits import waits
from clismo_exp.results.reader import ResultFolder
from clismo_exp.store.access import pass_on

_Parts = Iterable[Part]


def write_report(study: Path | ResultFolder) -> Path:
    """Write `report.html` in a result folder, also while its study runs, and return its path."""
    subject = Subject(study if isinstance(study, ResultFolder) else ResultFolder(study))
    # A model's measures may be NaN or infinite, which charts leave out.
    with np.errstate(all="ignore"):
        sections = [Section(key, title, list(parts)) for key, title, parts in _sections(subject)]
    page = render_page(subject.words.title, list(_lead(subject)), [s for s in sections if s.parts])
    path = subject.results.folder / "report.html"
    save_page(path, page)
    pass_on(path)
    return path


def _lead(subject: Subject) -> Iterator[Line]:
    manifest = subject.manifest
    if manifest.description:
        yield Line(manifest.description)
    day = datetime.fromisoformat(manifest.started)
    yield Line(f"A simulation study of {manifest.study}, run on {day.day} {day:%B %Y}", "aside")


def _sections(subject: Subject) -> Iterator[tuple[str, str, _Parts]]:
    replay, refusal = _replay(subject)
    settling = Settling(replay) if replay else None
    yield "answer", "", opening(subject, replay, settling)
    yield "front", "The trade-off", front(subject)
    yield "scenarios", "Scenario by scenario", scenarios(subject)
    yield "sensitivity", "What matters most", tornadoes(subject)
    yield "sweep", "The options side by side", sweep(subject)
    yield from _introduced(subject, _of_one_design(subject, replay, refusal))
    yield "course", "How the search went", course(subject)
    folds = {
        "All the figures": all_figures(subject),
        "The search's finalists, and the designs that it tried": search(subject),
        "Paired differences": differences(subject),
        "How single runs vary": spread(subject),
        "The warm-up": settling.parts(subject) if settling else (),
        "How the work was shared out": work(subject),
        "The model, its inputs and versions": provenance(subject),
    }
    filled = (Fold(title, list(parts)) for title, parts in folds.items())
    yield "method", "Method and details", [fold for fold in filled if fold.parts]


def _replay(subject: Subject) -> tuple[Replay | None, str]:
    """Or why there is none: the folder's inputs have changed, or this version refuses its model."""
    try:
        return Replay(subject) if subject.estimates else None, ""
    except (ModelError, DesignError, RunError, InputError) as refusal:
        return None, str(refusal)


def _of_one_design(
    subject: Subject, replay: Replay | None, refusal: str
) -> Iterator[tuple[str, str, _Parts]]:
    periods = PeriodTable(subject, subject.design, replay.settings.time_limit if replay else np.inf)
    title = "Period by period" if subject.manifest.periods else "Item by item"
    yield "periods", title, by_period(subject, replay, periods)
    if replay:
        yield "staffing", "Staff against demand", staffing(subject, replay, periods)
    yield "waits", "How long it takes", waits(subject, replay)
    if replay:
        yield "use", "Where the time goes", time_use(subject, replay)
    yield "occupancy", "How many are in use", occupancy(subject, replay)
    if replay:
        yield "levels", "Over time", over_time(subject, replay)
        yield "flow", "The flow", network(subject, replay)
    elif refusal:
        why = "Some charts are left out, because the stored model cannot be run again:"
        yield "flow", "The flow", [Line(why, "aside"), Code(refusal.splitlines())]


def _introduced(
    subject: Subject, sections: Iterable[tuple[str, str, _Parts]]
) -> Iterator[tuple[str, str, _Parts]]:
    """Where the study has several designs, the first section says which one they are about."""
    is_said = subject.manifest.kind == "run"
    for key, title, lazy in sections:
        parts = list(lazy)
        if parts and not is_said:
            parts.insert(0, Line(f"From here on, the charts are of {subject.name}.", "aside"))
            is_said = True
        yield key, title, parts
