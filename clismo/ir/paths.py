"""Where control can go in a block."""

from clismo.ir.nodes import Block, Break, Continue, If, Loop, Return


def falls_through(block: Block) -> bool:
    """Whether its end can be reached. Only its last statement may prevent that."""
    match block[-1] if block else None:
        case Return() | Break() | Continue():
            return False
        case If(_, then, otherwise):
            return falls_through(then) or falls_through(otherwise)
        case Loop(body):
            return _breaks(body)
    return True


def _breaks(block: Block) -> bool:
    return any(
        isinstance(each, Break) or (isinstance(each, If) and _breaks(each.then + each.otherwise))
        for each in block
    )
