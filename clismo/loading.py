"""From a file or a string to a model."""

import gc
import os
from collections.abc import Mapping
from pathlib import Path

from clismo.frontend import translate
from clismo.ir.faults import RunError
from clismo.model.data import Data, Places
from clismo.runnable import RunnableModel
from clismo.semantics.units import Varied
from clismo.syntax.diagnostics import ModelError, error
from clismo.syntax.source import Source, read_source


def load(
    path: str | os.PathLike[str],
    *,
    simulation: str | None = None,
    settings: Mapping[str, str] | None = None,
    varied: Varied | None = None,
    data: "Places | None" = None,
) -> RunnableModel:
    """The model in a file. Raises `ModelError`, whose text lists all that is wrong.

    `simulation` picks one where there are several. `settings` replaces attributes by Clismo
    expressions. `varied` lists the values that designs will give to attributes, so that their types
    allow for them. `data` replaces data files, by their names as written: each by another path,
    by a pandas, Polars or Arrow table, or for a workbook by a dict of such tables.
    """
    files = Data(Path(path).parent, data)
    return _build(read_source(path), simulation, settings or {}, varied or {}, files)


def loads(
    text: str,
    *,
    name: str = "<model>",
    folder: str | os.PathLike[str] = ".",
    simulation: str | None = None,
    settings: Mapping[str, str] | None = None,
    varied: Varied | None = None,
    data: "Places | None" = None,
    named_numbers: bool = False,
) -> RunnableModel:
    """Like `load`, for a model's text. Messages call it `name`; its data files are in `folder`.

    `named_numbers` makes attributes of the numbers that functions draw from.
    """
    files = Data(Path(folder), data)
    return _build(
        Source(name, text), simulation, settings or {}, varied or {}, files, named_numbers
    )


def _build(
    source: Source,
    simulation: str | None,
    settings: Mapping[str, str],
    varied: Varied,
    data: Data,
    named_numbers: bool = False,
) -> RunnableModel:
    # Nearly all that is made here lives on, and collecting meanwhile doubles a large model's time.
    was_collecting = gc.isenabled()
    gc.disable()
    try:
        translation = translate(
            source,
            simulation=simulation,
            settings=settings,
            varied=varied,
            named_numbers=named_numbers,
            read_table=data.table,
        )
        return RunnableModel(source, translation, data, settings, varied)
    except RunError as fault:
        raise ModelError(source, [error(fault.message, fault.at)]) from None
    finally:
        if was_collecting:
            gc.enable()
