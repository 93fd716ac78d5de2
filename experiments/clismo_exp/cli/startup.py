"""What both commands do first."""

import atexit
import gc


def spare_the_collector() -> None:
    """Sweeping what imports make, on the way in and again at exit, is a fifth of a small run."""
    gc.set_threshold(1_000_000)
    atexit.register(gc.freeze)


def collect_as_a_server() -> None:
    """It runs all day, and would otherwise hold each request's garbage for thousands more."""
    gc.freeze()
    gc.set_threshold(10_000)
