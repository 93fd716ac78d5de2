"""Writes the code for a list in brackets. One that nothing can change is not built at all."""

from clismo.engine.memory import WORD
from clismo.engine.records.values import Items, List
from clismo.engine.runtime import intrinsics, lists
from clismo.ir.nodes import Call, Const
from clismo.native.codegen.frame import MEMBER, RUN, Frame
from clismo.native.writer import Value

# A literal list longer than this is copied from a table.
_LONG_LITERAL = 16


def is_fixed(frame: Frame, call: Call) -> bool:
    is_constant = all(isinstance(item, Const) for peer in frame.peers(call) for item in peer.args)
    # The checked build knows only the memory that was allocated.
    return is_constant and call.target not in frame.exposed_lists and not frame.code.module.checked


def write_literal(frame: Frame, call: Call) -> Value:
    code, count = frame.code, len(call.args)
    items = [item for peer in frame.peers(call) for item in peer.args]
    words = [frame.symbols.word(item) for item in items if isinstance(item, Const)]
    is_constant = len(words) == len(items)
    if is_fixed(frame, call):
        records = code.module.lists(words, len(frame.members))
        return _of_member(frame, records, lists.LIST_SIZE)
    target = frame.own_list()
    code.call(lists.resize, RUN, frame.site(call), target, count)
    start = code.load(List, target, "items")
    if is_constant and count > _LONG_LITERAL:
        source = _of_member(frame, code.module.table(words), count * WORD)
        code.call(intrinsics.move, start, source, count * WORD)
    else:
        for index, value in enumerate(frame.arguments(call)):
            code.put(Items, start, index, value)
    return target


def _of_member(frame: Frame, table: str, size: int) -> Value:
    code = frame.code
    offset = code.look_up(range(0, len(frame.members) * size, size), MEMBER)
    place = code.value("ptr", f"getelementptr inbounds i8, ptr {table}, {offset}")
    return code.value("i64", f"ptrtoint {place} to i64")
