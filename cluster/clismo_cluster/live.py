"""The tracks that are running, and the instructions that the tree gives about them."""

from collections.abc import Iterator
from typing import NamedTuple, TypeAlias

from clismo_cluster.echoes import Echo, State, Stats
from clismo_cluster.rules import CONDUCT
from clismo_cluster.tracks import Leaf, Node, Rule, Track


class Start(NamedTuple):
    """Run this leaf, again if need be, until it has echoed or is cancelled."""

    track: int
    leaf: Leaf


class Cancel(NamedTuple):
    """This leaf's echo is no longer wanted."""

    track: int


class Record(NamedTuple):
    """A track as it ended, or as it stands. One that runs or was cancelled has no state."""

    track: int
    parent: int | None
    rule: str
    label: str
    state: State | None
    stats: Stats | None
    start: float
    end: float | None
    worker: str = ""
    owed: int = 0


Instruction: TypeAlias = Start | Cancel | Record


class LiveLeaf:
    """A leaf whose echo is owed."""

    __slots__ = ("leaf", "number", "parent", "place", "start")

    def __init__(self, number: int, leaf: Leaf, parent: "LiveTrack", place: int, now: float):
        self.number = number
        self.leaf = leaf
        self.parent = parent
        self.place = place
        self.start = now

    def record(self, echo: Echo | None, end: float | None, worker: str = "") -> Record:
        state, stats = echo[:2] if echo else (None, None)
        parent, label = self.parent.number or None, self.leaf.label
        return Record(self.number, parent, "leaf", label, state, stats, self.start, end, worker)


class LiveTrack:
    """A track whose rule is not yet settled. Its children are known by their places: 0, 1, ..."""

    __slots__ = (
        "children", "conduct", "early", "held", "merged", "number", "owed", "parent", "place",
        "queued", "settled", "start", "state", "stats", "taken", "track", "value", "weight",
    )  # fmt: skip

    def __init__(
        self, number: int, track: Track, parent: "LiveTrack | None", place: int, now: float
    ) -> None:
        self.number = number
        self.track = track
        self.parent = parent
        self.place = place
        self.start = now
        self.conduct = CONDUCT[track.rule]
        self.children: Iterator[Node] | None = iter(track.children)  # None: no more to take
        self.owed: dict[int, LiveTrack | LiveLeaf] = {}
        self.early: dict[int, tuple[Echo, int]] = {}  # echoes behind an owed one, with weights
        self.taken = self.merged = 0
        self.held = 0  # the weight of `early`
        self.weight = 0  # units of work merged so far: a measure of the payload
        self.queued = self.settled = False
        self.state: State | None = None
        self.stats: Stats | None = None
        self.value: object = None

    def receive(self, place: int, echo: Echo, weight: int) -> None:
        """Merge a child's echo, or hold it until those before it have come."""
        if place != self.merged:
            self.early[place] = echo, weight
            self.held += weight
            return
        self.merge(echo, weight)
        while self.merged in self.early and not self.settled:
            echo, weight = self.early.pop(self.merged)
            self.held -= weight
            self.merge(echo, weight)

    def merge(self, echo: Echo, weight: int) -> None:
        state, stats, self.value = echo
        self.merged += 1
        self.weight += weight
        if stats is not None:
            self.stats = stats if self.stats is None else self.stats.merge(stats)
        self.settled = state in self.conduct.stops_at
        if self.settled or self.state is None or state > self.state:
            self.state = state
        if self.track.each is not None:
            self.track.each(echo)

    def echo(self) -> Echo:
        ran_out = self.track.rule is Rule.REPEAT and not self.settled
        state = self.conduct.when_empty if self.state is None or ran_out else self.state
        return Echo(state, self.stats, self.value)

    def record(self, echo: Echo | None, end: float | None) -> Record:
        parent = (self.parent.number or None) if self.parent else None
        return Record(
            self.number,
            parent,
            self.track.rule.value,
            self.track.label,
            echo.state if echo else None,
            self.stats,
            self.start,
            end,
            owed=len(self.owed),
        )
