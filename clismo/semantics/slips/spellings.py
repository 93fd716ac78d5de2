"""A string that is set to "Fast" and compared only with "fast"."""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import product
from typing import TypeAlias

from clismo.semantics import typed
from clismo.semantics.signatures import PASS_ITEMS_ON
from clismo.semantics.slips.code import Code, helper_called
from clismo.semantics.typed import Action, Constant, Expression, Slot, Statement, Unit
from clismo.semantics.types import STR, ListOf
from clismo.syntax.diagnostics import Diagnostic, warning
from clismo.syntax.literals import write_literal

_Origin: TypeAlias = Slot | Constant
_TEXTS = (STR, ListOf(STR))
_MOST_PAIRS = 10_000  # of spellings in one comparison; beyond it the strings are data, not choices
_TYPO_LENGTHS = range(4, 40)  # in a shorter word, a letter more or two swapped make another word


def mismatched_strings(code: Code) -> Iterator[Diagnostic]:
    given: dict[Slot, list[_Origin]] = defaultdict(list)
    comparisons = []
    for unit, nodes in code.nodes.items():
        for node in nodes:
            if isinstance(node, Action) and _compares_strings(node):
                comparisons.append(node)
            for slot, value in _transfers(unit, node):
                given[slot] += _origins(value)
    sides = {each: [_literals(side, given) for side in each.arguments] for each in comparisons}
    matches: dict[Constant, set[int]] = defaultdict(set)  # the lines where it can meet its equal
    for comparison, (left, right) in sides.items():
        shared = {each.value for each in left} & {each.value for each in right}
        for literal in (*left, *right):
            if literal.value in shared:
                matches[literal].add(comparison.at.line)
    for comparison, (left, right) in sides.items():
        if len(left) * len(right) > _MOST_PAIRS:
            continue
        line = comparison.at.line
        for one, other in product(left, right):
            both_in_use = matches[one] and matches[other]
            # As in `speed == "Fast" or speed == "fast"`.
            allowed_for = any(line in matches[x] and x.at.line != line for x in (one, other))
            if not (both_in_use or allowed_for) and _alike(str(one.value), str(other.value)):
                written = f"{write_literal(one.value)} with {write_literal(other.value)}"
                message = f"this compares {written}, which are never equal"
                yield warning(message, comparison.at, "spell them alike, capitals included")


def _compares_strings(node: Action) -> bool:
    if node.callee == "contains":
        return ListOf(STR) in node.types
    return node.callee in ("eq", "ne") and node.types[0] in _TEXTS


def _transfers(unit: Unit, node: Statement) -> list[tuple[Slot, Expression]]:
    """The variables, attributes and results that a node gives a value, each with that value."""
    match node:
        case typed.Bind():
            return [(node.slot, node.value)]
        case typed.Walk():
            return [(node.item, node.items)]
        case typed.Return(value=Expression() as value) if unit.result:
            return [(unit.result, value)]
        case typed.Change():
            return [(slot, node.arguments[-1]) for slot in _slots(node.place)]
        case Action() if helper := helper_called(node):
            passed = [node.arguments[index] for index in node.order or ()]
            return list(zip(helper.parameters.values(), passed, strict=True))
    return []


def _slots(place: typed.Local | typed.Member) -> list[Slot]:
    if isinstance(place, typed.Local):
        return [place.slot]
    return [attribute.slot for attribute in place.attributes]


def _origins(value: Expression) -> list[_Origin]:
    """Where a string, or the items of a list of them, may come from unchanged."""
    if value.type not in _TEXTS:
        return []
    parts: list[Expression] = []
    match value:
        case Constant():
            return [value]
        case typed.Local() | typed.Member():
            return [*_slots(value)]
        case typed.Bind():
            return [value.slot]
        case typed.Apply(action=Action(callee=Unit(result=Slot() as result))):
            return [result]
        case typed.Conditional():
            parts = [*(option for _, option in value.options), value.otherwise]
        case typed.Apply(action=action) if action.callee in PASS_ITEMS_ON:
            is_letter = action.callee == "get_at" and action.types[0] is STR
            parts = [] if is_letter else list(action.arguments)
    return [origin for part in parts for origin in _origins(part)]


def _literals(value: Expression, given: dict[Slot, list[_Origin]]) -> list[Constant]:
    reached = _origins(value)
    seen = set(reached)
    for origin in reached:
        if isinstance(origin, Constant):
            continue
        for earlier in given[origin]:
            if earlier not in seen:
                seen.add(earlier)
                reached.append(earlier)
    return [origin for origin in reached if isinstance(origin, Constant)]


def _alike(one: str, other: str) -> bool:
    """Whether they differ, but only in capitals and spacing or by a slip inside a word.

    A changed letter, or another first or last one, is often meant: FIFO and LIFO, plan and planB.
    """
    if one == other:
        return False
    short, long = sorted(map(_plain, (one, other)), key=len)
    if short == long:
        return bool(short)
    if len(short) not in _TYPO_LENGTHS or not long.isalpha() or one.isupper() or other.isupper():
        return False
    for i in range(1, len(short)):
        without_one = long[:i] + long[i + 1 :]
        two_swapped = long[:i] + long[i : i + 2][::-1] + long[i + 2 :]
        if short in (without_one, two_swapped):
            return True
    return False


def _plain(text: str) -> str:
    return re.sub(r"(?<=\w)[-_](?=\w)|\s", "", text).casefold()
