"""Instances and their attributes. A client or server value is an instance or a type's name."""

from clismo.engine.linkage import inline, shared
from clismo.engine.memory import WORD
from clismo.engine.records.entities import CLIENT_SIZE, SERVER_SIZE, Instance, Server
from clismo.engine.records.plans import Shape
from clismo.engine.records.values import NAMES_END, List, Variables, Words
from clismo.engine.runtime import arena, callbacks, intrinsics, lists
from clismo.engine.state import Run
from clismo.ir.faults import Fault


@inline
def name_of(value: int) -> int:
    return value if value < NAMES_END else Instance(value).kind


@inline
def row_of(run: Run, shape: Shape, number: int) -> Words:
    return Words(run.values.address + (shape.start + number * shape.width) * WORD)


@inline
def initialise(run: Run, variables: Variables, shape: Shape, row: Words) -> None:
    """Gives an instance the design's values. A record that is used again keeps its lists."""
    for index in range(shape.scalars):
        variables[index] = row[index]
    if intrinsics.seldom(shape.variables > shape.scalars):
        initialise_lists(run, variables, shape, row)


@shared
def initialise_lists(run: Run, variables: Variables, shape: Shape, row: Words) -> None:
    for index in range(shape.scalars, shape.variables):
        if not variables[index]:
            variables[index] = lists.create(run).address
        lists.assign(run, List(variables[index]), List(row[index]))


@shared
def of_all(run: Run, shape: Shape) -> Variables:
    """The variables of every step, or of every simulation, side by side; then a signal for each."""
    stride = shape.variables * WORD
    start = arena.allocate(run, 2 * shape.count * stride)
    for number in range(shape.count):
        initialise(run, Variables(start + number * stride), shape, row_of(run, shape, number))
    return Variables(start)


@inline
def server_instance(run: Run, site: int, value: int) -> Server:
    if value >= NAMES_END:
        return Server(value)
    if run.live.instances[value] <= 0:
        callbacks.fail(run, Fault.NO_INSTANCE, site, value)
    return Server(run.live.instances[value])


@inline
def server_variables(run: Run, site: int, value: int) -> Variables:
    return Variables(server_instance(run, site, value).address + SERVER_SIZE)


@inline
def client_variables(run: Run, site: int, value: int) -> Variables:
    if value < NAMES_END:
        callbacks.fail(run, Fault.NO_INSTANCE, site, value)
    return Variables(value + CLIENT_SIZE)


@inline
def servers_of(run: Run, number: int, names: List) -> List:
    members = run.live.steps[number].own_pool.members
    return members if members else names
