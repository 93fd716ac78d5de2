"""A result folder as Python's users get it: one that can also show its answer."""

import os
from pathlib import Path
from typing import TYPE_CHECKING

from clismo_exp.places import place_name
from clismo_exp.present.notebook import show_tables_as_html
from clismo_exp.results.reader import ResultFolder

if TYPE_CHECKING:
    from clismo.native import CompiledModel


class Results(ResultFolder):
    """A study's tables as Arrow tables, each read when it is first used. It prints its answer."""

    def __init__(self, folder: Path, compiled: "CompiledModel | None" = None) -> None:
        super().__init__(folder, compiled)
        show_tables_as_html()

    def __repr__(self) -> str:
        return f"<Results of {self.manifest.study} in {place_name(self.folder)}: {self.status}>"

    def __str__(self) -> str:
        from clismo_exp.present.answer.compose import compose
        from clismo_exp.present.answer.text import blocks_text

        return blocks_text(compose(self))

    def _repr_html_(self) -> str:
        from clismo_exp.present.answer.compose import compose
        from clismo_exp.present.answer.html import blocks_html

        return blocks_html(compose(self))


def open_results(folder: str | os.PathLike[str]) -> Results:
    """Open a result folder, also while its study runs. Raises InputError if it is not one."""
    return Results(Path(folder))
