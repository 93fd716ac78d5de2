"""The options that several commands share."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeAlias

import click

from clismo_exp.options import read_share

Decorator: TypeAlias = Callable[[Callable[..., None]], Callable[..., None]]

PATH = click.Path(path_type=Path, readable=False)  # whoever opens it has the better message
DESIGN = click.IntRange(0, 2**62)
_SECONDS = {"": 1, "s": 1, "m": 60, "h": 3600}
_MEMBERS_KEY = re.compile(r"\s*\w+\[.*?\]\.\w+(?=\s*=)")


def _assignments(_: click.Context, __: click.Parameter, texts: tuple[str, ...]) -> dict[str, str]:
    found: dict[str, str] = {}
    for text in texts:
        # A member's name may hold an equals sign.
        start = of_member.end() if (of_member := _MEMBERS_KEY.match(text)) else 0
        rest, _equals, value = text[start:].partition("=")
        key, value = (text[:start] + rest).strip(), value.strip()
        if not value or "." not in key:
            raise click.BadParameter(f"write Name.attribute=VALUE, not {text!r}")
        if key in found:
            raise click.BadParameter(f"{key} is given twice")
        found[key] = value
    return found


def _seconds(_: click.Context, __: click.Parameter, text: str | None) -> float | None:
    if text is None:
        return None
    if match := re.fullmatch(r"(\d+\.?\d*|\.\d+) ?([smh]?)", text):
        return float(match[1]) * _SECONDS[match[2]]
    raise click.BadParameter(f"write seconds, or a time such as 90s, 10m or 2h, not {text!r}")


def _together(*decorators: Any) -> Decorator:
    def decorate(function: Callable[..., None]) -> Callable[..., None]:
        for decorator in reversed(decorators):
            function = decorator(function)
        return function

    return decorate


json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON, for programs.")
simulation_option = click.option(
    "--simulation", metavar="NAME", help="Needed where the file has several."
)

# These two groups are the fields of `Options`.
design_options = _together(
    simulation_option,
    click.option(
        "--set",
        multiple=True,
        callback=_assignments,
        metavar="Name.attr=VALUE",
        help="Fix an attribute to a Clismo expression. Repeatable.",
    ),
    click.option(
        "--sweep",
        multiple=True,
        callback=_assignments,
        metavar="Name.attr=VALUES",
        help="Run 3..8, 0.5..2:0.25 or a,b,c. Repeat it for the full grid.",
    ),
    click.option(
        "--scenarios",
        metavar="FILE",
        help="Run a design for each row of a CSV file or workbook, with a column per attribute.",
    ),
    click.option("--sheet", metavar="NAME", help="The sheet of the --scenarios workbook."),
    click.option("--seed", type=int, metavar="N", help="[default: the model's, or 0]"),
)

study_options = _together(
    design_options,
    click.option(
        "--first", is_flag=True, help="Try the designs in order until one meets every require."
    ),
    click.option(
        "--sensitivity",
        callback=lambda _, __, text: None if text is None else read_share(text),
        metavar="SHARE",
        help="Move each numeric input down and up by this share, as 10%, and rank the effects.",
    ),
    click.option(
        "--guarantee",
        type=float,
        metavar="DELTA",
        help="Go on until the best design is within DELTA of the true best, with 95% probability.",
    ),
    click.option("--mode", type=click.Choice(["run", "optimize"]), help="[default: the model's]"),
    click.option(
        "--replications",
        type=int,
        metavar="N",
        help="For each design. [default: the model's, or 30]",
    ),
    click.option(
        "--precision",
        type=float,
        metavar="SHARE",
        help="Add replications until each interval is within this share of its mean, as 0.01.",
    ),
    click.option(
        "--budget",
        type=int,
        metavar="N",
        help="The replications of a search [default: until it has converged], and a design's most "
        "for --precision [default: 2000].",
    ),
    click.option(
        "--time-budget",
        callback=_seconds,
        metavar="TIME",
        help="End a search early, after a time such as 90s, 10m or 2h.",
    ),
    click.option("--log-clients", is_flag=True, help="Also write a row for each visit to a step."),
)

out_option = click.option(
    "--out",
    type=PATH,
    metavar="DIR",
    help="A new or empty folder, or an s3:// address. [default: results/STUDY-TIME]",
)

execution_options = _together(
    click.option("--workers", type=int, metavar="N", help="[default: one for each CPU]"),
    click.option("--report/--no-report", default=True, help="Write report.html at the end."),
    json_option,
)

address_options = _together(
    click.option(
        "--address",
        metavar="ADDRESS",
        help="local, auto, HOST:PORT or http://HOST:8265. [default: RAY_ADDRESS, or the config's]",
    ),
    click.option("--config", type=PATH, metavar="FILE", help="[default: ray_config.yaml]"),
)

detach_option = click.option(
    "--detach", is_flag=True, help="With an http address: return once the job is submitted."
)
