"""Python's garbage collector, set for a short command or for a server."""

import atexit
import gc


def put_off_garbage_collection() -> None:
    """Sweeping what imports make, on the way in and again at exit, is a fifth of a small run."""
    gc.set_threshold(1_000_000)
    atexit.register(gc.freeze)


def resume_garbage_collection() -> None:
    """A server runs all day, and would otherwise hold each request's garbage for thousands more."""
    gc.freeze()
    gc.set_threshold(10_000)
