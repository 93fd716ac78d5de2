"""The options that decide a study's numbers. Where it runs, and on how many workers, does not."""

import math
from dataclasses import dataclass, field
from typing import Literal, TypeAlias

from clismo_exp.errors import InputError

# Under `--guarantee`. With fewer replications Student's t is too wide to settle any design, and
# without a most, a design right on a requirement's limit would be run for ever.
LEAST_FOR_GUARANTEE, MOST_FOR_GUARANTEE = 20, 100_000

MAX_WORKERS = 1_000_000
MAX_SEARCHES = 1000  # side by side: the driver holds each one's surrogates and archive
MAX_SEED = 2**63 - 1
MAX_REPLICATIONS = 1_000_000_000  # the search numbers its own from here, to keep these fresh

_NO_SHARE = "--sensitivity is a share above 0 and below 100%, such as 10% or 0.1, not {!r}"

Kind: TypeAlias = Literal["run", "sweep", "search"]


@dataclass(frozen=True)
class Options:
    """None leaves the choice to the model. Values are Clismo text, as on the command line."""

    simulation: str | None = None
    mode: str | None = None
    seed: int | None = None
    replications: int | None = None
    precision: float | None = None
    budget: int | None = None
    time_budget: float | None = None
    log_clients: bool = False
    set: dict[str, str] = field(default_factory=dict)
    sweep: dict[str, str] = field(default_factory=dict)
    scenarios: str | None = None
    sheet: str | None = None
    first: bool = False
    sensitivity: float | None = None
    guarantee: float | None = None

    def __post_init__(self) -> None:
        check_count("--seed", self.seed, 0, MAX_SEED)
        check_count("--replications", self.replications, 1, MAX_REPLICATIONS)
        check_count("--budget", self.budget, 1, MAX_REPLICATIONS)
        if self.mode not in (None, "run", "optimize"):
            raise InputError(f"--mode is run or optimize, not {self.mode!r}")
        if self.precision is not None and not 0 <= self.precision < 1:
            raise InputError(
                f"--precision is a share of the mean, such as 0.01 for 1%, not {self.precision}"
            )
        if self.time_budget is not None and not 0 < self.time_budget < math.inf:
            raise InputError(f"--time-budget must be above 0 seconds, not {self.time_budget}")
        if self.first and self.mode == "optimize":
            raise InputError("--first tries given designs; drop --mode optimize")
        if self.sheet is not None and self.scenarios is None:
            raise InputError("--sheet names a sheet of the --scenarios workbook, and there is none")
        if self.first and not self.varies:
            raise InputError("--first needs designs to try: give --sweep or --scenarios")
        if self.guarantee is not None and not 0 < self.guarantee < math.inf:
            raise InputError(
                f"--guarantee is a margin above 0, in the objective's units, not {self.guarantee}"
            )
        if self.guarantee and (self.first or self.sensitivity):
            raise InputError("--first and --sensitivity seek no best design; drop --guarantee")
        if self.sensitivity is not None and not 0 < self.sensitivity < 1:
            raise InputError(_NO_SHARE.format(self.sensitivity))
        if self.sensitivity and (self.varies or self.mode == "optimize"):
            raise InputError(
                "--sensitivity moves the inputs of one design. Choose that first, and then give "
                "its best.csm, or its values with --set"
            )

    @property
    def varies(self) -> bool:
        return bool(self.sweep) or self.scenarios is not None


def read_share(text: str) -> float:
    """The value of `--sensitivity`: "10%", or "0.1"."""
    try:
        return float(text.removesuffix("%")) / (100 if text.endswith("%") else 1)
    except ValueError:
        raise InputError(_NO_SHARE.format(text)) from None


def check_count(option: str, value: int | None, low: int, high: int) -> None:
    if value is not None and not (isinstance(value, int) and low <= value <= high):
        raise InputError(f"{option} takes a whole number from {low:,} to {high:,}, not {value!r}")
