"""`clismo-exp validate`."""

from pathlib import Path
from typing import Any

import click

from clismo_exp.cli.options import DESIGN, PATH, json_option


@click.command()
@click.argument("folder", metavar="DIR", type=PATH)
@click.argument("file", type=PATH)
@click.option("--column", metavar="NAME", help="The waits or times. [default: the one named wait]")
@click.option("--from", "start", metavar="COLUMN", help="With --to: the time between two columns.")
@click.option("--to", "end", metavar="COLUMN")
@click.option("--measure", metavar="NAME", help="What they are: Step.wait, or Simulation.time.")
@click.option("--type", metavar="NAME", help="The log has only clients of this type.")
@click.option("--served", is_flag=True, help="The log lacks the waits of those who gave up.")
@click.option("--design", type=DESIGN, default=0, metavar="N", help="[default: 0]")
@click.option(
    "--where", multiple=True, metavar="CONDITION", help="Only rows with queue=sales. Repeatable."
)
@click.option("--time", metavar="COLUMN", help="When each began. [default: --from]")
@click.option("--date", metavar="COLUMN", help="The dates, if the times have none.")
@click.option("--dates", metavar="dmy|mdy", help="How to read 01/02/2027, if no date shows it.")
@click.option("--run", metavar="COLUMN", help="Each of its values answers to one replication.")
@click.option("--period", metavar="TIME", help="As 30m, or a number. [default: report_period, 1h]")
@click.option("--cycle", metavar="day|week", help="After which the periods repeat.")
@click.option("--log-unit", metavar="UNIT", help="Of the log's numbers. [default: the model's]")
@click.option("--unit", metavar="UNIT", help="The model's, if it has no time_unit.")
@click.option("--start-at", metavar="TIME", help="The model's time 0, if it has no start_at.")
@click.option("--sheet", metavar="NAME", help="Of a workbook.")
@json_option
def validate(folder: Path, file: Path, as_json: bool, **options: Any) -> None:
    """Set the waits or times in FILE beside those of the study in DIR, overall and by period.

    Says where they differ by more than chance.
    """
    from clismo_exp.cli.printing import print_found
    from clismo_exp.present.validation import ValidationResults
    from clismo_exp.results.reader import ResultFolder
    from clismo_exp.validating.request import ValidationRequest
    from clismo_exp.validating.validation import validate_file

    request = ValidationRequest(**options)
    print_found(ValidationResults(validate_file(ResultFolder(folder), file, request)), as_json)
