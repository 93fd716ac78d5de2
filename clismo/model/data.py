"""The data files of a model, each column read once."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from clismo.ir.faults import Fault
from clismo.ir.operations import OperationError


class Data:
    """Finds files in `folder`, or where `places` says. It is pickled with what it has read."""

    def __init__(self, folder: Path, places: Mapping[str, Path | str] | None = None) -> None:
        self.folder = folder.absolute()
        self.places = dict(places or {})
        self.files: dict[str, Path] = {}
        self.arrays: dict[tuple[str, str], Any] = {}

    def column(self, file: str, name: str) -> Sequence[float]:
        if (file, name) not in self.arrays:
            # These import NumPy, which a model without data does not need in order to be checked.
            from clismo.data.columns import read_column
            from clismo.data.tables import TableError

            path = Path(self.places.get(file, self.folder / file))
            try:
                self.arrays[file, name] = read_column(path, name)
            except TableError as error:
                raise OperationError(Fault.BAD_VALUE, str(error)) from None
            self.files[file] = path
        # Unlike the array, a view of its memory gives Python's own floats.
        return memoryview(self.arrays[file, name]).toreadonly()
