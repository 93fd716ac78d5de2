"""Pickling for the trip to a worker and back."""

from collections.abc import Callable
from pickle import PickleBuffer

import cloudpickle

from clismo_cluster.errors import ClusterError


def pack(value: object, keep_apart: Callable[[PickleBuffer], None] | None = None) -> bytes:
    """Pickle a value, lambdas and a notebook's functions included."""
    try:
        payload: bytes = cloudpickle.dumps(value, protocol=5, buffer_callback=keep_apart)
    except Exception as error:
        raise ClusterError(f"cannot send a value between processes: {error}") from error
    return payload
