"""The two ways from native code to Python: asking for something, and failing."""

from enum import IntEnum

from clismo.engine.linkage import rare, shared
from clismo.engine.runtime import intrinsics
from clismo.engine.state import Run
from clismo.ir.faults import Fault

# Beside the members of Fault: Python works out the error from the operation and its operands,
REFUSED = -1
# or already holds the exception that a request raised.
RAISED = -2

NO_SITE = -1


class HostCall(IntEnum):
    OPERATION = 0
    EVENT = 1
    FLUSH_LOG = 2
    FLUSH_POOLED = 3


@shared
def ask(run: Run, request: HostCall, site: int) -> int:
    """Python reads `run.arguments`, and answers in the first of them."""
    run.site = site
    run.answered = False
    intrinsics.call(run.host, request)
    if not run.answered:
        run.fault = RAISED
        intrinsics.escape(run.escape)
    return run.arguments[0]


@rare
def fail(run: Run, fault: Fault, site: int, detail: int) -> None:
    run.arguments[0] = detail
    run.fault = fault
    run.site = site
    intrinsics.escape(run.escape)


@rare
def refuse_operands(run: Run, site: int) -> None:
    """Ends the run at an operation that cannot take the operands in `run.arguments`."""
    run.fault = REFUSED
    run.site = site
    intrinsics.escape(run.escape)


@rare
def refuse(run: Run, site: int, first: int, second: int) -> None:
    run.arguments[0] = first
    run.arguments[1] = second
    refuse_operands(run, site)
