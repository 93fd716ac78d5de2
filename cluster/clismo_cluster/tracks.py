"""How a tree of tracks is written down: leaves, and the rules that join them."""

from collections.abc import Callable, Iterable, Sequence
from enum import StrEnum
from random import Random
from typing import Any, NamedTuple, TypeAlias, TypedDict, Unpack

from clismo_cluster.echoes import Echo


class Rule(StrEnum):
    """How a track runs its children, and when it succeeds."""

    SEQUENCE = "sequence"
    AND_SEQUENCE = "and_sequence"
    OR_SEQUENCE = "or_sequence"
    AND_PARALLEL = "and_parallel"
    OR_PARALLEL = "or_parallel"
    WAIT = "wait"
    RANDOM = "random"
    REPEAT = "repeat"


class Leaf:
    """Work for a worker: `function(*args)`, or `function(*args, span)` when there is a span.

    A span is a range of independent units of about equal cost, such as replication numbers.
    It tells the driver how large the leaf is, and lets it find the unit that crashes a worker.
    `tag` is the caller's own, and never leaves the driver. A leaf may be run more than once.
    """

    __slots__ = ("args", "function", "label", "size", "span", "tag")

    def __init__(
        self,
        function: Callable[..., object],
        *args: object,
        span: range | None = None,
        label: str = "",
        tag: Any = None,
    ) -> None:
        self.function = function
        self.args = args
        self.span = span
        self.size = len(span) if span else 1
        self.label = label
        self.tag = tag


class Track(NamedTuple):
    """A rule over children, which are taken from their iterable only as workers need them.

    `each` sees the children's echoes in the children's order. A rule that runs them in turn
    takes the next child only after that, so a generator can decide from what came before.

    `tail` gets the merged echo once the rule is settled, in any state but ABORT. It returns
    a node to take this track's place, or None to send the echo up as it is.
    """

    rule: Rule
    children: "Iterable[Node]"
    label: str = ""
    each: Callable[[Echo], object] | None = None
    tail: "Callable[[Echo], Node | None] | None" = None


# An echo stands for work whose answer is already known, such as a stored result.
Node: TypeAlias = Leaf | Track | Echo


class Options(TypedDict, total=False):
    """The keywords that every rule takes; see `Track`."""

    label: str
    each: Callable[[Echo], object] | None
    tail: Callable[[Echo], Node | None] | None


def sequence(children: Iterable[Node], **options: Unpack[Options]) -> Track:
    """Run all the children in turn; succeed if any did."""
    return Track(Rule.SEQUENCE, children, **options)


def and_sequence(children: Iterable[Node], **options: Unpack[Options]) -> Track:
    """Run the children in turn, and fail at the first that fails."""
    return Track(Rule.AND_SEQUENCE, children, **options)


def or_sequence(children: Iterable[Node], **options: Unpack[Options]) -> Track:
    """Run the children in turn, and stop at the first that succeeds."""
    return Track(Rule.OR_SEQUENCE, children, **options)


def and_parallel(children: Iterable[Node], **options: Unpack[Options]) -> Track:
    """Run the children at once; one that fails cancels those after it.

    Those before it finish, so the echo is that of `and_sequence` whatever the order of arrival.
    """
    return Track(Rule.AND_PARALLEL, children, **options)


def or_parallel(children: Iterable[Node], **options: Unpack[Options]) -> Track:
    """Run the children at once; the first to succeed gives the echo and cancels the others."""
    return Track(Rule.OR_PARALLEL, children, **options)


def wait(children: Iterable[Node], **options: Unpack[Options]) -> Track:
    """Run the children at once and wait for all; succeed if any did."""
    return Track(Rule.WAIT, children, **options)


def random(children: Sequence[Node], seed: int = 0, **options: Unpack[Options]) -> Track:
    """Run one child, chosen by the seed."""
    return Track(Rule.RANDOM, [Random(seed).choice(children)] if children else [], **options)


def repeat(body: Callable[[], Node | None] | Iterable[Node], **options: Unpack[Options]) -> Track:
    """Run `body()`, or the next of an iterable, again while it echoes TRUE.

    A body that returns None, like an iterable that runs out, ends the track in DONE.
    """
    return Track(Rule.REPEAT, iter(body, None) if callable(body) else body, **options)
