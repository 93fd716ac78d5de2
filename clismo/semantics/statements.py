"""Checks the statements of a function's body. An error in one does not hide those in the next."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from clismo.semantics import calls, expressions, places
from clismo.semantics.declarations import RESERVED
from clismo.semantics.scope import Reported, Scope, convert, described, own_copy
from clismo.semantics.typed import (
    Apply,
    Bind,
    Block,
    Constant,
    Count,
    Expression,
    If,
    Jump,
    Return,
    Statement,
)
from clismo.semantics.types import BOOL, INT, ListOf
from clismo.syntax import tree
from clismo.syntax.diagnostics import Refusal
from clismo.syntax.position import Position

# Checks what a `return` gives, for the kind of function at hand.
Returner = Callable[[tree.Return], Expression | None]


class Body:
    def __init__(self, scope: Scope, returner: Returner) -> None:
        self.scope, self.returner = scope, returner
        self._loops = 0

    @contextmanager
    def _recovering(self) -> Iterator[None]:
        try:
            yield
        except Refusal as refusal:
            self.scope.checker.refusals.append(refusal)
        except Reported:
            pass

    def block(self, block: tree.Block) -> Block:
        statements: list[Statement] = []
        self.scope.depth += 1
        with self.scope.block():
            for node in block:
                with self._recovering():
                    statements += self._statement(node)
        self.scope.depth -= 1
        return tuple(statements)

    def _statement(self, node: tree.Statement) -> Block:
        scope = self.scope
        match node:
            case tree.Declaration(at, name, value):
                try:
                    return (self.declare(name, own_copy(expressions.check(scope, value), at), at),)
                except (Refusal, Reported):
                    scope.declare_broken(name)
                    raise
            case tree.Assignment(_, target, operator, value):
                return places.assign(scope, target, operator, value)
            case tree.Evaluation(at, tree.Call() as call):
                return calls.discard(scope, calls.check_call(scope, call), at)
            case tree.Evaluation(_, tree.Literal(_, str())) | tree.Jump(_, "pass"):
                return ()
            case tree.Evaluation(at, value):
                expressions.check(scope, value)
                raise Refusal("this value is not used", at, "return it, or assign it with =")
            case tree.Return(at):
                return (Return(self.returner(node), at),)
            case tree.Jump(at, word):
                if not self._loops:
                    raise Refusal(
                        f"{word} is outside any loop", at, "use return to leave a function"
                    )
                return (Jump(word == "endloop"),)
            case tree.If(at, branches, otherwise):
                checked = tuple(
                    (self._condition(b.condition), self.block(b.body)) for b in branches
                )
                return (If(checked, self.block(otherwise), at),)
            case tree.Count():
                return self._count(node)
        assert isinstance(node, tree.Walk)
        return self._walk(node)

    def declare(self, name: str, value: Expression, at: Position) -> Bind:
        if name in RESERVED:
            raise Refusal(f"'{name}' is reserved", at, "choose another name")
        local = self.scope.declare(name, value.type, at)
        return Bind(local, convert(value, local.type, at), at)

    def _condition(self, node: tree.Expression) -> Expression:
        with self._recovering():
            return expressions.condition(self.scope, node)
        return Constant(False, BOOL)

    def _bound(self, node: tree.Expression | None, default: int) -> Expression:
        if node:
            with self._recovering():
                return convert(expressions.check(self.scope, node), INT, node.at, "a loop's bound")
        return Constant(default, INT)

    def _loop_body(self, node: tree.Count | tree.Walk, value: Expression | None) -> Block:
        """`value` is that of the loop's variable; none if it has an error."""
        with self.scope.block():
            first = (self.declare(node.name, value, node.at),) if node.name and value else ()
            if node.name and not value:
                self.scope.declare_broken(node.name)
            self._loops += 1
            body = self.block(node.body)
            self._loops -= 1
        return (*first, *body)

    def _count(self, node: tree.Count) -> Block:
        start = self._bound(node.start, 0)
        stop = self._bound(node.stop, 0) if node.stop else None
        stride, counter = self._bound(node.stride, 1), self.scope.temporary(INT)
        return (Count(counter, start, stop, stride, self._loop_body(node, counter), node.at),)

    def _walk(self, node: tree.Walk) -> Block:
        scope, at, value = self.scope, node.at, None
        with self._recovering():
            found = expressions.check(scope, node.items)
            if not isinstance(found.type, ListOf):
                hint = f"to count, write `loop {node.name} from 0 to ...:`"
                raise Refusal(
                    f"a loop walks a list, not {described(found.type)}", node.items.at, hint
                )
            value = found
        if value is None:
            return self._loop_body(node, None)
        mark, items, index = len(scope.changes), scope.temporary(value.type), scope.temporary(INT)
        body = self._loop_body(node, expressions.item_of(items, index, at))
        length, zero, one = Apply("len", (items,), INT, at), Constant(0, INT), Constant(1, INT)
        return (
            Bind(items, scope.steady(value, mark, at), at),
            Count(index, zero, length, one, body, at),
        )


def falls_through(block: tree.Block) -> bool:
    return not any(map(_never_continues, block))


def _never_continues(node: tree.Statement) -> bool:
    match node:
        case tree.If(_, branches, otherwise):
            return not any(map(falls_through, (*(branch.body for branch in branches), otherwise)))
        case tree.Count(stop=None, body=body):
            return not _ends_loop(body)
    return isinstance(node, tree.Return)


def _ends_loop(block: tree.Block) -> bool:
    for node in block:
        match node:
            case tree.Jump(_, "endloop"):
                return True
            case tree.If(_, branches, otherwise):
                if any(map(_ends_loop, (*(branch.body for branch in branches), otherwise))):
                    return True
    return False
