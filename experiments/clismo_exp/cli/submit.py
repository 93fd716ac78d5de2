"""`clismo-exp submit`."""

from pathlib import Path
from typing import Any

import click

from clismo_exp.cli.options import (
    PATH,
    address_options,
    detach_option,
    execution_options,
    out_option,
    study_options,
)


@click.command()
@click.argument("study", type=PATH)
@study_options
@out_option
@execution_options
@address_options
@detach_option
def submit(
    study: Path,
    out: Path | None,
    workers: int | None,
    report: bool,
    as_json: bool,
    address: str | None,
    config: Path | None,
    detach: bool,
    **options: Any,
) -> None:
    """Run STUDY on Ray: a private one on this machine, unless an address is given."""
    from clismo_cluster import find_target
    from clismo_exp.cli.starting import ExecutionOptions, start

    target = find_target(address, config, workers)
    start(study, options, out, ExecutionOptions(workers, report, as_json, target, detach))
