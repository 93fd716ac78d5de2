"""`clismo-exp fit`."""

from pathlib import Path
from typing import Any

import click

from clismo_exp.cli.options import PATH, json_option


@click.command()
@click.argument("file", type=PATH)
@click.option("--column", metavar="NAME", help="Durations: numbers, or lengths such as 00:03:20.")
@click.option("--from", "start", metavar="COLUMN", help="With --to: the time between two columns.")
@click.option("--to", "end", metavar="COLUMN")
@click.option(
    "--censored",
    metavar="CONDITION",
    help="The rows whose end was not seen: a column of yes and no, or as in outcome=answered.",
)
@click.option("--arrivals", metavar="COLUMN", help="Count these timestamps by period instead.")
@click.option("--period", metavar="TIME", help="Of arrivals, as 15m or 1h. [default: 30m]")
@click.option("--cycle", metavar="day|week", help="After which arrivals repeat. [default: week]")
@click.option("--by", metavar="COLUMN", help="A fit for each value of this column.")
@click.option(
    "--where",
    multiple=True,
    metavar="CONDITION",
    help="Only rows with queue=sales, queue!=a|b or talk>0. Repeatable.",
)
@click.option(
    "--time", metavar="COLUMN", help="Orders the durations. [default: --from, or the rows]"
)
@click.option("--date", metavar="COLUMN", help="The dates, if the timestamps have none.")
@click.option("--dates", metavar="dmy|mdy", help="How to read 01/02/2027, if no date shows it.")
@click.option("--unit", metavar="UNIT", help="The model's, from second to week. [default: minute]")
@click.option("--sheet", metavar="NAME", help="Of a workbook.")
@click.option(
    "--out",
    type=PATH,
    metavar="DIR",
    help="A new or empty folder. [default: results/fit-FILE-TIME]",
)
@json_option
def fit(file: Path, out: Path | None, as_json: bool, **options: Any) -> None:
    """Fit a distribution to the durations in FILE, or a table to its arrivals.

    Prints the lines to paste into a model, and writes a page of charts.
    """
    from clismo_exp.api_fitting import check_out
    from clismo_exp.cli.printing import print_found
    from clismo_exp.fitting.fits import fit_file
    from clismo_exp.fitting.request import FitRequest
    from clismo_exp.present.fits.results import FitResults
    from clismo_exp.store.folder import dated, new_folder

    request = FitRequest(**options)
    if out is not None:
        check_out(out)
    results = FitResults(fit_file(file, request))
    results.write(new_folder(out, dated(f"fit-{file.stem}")))
    print_found(results, as_json)
