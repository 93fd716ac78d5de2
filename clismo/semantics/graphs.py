"""Ordering things that depend on each other."""

from collections.abc import Iterable, Mapping
from typing import TypeVar

_Key = TypeVar("_Key")


def dependency_order(needs: Mapping[_Key, Iterable[_Key]]) -> tuple[list[_Key], list[list[_Key]]]:
    """The keys, each after those that it needs, and some cycles: none only if there are none.

    Unlike graphlib, it keeps the given order where it can, and goes on after a cycle.
    """
    done: dict[_Key, None] = {}
    cycles: list[list[_Key]] = []
    reported: set[_Key] = set()
    for root in needs:
        path = {} if root in done else {root: iter(needs[root])}
        while path:
            key, remaining = next(reversed(path.items()))
            for need in remaining:
                if need in path:
                    if need not in reported and key not in reported:
                        keys = list(path)
                        cycles.append(keys[keys.index(need) :])
                        reported.update(cycles[-1])
                elif need not in done and need in needs:
                    path[need] = iter(needs[need])
                    break
            else:
                done[path.popitem()[0]] = None
    return list(done), cycles


def show_cycle(names: list[str]) -> str:
    shown = names if len(names) <= 8 else [*names[:6], "...", names[-1]]
    return " -> ".join([*shown, names[0]])
