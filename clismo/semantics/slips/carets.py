"""`10^4`, which is 14."""

from collections.abc import Iterator

from clismo.semantics.slips.code import Code
from clismo.semantics.typed import Action, Constant
from clismo.semantics.types import INT
from clismo.syntax.diagnostics import Diagnostic, warning

_ON_BITS = ("bit_and", "bit_or", "shl", "shr", "invert", "bin")


def carets_for_powers(code: Code) -> Iterator[Diagnostic]:
    """Code that works on bits in other ways means its `^`, and `x ^ 1` flips a switch."""
    for nodes in code.nodes.values():
        on_ints = [node for node in nodes if isinstance(node, Action) and INT in node.types]
        works_on_bits = any(action.callee in _ON_BITS for action in on_ints)
        for action in on_ints:
            if action.callee != "bit_xor":
                continue
            match action.arguments:
                case Constant(value=int(left)), Constant(value=int(right)):
                    message = f"{left} ^ {right} is {left ^ right}: '^' is exclusive or"
                case _, Constant(value=1):
                    continue
                case _ if works_on_bits:
                    continue
                case _:
                    message = "'^' is exclusive or"
            yield warning(f"{message}, not a power", action.at, "a power is written '**'")
