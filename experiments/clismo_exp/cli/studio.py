"""`clismo-exp studio`."""

from pathlib import Path

import click

from clismo.syntax.printing import printable
from clismo_exp.cli.options import PATH
from clismo_exp.cli.startup import resume_garbage_collection


@click.command()
@click.argument("path", metavar="[FILE|FOLDER]", type=PATH, default=".")
@click.option(
    "--port", type=click.IntRange(0, 65535), default=0, metavar="N", help="[default: a free one]"
)
@click.option("--no-browser", is_flag=True, help="Only print the address.")
def studio(path: Path, port: int, no_browser: bool) -> None:
    """Edit, watch and study the models in FOLDER, or beside FILE, in your browser.

    It listens only on this machine, and only for the address that it prints. Ctrl-C stops it.
    """
    from clismo_exp.studio.server import serve

    resume_garbage_collection()
    serve(path, port, not no_browser, _announce)


def _announce(folder: Path, address: str) -> None:
    click.echo(printable(f"The studio for {folder} is at this address. Ctrl-C stops it."), err=True)
    click.echo(address)
