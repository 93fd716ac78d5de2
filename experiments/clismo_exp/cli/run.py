"""`clismo-exp run`."""

from pathlib import Path
from typing import Any

import click

from clismo_exp.cli.options import PATH, execution_options, out_option, study_options


@click.command()
@click.argument("study", type=PATH)
@study_options
@out_option
@execution_options
def run(
    study: Path, out: Path | None, workers: int | None, report: bool, as_json: bool, **options: Any
) -> None:
    """Run STUDY on this machine's threads. The results are those that `submit` gives."""
    from clismo_exp.cli.starting import ExecutionOptions, start

    start(study, options, out, ExecutionOptions(workers, report, as_json))
