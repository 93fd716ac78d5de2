"""The code by which `ready()` notes what it reads, and other functions say what they change."""

from clismo.engine.memory import WORD
from clismo.engine.records.entities import Client
from clismo.engine.runtime import signals
from clismo.engine.state import Run
from clismo.native.codegen.frame import RUN, Frame
from clismo.native.writer import Value, integer
from clismo.semantics.types import CLIENT, SERVER, STEP, Scalar, Type


def note_read(frame: Frame, signal: Value) -> None:
    if frame.is_condition:
        frame.code.call(signals.note_read, RUN, signal)


def note_change(frame: Frame, signal: Value) -> None:
    frame.code.call(signals.note_change, RUN, signal)


def note_read_of_counts(frame: Frame, kind: Type, owner: Value) -> None:
    if not frame.is_condition:
        return
    code = frame.code
    if kind in (STEP, CLIENT):
        note_read(
            frame, code.call(signals.of_step if kind == STEP else signals.of_type, RUN, owner)
        )
    else:
        path = "live.conditions.servers" if kind == SERVER else "live.conditions.totals"
        note_read(frame, code.load(Run, RUN, path))


def signal_of_instance(frame: Frame, kind: Scalar, instance: Value) -> Value:
    """A client has one for all its attributes, and the servers have one between them."""
    if kind == CLIENT:
        return frame.code.load(Client, instance, "signal")
    return frame.code.load(Run, RUN, "live.conditions.servers")


def signal_of_attribute(
    frame: Frame, kind: Scalar, owner: Value, variables: Value, column: int
) -> Value:
    """Those of steps and simulations lie after all their variables, in the same order."""
    if kind in (CLIENT, SERVER):
        return signal_of_instance(frame, kind, owner)
    table = frame.symbols.layout.tables[kind]
    offset = (len(table.names) * table.variables + column) * WORD
    return frame.code.binary("add", variables, integer(offset))
