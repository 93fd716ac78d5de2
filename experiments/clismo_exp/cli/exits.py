"""How every command ends: a message in place of a traceback, and the exit status."""

import errno
import os
import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NoReturn

import click

from clismo.syntax.printing import printable
from clismo_exp.cli.pipes import ReaderLeft, outlive_readers
from clismo_exp.errors import InputError, StudyFailed

FAILED, REFUSED, INTERRUPTED = 1, 2, 130


def leave(status: int, message: str) -> NoReturn:
    click.echo(printable(message), err=True)
    raise SystemExit(status)


@contextmanager
def reporting_errors() -> Iterator[None]:
    # OpenBLAS would start a spinning thread for each core as NumPy loads, to no purpose here.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    outlive_readers()
    try:
        with _termination_as_interrupt():
            yield
    except KeyboardInterrupt as interrupt:
        leave(INTERRUPTED, str(interrupt) or "Interrupted.")
    except ReaderLeft:
        raise SystemExit(0) from None
    except Exception as error:
        if (ending := _ending(error)) is None:
            raise
        leave(*ending)


def _ending(error: Exception) -> tuple[int, str] | None:
    from clismo.ir.faults import RunError
    from clismo.syntax.diagnostics import ModelError
    from clismo_cluster import ClusterError, ConfigError

    if isinstance(error, ModelError):
        return REFUSED, str(error)
    if isinstance(error, OSError):
        where = f"{error.filename}: " if error.filename else ""
        bad_path = error.filename and error.errno not in (errno.ENOSPC, errno.EDQUOT)
        return REFUSED if bad_path else FAILED, f"error: {where}{error.strerror or error}"
    if isinstance(error, MemoryError):
        return FAILED, "error: out of memory"
    if isinstance(error, InputError | StudyFailed | ClusterError | RunError):
        status = REFUSED if isinstance(error, InputError | ConfigError) else FAILED
        placed = "error: " in str(error).partition("\n")[0]
        return status, str(error) if placed else f"error: {error}"
    return None


@contextmanager
def _termination_as_interrupt() -> Iterator[None]:
    """Slurm and Ray stop a job with SIGTERM, and a closed terminal sends SIGHUP."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    # Under nohup, SIGHUP is ignored and must stay so.
    numbers = [n for n in (signal.SIGTERM, signal.SIGHUP) if signal.getsignal(n) == signal.SIG_DFL]
    for number in numbers:
        signal.signal(number, signal.default_int_handler)
    try:
        yield
    finally:
        for number in numbers:
            signal.signal(number, signal.SIG_DFL)
