"""Sparing a study Python's garbage collector, in a process that is not ours."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager

_OBJECTS_BETWEEN_COLLECTIONS = 200_000


@contextmanager
def collecting_seldom() -> Iterator[None]:
    """At its usual rate it takes up to a quarter of a study of many designs or columns."""
    usual = gc.get_threshold()
    # It may be off, or a study on another thread may have raised it, and will put it back.
    is_ours = 0 < usual[0] < _OBJECTS_BETWEEN_COLLECTIONS
    if is_ours:
        gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    try:
        yield
    finally:
        if is_ours:
            gc.set_threshold(*usual)
