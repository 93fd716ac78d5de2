"""`clismo-exp lsp`."""

from pathlib import Path

import click

from clismo_exp.cli.options import PATH
from clismo_exp.cli.startup import resume_garbage_collection
from clismo_exp.systems import private_input


@click.command()
@click.option(
    "--write-grammar",
    "folder",
    type=PATH,
    metavar="DIR",
    help="Write the TextMate grammar there, as a VS Code extension, and stop.",
)
@click.option("--stdio", is_flag=True, hidden=True, expose_value=False)  # some editors add it
def lsp(folder: Path | None) -> None:
    """Serve an editor with errors, completion, help on hover, definitions and highlighting.

    The editor starts it, and speaks the Language Server Protocol on its standard input and output.
    """
    if folder:
        from clismo_exp.editor.vscode import write_extension

        write_extension(folder)
        click.echo(f"Wrote the grammar in {folder}.", err=True)
    else:
        from clismo_exp.editor.server import server

        resume_garbage_collection()
        server.start_io(private_input())
