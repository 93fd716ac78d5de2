"""Reading and assigning attributes and statistics, also where the structure is not known."""

from collections.abc import Callable
from typing import NamedTuple

from clismo.semantics.declarations import Declared
from clismo.semantics.scope import Phase, Scope, common_type, convert, described, widened
from clismo.semantics.statistics import READABLE
from clismo.semantics.typed import (
    Apply,
    Bind,
    Block,
    Constant,
    Do,
    Effects,
    Expression,
    If,
    Let,
    Statement,
)
from clismo.semantics.types import BOOL, CLIENT, STEP, STR, STRUCTURE_KINDS, ListOf, Scalar, Type
from clismo.semantics.vocabulary import ENGINE_ATTRIBUTES
from clismo.syntax.diagnostics import Refusal, suggest
from clismo.syntax.position import Position


class Member(NamedTuple):
    """`subject.name`, with the attribute's type in each structure at hand that has it."""

    subject: Expression
    name: str
    types: dict[str, Type]
    is_certain: bool  # that the subject has the attribute
    at: Position

    @property
    def keys(self) -> set[str]:
        return {f"{owner}.{self.name}" for owner in self.types}

    def get(self, type: Type) -> Apply:
        return Apply("get", (self.subject, Constant(self.name, STR)), type, self.at)


def find(scope: Scope, subject: Expression, name: str, at: Position) -> Member:
    kind = subject.type
    if not isinstance(kind, Scalar) or kind not in STRUCTURE_KINDS:
        hint = "only clients, servers, steps and simulations have attributes"
        raise Refusal(f"{described(kind)} has no attribute '{name}'", at, hint)
    owners = _owners(scope, subject, kind)
    holders = [owner for owner in owners if name in owner.attributes]
    types = {owner.name: scope.checker.attribute_type(owner, name) for owner in holders}
    if name == "servers" and set(types.values()) > {STEP}:
        types = {owner: type for owner, type in types.items() if type != STEP}
    if not types and not (owners and name in READABLE[kind]):
        who = (
            f"{subject.value} has no" if isinstance(subject, Constant) else f"no {kind} here has an"
        )
        known = [*(each for owner in owners for each in owner.attributes), *READABLE[kind]]
        otherwise = f"declare it, as `{name} = ...`, in the {kind}"
        raise Refusal(f"{who} attribute '{name}'", at, lambda: suggest(name, known, otherwise))
    return Member(subject, name, types, len(types) == len(owners), at)


def _owners(scope: Scope, subject: Expression, kind: Scalar) -> list[Declared]:
    declarations = scope.checker.declarations
    if isinstance(subject, Constant):
        named = declarations.structures.get(str(subject.value))
        return [named] if named else []
    if scope.owner and subject == scope.predefined.get("self"):
        return [scope.owner]
    if subject == scope.predefined.get("current_client") and scope.checker.arriving:
        return scope.checker.arriving
    return declarations.of_kind(kind)


def read(scope: Scope, subject: Expression, name: str, at: Position) -> Expression:
    member = find(scope, subject, name, at)
    assert isinstance(subject.type, Scalar)
    statistic = None if member.is_certain else READABLE[subject.type].get(name)
    scope.require(Effects(reads=member.keys, needs_run=bool(statistic)), f"'{name}'", at)
    if subject.type == CLIENT and isinstance(subject, Constant):
        if statistic and name == "arrival_time":
            raise Refusal("each client has its own arrival_time", at, "use current_client")
        if scope.phase in (Phase.RUN, Phase.HELPER):
            scope.checker.read_by_type_name += [(key, at) for key in member.keys]
    if not member.types and statistic:
        return Apply("statistic", (subject, Constant(name, STR)), statistic, at)
    type = _one_type(member, [statistic] if statistic else [])
    if member.is_certain and set(member.types.values()) == {type}:
        return member.get(type)
    before: list[Statement] = []
    member = member._replace(subject=scope.hold(subject, before, at))
    result, fallback = scope.temporary(type), None
    if statistic:
        value = Apply("statistic", (member.subject, Constant(name, STR)), statistic, at)
        fallback = (Bind(result, convert(value, type, at), at),)
    cases = _cases(
        member, lambda each: (Bind(result, convert(member.get(each), type, at), at),), fallback
    )
    return Let((*before, *cases), result)


def for_writing(scope: Scope, subject: Expression, name: str, at: Position) -> Member:
    member = find(scope, subject, name, at)
    assert isinstance(subject.type, Scalar)
    if not member.types:
        raise Refusal(
            f"'{name}' is a statistic, and cannot be assigned", at, "use your own attribute"
        )
    if name in ENGINE_ATTRIBUTES[subject.type]:
        hint = f"vary it between designs, with possible({name}) or --sweep"
        raise Refusal(f"'{name}' configures the engine, and cannot be assigned in a run", at, hint)
    if subject.type == CLIENT and isinstance(subject, Constant) and scope.phase != Phase.POSSIBLE:
        raise Refusal(f"each {subject.value} has its own '{name}'", at, "use current_client")
    scope.require(Effects(reads=member.keys, writes=member.keys), f"assigning '{name}'", at)
    if isinstance(_one_type(member, []), ListOf):
        scope.changes.append(None)
    return member


def receive(scope: Scope, member: Member, type: Type) -> Type:
    """The attribute's type in every structure, once it has received a value of `type`."""
    own = _one_type(member, [])
    if type != own and type == widened(own):
        own = type
    if any(each != own for each in member.types.values()):
        scope.checker.widened |= member.keys
    return own


def change(member: Member, type: Type, action: Callable[[Apply], Statement]) -> Block:
    """`action` takes the `get` of the attribute. The subject must be held."""
    return _cases(
        member._replace(types=dict.fromkeys(member.types, type)),
        lambda _: (action(member.get(type)),),
        None,
    )


def _one_type(member: Member, more: list[Type]) -> Type:
    types = [*member.types.values(), *more]
    if (type := common_type(types)) is None:
        one_each = {type: owner for owner, type in member.types.items()}
        found = ", ".join(f"{described(type)} in {owner}" for type, owner in one_each.items())
        hint = "give it one type everywhere, or name the structure"
        raise Refusal(f"'{member.name}' has several types: {found}", member.at, hint)
    return type


def _cases(member: Member, action: Callable[[Type], Block], fallback: Block | None) -> Block:
    """A branch for each type that the attribute has."""
    types, names = (
        list(dict.fromkeys(member.types.values())),
        (member.subject, Constant(member.name, STR)),
    )
    otherwise = fallback or (Do("no_attribute", names, member.at),)
    if member.is_certain:
        otherwise = action(types.pop())
    branches = tuple(
        (Apply("declares", (*names, Constant(str(type), STR)), BOOL, member.at), action(type))
        for type in types
    )
    return (If(branches, otherwise, member.at),) if branches else otherwise
