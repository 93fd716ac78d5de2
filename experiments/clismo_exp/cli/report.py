"""`clismo-exp report`."""

from pathlib import Path

import click

from clismo_exp.cli.options import PATH


@click.command()
@click.argument("folder", metavar="DIR", type=PATH)
def report(folder: Path) -> None:
    """Write report.html for the study in DIR, which may still be running, and print its path."""
    from clismo_exp.present.report.page import write_report

    click.echo(bytes(write_report(folder)))  # exact, even if the name is not UTF-8
