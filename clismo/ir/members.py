"""From a family, which was checked and lowered once, to a structure for each of its members.

A family's code has free variables for what differs between members, such as "@self" and "@i".
Each member's is the same code with constants in their place, so native code shares one body.
"""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from functools import cache

from clismo.ir.foresight import Foresight
from clismo.ir.lower import Choices
from clismo.ir.member_reads import with_members_reads
from clismo.ir.nodes import (
    Attribute,
    Block,
    Call,
    Const,
    Function,
    If,
    Loop,
    Operand,
    Program,
    Return,
    Statement,
    Structure,
    Var,
    calls_in,
    walk,
)
from clismo.semantics.checker import Checked
from clismo.semantics.declarations import NAMED_KINDS
from clismo.semantics.membership import family_name, standard_key
from clismo.semantics.types import Scalar
from clismo.semantics.vocabulary import ENGINE_FUNCTIONS
from clismo.syntax.diagnostics import Refusal

# These may well read an empty cell and never be called, as for a machine that never fails.
_SELDOM_CALLED = ("repair_time", "divert")


def with_members(program: Program, choices: Choices, checked: Checked) -> tuple[Program, Choices]:
    """Raises `Refusal` for what is wrong only in some member."""
    if not program.families:
        return program, choices
    members = _Members(program, checked)
    structures = {each.name: each for s in program.structures.values() for each in members.of(s)}
    expanded = replace(
        program,
        structures=structures,
        attributes={each.key: each for each in members.attributes()},
        client_types=tuple(dict.fromkeys(members.spelt_out(program.client_types))),
        tracked=tuple(members.keys(program.tracked)),
    )
    _refuse_empty_cells(expanded)
    choices = {
        key: {text: members.first_value(key, value) for text, value in by_text.items()}
        for key, by_text in choices.items()
    }
    return with_members_reads(expanded, program), choices


class _Members:
    def __init__(self, program: Program, checked: Checked) -> None:
        self._program, self._checked = program, checked
        self._families = program.families
        self.spelt_out = cache(program.spelt_out)  # so that members share their long lists of names

    def of(self, structure: Structure) -> Iterator[Structure]:
        if structure.name not in self._families:
            name = structure.name
            functions = (replace(f, specs=self._specs(name, f, {})) for f in structure.functions)
            yield replace(structure, functions=tuple(functions))
            return
        for member in self._families[structure.name].members:
            functions = (
                self._function(each, member)
                for each in structure.functions
                if each.name != "possible"
                or f"{member}.{each.specs[0]}" not in self._checked.units.fixed
            )
            yield replace(structure, name=member, functions=tuple(functions))

    def attributes(self) -> Iterator[Attribute]:
        """A member's own value stands in place of its family's."""
        written = self._program.attributes
        for attribute in written.values():
            family = self._families.get(family_name(attribute.owner))
            if family is None:
                yield attribute
            elif attribute.owner != family.name:
                yield replace(attribute, value=self._function(attribute.value, attribute.owner))
            else:
                differs = any(_free_variables(attribute.value.body))
                for member in family.members:
                    if f"{member}.{attribute.name}" not in written:
                        value = attribute.value
                        value = self._function(value, member) if differs else value
                        yield replace(attribute, owner=member, value=value)

    def keys(self, keys: Iterable[str]) -> Iterator[str]:
        """In the order of the members."""
        names: dict[str, list[str]] = {}
        for key in keys:
            owner, _, name = key.rpartition(".")
            names.setdefault(owner, []).append(name)
        for owner, attributes in names.items():
            yield from (
                f"{each}.{name}" for each in self.spelt_out((owner,)) for name in attributes
            )

    def first_value(self, key: str, value: Function) -> Function:
        """A value that a sweep gives to one member, or to all alike."""
        owner = standard_key(self._families, key).rpartition(".")[0]
        if owner in self._families and any(_free_variables(value.body)):
            hint = "sweep an attribute of the simulation, and let the members' follow from it"
            raise Refusal(f"each value of {key} must be the same for all members", value.at, hint)
        is_member = family_name(owner) != owner
        return self._function(value, owner) if is_member else value

    def _specs(
        self, owner: str, function: Function, constants: Mapping[str, int | str]
    ) -> tuple[str, ...]:
        engine = ENGINE_FUNCTIONS[self._program.structures[owner].kind].get(function.name)
        if engine is None or engine.specs not in NAMED_KINDS:
            return function.specs
        return self.spelt_out(tuple(str(constants.get(each, each)) for each in function.specs))

    def _function(self, function: Function, member: str) -> Function:
        family = family_name(member)
        number = self._families[family].numbers[member]
        values = self._checked.structures[family].constant_values
        constants = {name: column[number] for name, column in values.items()}
        specs = self._specs(family, function, constants)
        return replace(function, owner=member, specs=specs, body=_block(function.body, constants))


def _free_variables(block: Block) -> Iterator[Var]:
    for statement in walk(block):
        operands = statement.args if isinstance(statement, Call) else ()
        if isinstance(statement, Return) and statement.value:
            operands = (statement.value,)
        yield from (each for each in operands if isinstance(each, Var) and each.name[0] == "@")


def _block(block: Block, constants: Mapping[str, int | str]) -> Block:
    return tuple([_statement(statement, constants) for statement in block])


def _statement(statement: Statement, constants: Mapping[str, int | str]) -> Statement:
    match statement:
        case Call(target, callee, args, at):
            operands = tuple([_operand(each, constants) for each in args])
            return Call(target, callee, operands, at)
        case If(condition, then, otherwise):
            return If(condition, _block(then, constants), _block(otherwise, constants))
        case Loop(body, at):
            return Loop(_block(body, constants), at)
        case Return(Var() as value, at):
            return Return(_operand(value, constants), at)
    return statement


def _operand(operand: Operand, constants: Mapping[str, int | str]) -> Operand:
    if isinstance(operand, Var) and operand.name in constants:
        assert isinstance(operand.type, Scalar)
        return Const(constants[operand.name], operand.type)
    return operand


def _refuse_empty_cells(program: Program) -> None:
    """Those that a function reads whenever it is called are found without waiting for a run."""
    gappy = {name for table in program.tables for name, c in table.columns.items() if c.gaps}
    if not gappy:
        return
    for function in (f for s in program.structures.values() for f in s.functions):
        reads_cells = any(call.callee == "cell" for call in calls_in(function.body))
        if reads_cells and function.name not in _SELDOM_CALLED:
            for call, error in Foresight(program, function).failures:
                if call.callee == "cell":
                    raise Refusal(error.message, call.at)
