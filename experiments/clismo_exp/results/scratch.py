"""Rows that may not fit the memory, in a temporary file."""

import os
from tempfile import TemporaryFile
from typing import Self

import numpy as np

from clismo_exp.array_types import Floats, Ints


class ScratchRows:
    """They come and go as arrays [column, row], and are numbered from 0."""

    def __init__(self, width: int) -> None:
        self._width, self._count = width, 0

    def __enter__(self) -> Self:
        self._file = TemporaryFile()
        return self

    def __exit__(self, *_: object) -> None:
        self._file.close()

    def append(self, columns: Floats) -> range:
        self._file.seek(0, os.SEEK_END)
        self._file.write(columns.T.tobytes())
        start, self._count = self._count, self._count + columns.shape[1]
        return range(start, self._count)

    def read(self, rows: range) -> Floats:
        """As many of them as there are."""
        size = self._width * np.dtype(np.float64).itemsize
        self._file.seek(rows.start * size)
        return np.frombuffer(self._file.read(len(rows) * size)).reshape(-1, self._width).T

    def take(self, rows: Ints) -> Floats:
        """In any order, with NaN for those beyond the last."""
        self._file.flush()
        # Mapped afresh each time, so that the pages do not stay with the process.
        mapped = np.memmap(self._file, np.float64, "r").reshape(-1, self._width)
        found: Floats = np.take(mapped, rows, axis=0, mode="clip")
        found[rows >= self._count] = np.nan
        return found.T
