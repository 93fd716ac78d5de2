"""`clismo-exp`. Each command is loaded only when it is used, to keep start-up short."""

from importlib import import_module
from typing import Any

import click

from clismo_exp.cli.exits import reporting_errors
from clismo_exp.cli.startup import put_off_garbage_collection
from clismo_exp.version import __version__

COMMANDS = {
    "new": "Write a starter study, or a copy of a bundled one.",
    "studio": "Edit, watch and study models in your browser.",
    "fit": "Fit durations or arrivals in a data file, and print the lines for a model.",
    "check": "List a model's errors and warnings, and say what would be run.",
    "run": "Run a study on this machine's threads.",
    "submit": "Run a study on Ray: a private local one, or a cluster.",
    "status": "Show a study's progress and its track tree.",
    "show": "Show a study's answer, or one of its tables.",
    "report": "Write a study's report.html.",
    "export": "Write a study as an Excel workbook, or as CSV files.",
    "compare": "Compare two studies, paired where their seeds allow.",
    "validate": "Set the waits or times in a log beside a study's.",
    "resume": "Finish an interrupted study.",
    "cancel": "Stop a detached study.",
    "trace": "Show one replication, event by event.",
    "explain": "Show the compiler's stages, as text or pictures.",
    "lsp": "Serve an editor with errors, completion and help.",
}


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        command: click.Command = getattr(import_module(f"clismo_exp.cli.{cmd_name}"), cmd_name)
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl(list(COMMANDS.items()))

    def invoke(self, ctx: click.Context) -> Any:
        put_off_garbage_collection()
        with reporting_errors():
            return super().invoke(ctx)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="clismo-exp")
def main() -> None:
    """Simulate, compare and optimise queueing systems written in Clismo.

    Exit status: 0 done; 1 the study failed, or no design is feasible; 2 a bad model, option or
    file; 130 interrupted.
    """


if __name__ == "__main__":
    main(prog_name="clismo-exp")
