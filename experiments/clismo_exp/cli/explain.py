"""`clismo-exp explain`."""

from pathlib import Path
from typing import Any

import click

from clismo.syntax.printing import printable
from clismo_exp.cli.options import PATH, simulation_option
from clismo_exp.errors import InputError

FORMATS = {  # the first is the default
    "ast": ("text", "json", "svg"),
    "types": ("text", "json"),
    "ir": ("text",),
    "dag": ("svg",),
    "llvm": ("text",),
    "network": ("text", "json", "svg"),
    "genes": ("text", "json"),
}


@click.command()
@click.argument("study", type=PATH)
@click.option("--stage", type=click.Choice(list(FORMATS)), default="ir", show_default=True)
@click.option(
    "--function", metavar="NAME", help="One part, as Desk.attend_client, Desk or a helper."
)
@click.option(
    "--format",
    type=click.Choice(["text", "json", "svg"]),
    help="[default: as --out ends, or text; svg for dag]",
)
@click.option("--out", type=PATH, metavar="FILE", help="A new file. [default: standard output]")
@click.option("--optimised", is_flag=True, help="For llvm: the engine and the model, as they run.")
@simulation_option
def explain(study: Path, stage: str, format: str | None, out: Path | None, **rest: Any) -> None:
    """Show one stage of compiling STUDY.

    \b
    ast      the syntax tree; its JSON can be run in place of the source
    types    the inferred types
    ir       the simplified form
    dag      the expressions as a picture, with shared subexpressions marked
    llvm     the native code
    network  the steps and the ways between them
    genes    what a search varies, with each domain
    """
    from clismo_exp.present.explain.stages import StageOptions, show_stage

    by_ending = {".json": "json", ".svg": "svg"}.get(out.suffix) if out else None
    options = StageOptions(stage, format or by_ending or FORMATS[stage][0], **rest)
    if options.format not in FORMATS[stage]:
        raise InputError(f"--stage {stage} comes as {' or '.join(FORMATS[stage])}")
    if options.optimised and (stage != "llvm" or options.function):
        raise InputError("--optimised is for --stage llvm of the whole file, where all is inlined")
    if stage == "network" and options.function:
        raise InputError("the network is of the whole simulation: leave out --function")
    text = show_stage(study, options).rstrip("\n")
    if out is None:
        click.echo(printable(text) if options.format == "text" else text)
        return
    with out.open("x", encoding="utf-8") as file:
        file.write(f"{text}\n")
