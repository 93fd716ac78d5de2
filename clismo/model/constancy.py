"""Follows chance through a function, to find what is the same in every replication."""

from collections.abc import Collection
from dataclasses import replace
from typing import NamedTuple

from clismo.ir.nodes import (
    Block,
    Break,
    Call,
    Const,
    Continue,
    Function,
    If,
    Loop,
    Operand,
    Program,
    Return,
    Var,
    calls_in,
    walk,
)
from clismo.ir.operations import OPERATIONS, Effect
from clismo.model import analysis
from clismo.semantics.types import ListOf


def statistic_read(call: Call) -> str | None:
    """Its name, such as "Desk.served", if the call reads one of a structure that it names."""
    match call.callee, call.args:
        case "statistic", (Const(structure), Const(name)):
            return f"{structure}.{name}"
    return None


def is_constant(
    program: Program, function: Function, results: Collection[Operand], fixed: Collection[str]
) -> bool:
    """Whether a function's results owe nothing to chance."""
    chance = _chance_in(program, function, fixed, knows_time=False)
    if chance.picks_the_return:
        return len(set(results)) == 1 and all(isinstance(each, Const) for each in results)
    return chance.varying.isdisjoint(results)


def punctual_calls(program: Program, timer: Function) -> set[Call]:
    """The calls that a timer makes at the same times in every replication."""
    # If its delays owe nothing to chance, then neither does the time of its next turn.
    chance = _chance_in(program, timer, (), knows_time=True)
    delays = [each.value for each in walk(timer.body) if isinstance(each, Return)]
    if chance.picks_the_return or not chance.varying.isdisjoint(delays):
        return set()
    return set(calls_in(timer.body)) - chance.calls


class _Chance(NamedTuple):
    varying: set[Operand]
    calls: set[Call]  # those of which it decides whether, or how often, they are made
    picks_the_return: bool


def _chance_in(
    program: Program, function: Function, fixed: Collection[str], *, knows_time: bool
) -> _Chance:
    varying: set[Operand] = set()
    chancy_calls: set[Call] = set()
    lists = {c.target for c in calls_in(function.body) if c.target and _is_list(c.target)}
    of_a_run = {
        call
        for call in calls_in(function.body)
        if statistic_read(call) not in fixed
        and not (knows_time and call.callee == "time")
        and not analysis.is_static(program, replace(function, body=(call,)))
    }

    def spread(block: Block, by_chance: bool) -> bool:
        """True if chance decides whether the function or a loop is left."""
        leaves = False
        for statement in block:
            match statement:
                case Call(target, callee, args):
                    if by_chance:
                        chancy_calls.add(statement)
                    if by_chance or statement in of_a_run or not varying.isdisjoint(args):
                        varying.update([target] if target else [])
                        if callee in OPERATIONS and OPERATIONS[callee].effect is Effect.WRITE:
                            varying.update(lists)  # two variables may refer to one list
                case If(condition, then, otherwise):
                    for branch in then, otherwise:
                        leaves |= spread(branch, by_chance or condition in varying)
                case Loop(body):
                    if spread(body, by_chance):
                        spread(body, True)
                        leaves |= any(isinstance(each, Return) for each in walk(body))
                case Break() | Continue() | Return():
                    leaves |= by_chance
        return leaves

    count = -1
    while count < len(varying):
        count = len(varying)
        chance_picks_the_return = spread(function.body, False)
    return _Chance(varying, chancy_calls, chance_picks_the_return)


def _is_list(variable: Var) -> bool:
    return isinstance(variable.type, ListOf)
