"""Arrow arrays to and from NumPy and Python values.

`pyarrow.array` and `Array.to_numpy` import pandas where it is installed, which takes longer than
a small study. So these work on the buffers.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from clismo_exp.array_types import Floats, Ints

_DTYPES = {pa.float64(): np.float64, pa.int64(): np.int64, pa.int32(): np.int32}


def from_numpy(values: NDArray[Any], missing: NDArray[np.bool_] | None = None) -> pa.Array:
    """NaN becomes null, as do the `missing` places."""
    if missing is None and values.dtype == np.float64:
        missing = np.isnan(values)
    data = _bits(values) if values.dtype == np.bool_ else pa.py_buffer(np.ascontiguousarray(values))
    kind = pa.from_numpy_dtype(values.dtype)
    return pa.Array.from_buffers(kind, len(values), [_validity(missing), data])


def from_rows(matrix: NDArray[Any], missing: NDArray[np.bool_]) -> list[pa.Array]:
    """An array for each row. Slicing one long array is quicker than making thousands."""
    whole, length = from_numpy(matrix.ravel(), missing.ravel()), matrix.shape[1]
    return [whole.slice(row * length, length) for row in range(len(matrix))]


def from_values(values: Sequence[Any], kind: pa.DataType) -> pa.Array:
    """An array of numbers, bools, strings, bytes or flat lists. None becomes null."""
    missing = np.array([value is None for value in values], dtype=bool)
    if pa.types.is_list(kind):
        lists = [value or () for value in values]
        items = from_values([item for value in lists for item in value], kind.value_type)
        buffers = [_validity(missing), _offsets(lists)]
        return pa.Array.from_buffers(kind, len(values), buffers, children=[items])
    if kind in (pa.string(), pa.binary()):
        if kind == pa.string():
            values = [(value or "").encode(errors="replace") for value in values]
        buffers = [_validity(missing), _offsets(values), pa.py_buffer(b"".join(values))]
        return pa.Array.from_buffers(kind, len(values), buffers)
    dtype = np.bool_ if kind == pa.bool_() else _DTYPES[kind]
    numbers: NDArray[Any] = np.array([0 if value is None else value for value in values], dtype)
    return from_numpy(numbers, missing | (numbers != numbers))


def repeated(values: Sequence[Any], counts: Ints, kind: pa.DataType) -> pa.Array:
    """Each value, as many times as its count."""
    if kind in _DTYPES and None not in values:
        return from_numpy(np.repeat(np.array(values, _DTYPES[kind]), counts))
    return from_values(values, kind).take(from_numpy(np.repeat(np.arange(len(values)), counts)))


def names_at(names: Sequence[str], places: Ints) -> pa.Array:
    """As `Array.take`, which imports all of `pyarrow.compute`. A name holds no zero byte."""
    padded = np.array([name.encode() for name in names], np.bytes_)
    offsets = np.append(0, np.char.str_len(padded)[places].cumsum()).astype(np.int32)
    data = padded[places].view(np.uint8)
    buffers = [None, pa.py_buffer(offsets), pa.py_buffer(data[data != 0])]
    return pa.Array.from_buffers(pa.string(), len(places), buffers)


def to_numpy(array: pa.Array) -> NDArray[Any]:
    """A numeric array, as floats with NaN where it has nulls."""
    validity, data = array.buffers()
    stop = array.offset + len(array)
    values = np.frombuffer(data, _DTYPES[array.type], stop)[array.offset :]
    if not array.null_count:
        return values
    valid = np.unpackbits(np.frombuffer(validity, np.uint8), count=stop, bitorder="little")
    return np.where(valid[array.offset :], values, np.nan)


def to_matrix(table: pa.Table, names: Sequence[str]) -> Floats:
    """The named columns as an array [column, row]."""
    matrix = np.empty((len(names), table.num_rows))
    for row, name in zip(matrix, names, strict=True):
        if pieces := [to_numpy(chunk) for chunk in table.column(name).chunks if len(chunk)]:
            np.concatenate(pieces, out=row)
    return matrix


def table_from_rows(rows: Sequence[Sequence[Any]], schema: pa.Schema) -> pa.Table:
    columns = zip(*rows, strict=True) if rows else [()] * len(schema)
    arrays = [from_values(each, field.type) for each, field in zip(columns, schema, strict=True)]
    return pa.Table.from_arrays(arrays, schema=schema)


def _bits(flags: NDArray[np.bool_]) -> pa.Buffer:
    return pa.py_buffer(np.packbits(flags, bitorder="little"))


def _validity(missing: NDArray[np.bool_] | None) -> pa.Buffer | None:
    return _bits(~missing) if missing is not None and missing.any() else None


def _offsets(values: Sequence[Any]) -> pa.Buffer:
    return pa.py_buffer(np.cumsum([0, *map(len, values)], dtype=np.int32))
