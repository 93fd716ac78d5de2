# mypy: disable-error-code="empty-body"
"""The model's functions, as the engine calls them; `native/hooks.py` generates them.

`key` starts the call's random stream. Durations come back in ticks. A hook is named after the
function that it calls, and gives the stated default where the model has none.
"""

from clismo.engine.linkage import external
from clismo.engine.state import Client, Floats, Run, Server, Step

EXIT = -1
DEFAULT = -2


@external
def init_simulation(run: Run, key: int) -> None: ...


@external
def init_step(run: Run, key: int, step: Step) -> None: ...


@external
def init_server(run: Run, key: int, server: Server) -> None: ...


@external
def init_client(run: Run, key: int, client: Client) -> None: ...


@external
def on_warmup(run: Run, key: int) -> None: ...


@external
def arrive(run: Run, key: int, kind: int) -> int: ...


@external
def batch(run: Run, key: int, kind: int) -> int:
    """Default 1."""


@external
def initial(run: Run, key: int, kind: int) -> int: ...


@external
def entry(run: Run, key: int, client: Client) -> int:
    """A step's number, `EXIT`, or `DEFAULT`."""


@external
def balk(run: Run, key: int, step: Step, client: Client) -> bool: ...


@external
def priority(run: Run, key: int, step: Step, client: Client) -> int:
    """An int that sorts as the model's number does; default 0."""


@external
def patience(run: Run, key: int, step: Step, client: Client) -> int:
    """Default `NEVER`."""


@external
def divert(run: Run, key: int, step: Step, client: Client) -> int:
    """Default `EXIT`."""


@external
def route(run: Run, key: int, step: Step, client: Client) -> int:
    """A step's number, `EXIT`, or `DEFAULT`."""


@external
def attend_client(run: Run, key: int, step: Step, server: Server, client: Client) -> int: ...


@external
def on_server_out(run: Run, key: int, step: Step, server: Server, client: Client) -> None: ...


@external
def turnaround(run: Run, key: int, step: Step, server: Server, client: Client) -> int:
    """Default 0."""


@external
def can_fail(run: Run, step: Step, server: Server) -> bool: ...


@external
def time_to_failure(run: Run, key: int, step: Step, server: Server) -> int: ...


@external
def repair_time(run: Run, key: int, step: Step, server: Server) -> int: ...


@external
def measure(run: Run, key: int, output: Floats) -> int:
    """Writes the objective, the metrics and the sides of each `require`; gives their count."""
