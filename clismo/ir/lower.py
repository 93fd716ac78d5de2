"""Typed AST to IR.

Afterwards every value has a name, every expression is one call, and the only control flow is
`If` with two blocks, `Loop`, `Break`, `Continue` and `Return`.
"""

from clismo.ir import nodes
from clismo.ir.nodes import Break, Call, Const, Continue, If, Loop, Operand, Return, Statement, Var
from clismo.semantics import typed
from clismo.semantics.types import BOOL, INT, Type
from clismo.syntax.position import Position

# A longer run of `elif`, `and` or `or` is laid flat, so that the IR stays shallow.
MOST_NESTED = 3


def lower(function: typed.Function) -> nodes.Function:
    params = tuple(Var(each.name, each.type) for each in function.params)
    body = _Lowering().block(function.body)
    return nodes.Function(
        function.name,
        function.owner,
        function.specs,
        params,
        function.result,
        body,
        function.at,
        function.relation,
    )


class _Lowering:
    def __init__(self) -> None:
        self.out: list[Statement] = []
        self.count = 0

    def fresh(self, type: Type) -> Var:
        self.count += 1
        return Var(f"%t{self.count}", type)

    def call(self, callee: str, args: tuple[Operand, ...], type: Type, at: Position) -> Var:
        target = self.fresh(type)
        self.out.append(Call(target, callee, args, at))
        return target

    def block(self, block: typed.Block, *first: Statement) -> nodes.Block:
        outer, self.out = self.out, list(first)
        for statement in block:
            self.statement(statement)
            if isinstance(statement, typed.Return | typed.Jump):
                break
        inner, self.out = self.out, outer
        return tuple(inner)

    def value(self, node: typed.Expression, target: Var | None = None) -> Operand:
        """Puts the value in `target` if that saves a move."""
        match node:
            case typed.Constant(value, type):
                return Const(value, type)
            case typed.Local(name, type):
                return Var(name, type)
            case typed.Let(statements, value):
                for statement in statements:
                    self.statement(statement)
                return self.value(value, target)
        args = tuple([self.value(each) for each in node.args])
        target = target or self.fresh(node.type)
        self.out.append(Call(target, node.callee, args, node.at))
        return target

    def bind(self, target: Var, node: typed.Expression, at: Position) -> Var:
        if (value := self.value(node, target)) != target:
            self.out.append(Call(target, "move", (value,), at))
        return target

    def statement(self, node: typed.Statement) -> None:
        match node:
            case typed.Bind(local, value, at):
                self.bind(Var(local.name, local.type), value, at)
            case typed.Do(callee, args, at):
                operands = tuple([self.value(each) for each in args])
                self.out.append(Call(None, callee, operands, at))
            case typed.If(branches) if len(branches) > MOST_NESTED:
                self.flat_branches(node)
            case typed.If(((condition, then), *rest), otherwise, at):
                test = self.value(condition)
                others = (typed.If(tuple(rest), otherwise, at),) if rest else otherwise
                self.out.append(If(test, self.block(then), self.block(others)))
            case typed.If(_, otherwise):
                self.out += self.block(otherwise)
            case typed.Count():
                self.loop(node)
            case typed.Jump(ends_loop):
                self.out.append(Break() if ends_loop else Continue())
            case typed.Return(result, at):
                operand = self.value(result) if result else None
                self.out.append(Return(operand, at))

    def flat_branches(self, node: typed.If) -> None:
        pending = self.call("move", (Const(True, BOOL),), BOOL, node.at)
        taken = typed.Bind(typed.Local(pending.name, BOOL), typed.Constant(False, BOOL), node.at)
        for condition, body in node.branches:
            branch = typed.If(((condition, (taken, *body)),), (), node.at)
            self.out.append(If(pending, self.block((branch,)), ()))
        self.out.append(If(pending, self.block(node.otherwise), ()))

    def fixed(self, node: typed.Expression, at: Position) -> Operand:
        """A value that the body of a loop cannot change."""
        return (
            self.value(node)
            if isinstance(node, typed.Constant)
            else self.bind(self.fresh(INT), node, at)
        )

    def loop(self, node: typed.Count) -> None:
        at, counter = node.at, Var(node.counter.name, INT)
        upcoming = self.bind(self.fresh(INT), node.start, at)
        stop = self.fixed(node.stop, at) if node.stop else None
        stride = self.fixed(node.stride, at)
        if not (isinstance(stride, Const) and stride.value):
            self.out.append(Call(None, "check_stride", (stride,), at))
        head = self.end_test(upcoming, stop, stride, at) if stop else ()
        advance = (
            Call(counter, "move", (upcoming,), at),
            Call(upcoming, "add", (upcoming, stride), at),
        )
        self.out.append(Loop(self.block(node.body, *head, *advance), at))

    def end_test(self, upcoming: Var, stop: Operand, stride: Operand, at: Position) -> nodes.Block:
        def when(relation: str) -> nodes.Block:
            done = self.fresh(BOOL)
            return Call(done, relation, (upcoming, stop), at), If(done, (Break(),), ())

        if isinstance(stride, Const):
            return when("ge" if int(stride.value) > 0 else "le")
        return (If(self.call("gt", (stride, Const(0, INT)), BOOL, at), when("ge"), when("le")),)
