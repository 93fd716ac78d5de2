"""`clismo-exp compare`."""

from pathlib import Path

import click

from clismo_exp.cli.options import DESIGN, PATH, json_option


@click.command()
@click.argument("first", metavar="A", type=PATH)
@click.argument("second", metavar="B", type=PATH)
@click.option("--design-a", type=DESIGN, metavar="N", help="[default: A's best, or else 0]")
@click.option("--design-b", type=DESIGN, metavar="N", help="[default: B's best, or else 0]")
@click.option("--all", "everything", is_flag=True, help="Every measure that both have.")
@json_option
def compare(
    first: Path,
    second: Path,
    design_a: int | None,
    design_b: int | None,
    everything: bool,
    as_json: bool,
) -> None:
    """Compare the studies in the result folders A and B, paired if they have one seed."""
    from clismo_exp.cli.printing import print_found
    from clismo_exp.present.comparison import Comparison
    from clismo_exp.results.comparing import Side
    from clismo_exp.results.reader import ResultFolder

    sides = Side(ResultFolder(first), design_a), Side(ResultFolder(second), design_b)
    print_found(Comparison(*sides, everything), as_json)
