"""`clismo-exp fit` as a function."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Literal, TypedDict, Unpack

from clismo_exp.errors import InputError
from clismo_exp.fitting.fits import fit_file
from clismo_exp.fitting.request import FitRequest
from clismo_exp.frames import TableLike, as_file
from clismo_exp.places import is_address
from clismo_exp.present.fits.results import FitResults
from clismo_exp.running.launch import require_empty
from clismo_exp.store.atomic import make_folder


class Keywords(TypedDict, total=False):
    """The options of the same names. `start` and `end` are `--from` and `--to`."""

    start: str
    end: str
    arrivals: str
    censored: str
    by: str
    time: str
    date: str
    dates: Literal["dmy", "mdy"]
    unit: str
    period: str
    cycle: Literal["day", "week"]
    sheet: str


def fit(
    data: TableLike,
    column: str | None = None,
    *,
    where: str | Sequence[str] = (),
    out: str | os.PathLike[str] | None = None,
    **keywords: Unpack[Keywords],
) -> FitResults:
    """Fit a distribution to durations, or a table to arrivals, as `clismo-exp fit` does.

    `data` is a path, or a pandas, Polars or Arrow table. Files are written only if `out` is given.
    Raises InputError.
    """
    request = FitRequest(column, where=[where] if isinstance(where, str) else where, **keywords)
    if out is not None:
        check_out(Path(out))
    with as_file(data, "the table") as path:
        results = FitResults(fit_file(path, request))
    if out is not None:
        make_folder(Path(out))
        results.write(Path(out))
    return results


def check_out(out: Path) -> None:
    if is_address(out):
        raise InputError("fits are written on this machine, not to an s3:// address")
    require_empty(out)
