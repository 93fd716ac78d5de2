"""The track tree as a state machine: events in, instructions out, with no I/O and no clock."""

from collections import deque
from itertools import islice

from clismo_cluster.echoes import Echo, State
from clismo_cluster.live import Cancel, Instruction, LiveLeaf, LiveTrack, Record, Start
from clismo_cluster.rules import COPIES, TOP
from clismo_cluster.tracks import Leaf, Node, Track, or_parallel, sequence

# Known answers need no worker, so a demand must end by count for the caller to get a turn.
_STEPS_A_DEMAND = 2048


class Tree:
    """A running tree. Its events are `demand`, `echo`, `overdue` and `abort`.

    Each takes the time, only to copy it into records. `result` is the root's echo once there
    is one. A track takes no more children while echoes for `hold_limit` units of work wait
    behind a slow one.
    """

    def __init__(self, root: Node, hold_limit: int = 50_000, first_number: int = 1) -> None:
        self.result: Echo | None = None
        self.hold_limit = hold_limit
        self.next_number = first_number
        self.leaves: dict[int, LiveLeaf] = {}  # those whose echo is owed
        self._top = LiveTrack(0, sequence([root]), None, 0, 0.0)
        self._top.conduct = TOP
        self._growing = [self._top]  # a stack, so that the tree grows depth first
        self._out: list[Instruction] = []
        self._now = 0.0

    @property
    def can_grow(self) -> bool:
        """Whether a `demand` could achieve anything before the next echo."""
        return bool(self._growing)

    def demand(self, units: float, now: float = 0.0) -> list[Instruction]:
        """There is room for this many units of work: start leaves, as far as the rules allow."""
        self._now = now
        growing = self._growing
        for _ in range(_STEPS_A_DEMAND):
            if units <= 0 or not growing:
                break
            track = growing[-1]
            blocked = track.held >= self.hold_limit if track.conduct.at_once else track.owed
            if track.children is None or blocked:
                growing.pop().queued = False
            elif (child := next(track.children, None)) is None:
                growing.pop().children = None
                if not track.owed:
                    self._settle(track)
            else:
                track.taken += 1
                if isinstance(child, Echo):
                    self._deliver(track, track.taken - 1, child, 1)
                else:
                    units -= self._activate(child, track, track.taken - 1)
        return self._instructions()

    def echo(
        self, track: int, echo: Echo, now: float = 0.0, worker: str = "", start: float | None = None
    ) -> list[Instruction]:
        """A leaf has answered. A repeated or late echo changes nothing."""
        live = self.leaves.pop(track, None)
        if live is None:
            return []
        self._now = now
        if start is not None:
            live.start = start
        self._out.append(live.record(echo, now, worker))
        self._deliver(live.parent, live.place, echo, live.leaf.size)
        return self._instructions()

    def overdue(self, track: int, now: float = 0.0) -> list[Instruction]:
        """A leaf is taking too long: race it against a copy, under an `or_parallel`."""
        live = self.leaves.get(track)
        if live is None:
            return []
        self._now = now
        race = live.parent
        if race.conduct is not COPIES:
            copies = or_parallel((), label="straggler")
            race = LiveTrack(self._number(), copies, live.parent, live.place, live.start)
            race.conduct, race.children, race.taken = COPIES, None, 1
            live.parent.owed[live.place] = race
            live.parent, live.place, race.owed[0] = race, 0, live
        race.taken += 1
        self._activate(live.leaf, race, race.taken - 1)
        return self._instructions()

    def abort(self, now: float = 0.0) -> list[Instruction]:
        """Cancel everything, unless the tree has already ended."""
        self._now = now
        if self.result is None:
            self._abort(Echo(State.ABORT))
        return self._instructions()

    def snapshot(self, limit: int = 200) -> list[Record]:
        """The running tracks, parents first; past `limit`, the deepest are left out."""
        records: list[Record] = []
        queue = deque(self._top.owed.values())
        while queue and len(records) < limit:
            live = queue.popleft()
            records.append(live.record(None, None))
            if isinstance(live, LiveTrack):
                queue.extend(islice(live.owed.values(), limit))
        return records

    def _instructions(self) -> list[Instruction]:
        out, self._out = self._out, []
        return out

    def _number(self) -> int:
        self.next_number += 1
        return self.next_number - 1

    def _activate(self, node: Leaf | Track, parent: LiveTrack, place: int) -> int:
        """Bring a node to life; return the units of work that this starts."""
        number = self._number()
        if isinstance(node, Leaf):
            leaf = LiveLeaf(number, node, parent, place, self._now)
            parent.owed[place] = self.leaves[number] = leaf
            self._out.append(Start(number, node))
            return node.size
        if not isinstance(node, Track):
            raise TypeError(f"a track's child must be a Leaf, a Track or an Echo, not {node!r}")
        parent.owed[place] = track = LiveTrack(number, node, parent, place, self._now)
        track.queued = True
        self._growing.append(track)
        return 0

    def _deliver(self, track: LiveTrack, place: int, echo: Echo, weight: int) -> None:
        if self._receive(track, place, echo, weight):
            self._settle(track)

    def _receive(self, track: LiveTrack, place: int, echo: Echo, weight: int) -> bool:
        """Give a track its child's echo; return whether that settles its rule."""
        track.owed.pop(place, None)
        if echo.state is State.ABORT:
            self._abort(echo)
            return False
        if echo.state in track.conduct.stops_at:
            track.children = None
            if track.conduct.race:
                self._cancel_after(track, -1)
                track.stats = None
                track.merge(echo, weight)
                return True
            self._cancel_after(track, place)
        track.receive(place, echo, weight)
        if track.children is None:
            return not track.owed
        if not track.queued:
            track.queued = True
            self._growing.append(track)
        return False

    def _settle(self, track: LiveTrack) -> None:
        """Activate a settled track's tail or send its echo up, and so on while that settles."""
        while (parent := track.parent) is not None:
            echo = track.echo()
            tail = track.track.tail(echo) if track.track.tail else None
            if isinstance(tail, Echo):
                echo, tail = tail, None
            self._out.append(track.record(echo, self._now))
            if tail is not None:
                self._activate(tail, parent, track.place)
                return
            if not self._receive(parent, track.place, echo, track.weight + 1):
                return
            track = parent
        self.result = track.echo()

    def _abort(self, echo: Echo) -> None:
        self.result = echo
        self._cancel_after(self._top, -1, echo)
        self._growing.clear()

    def _cancel_after(self, track: LiveTrack, place: int, echo: Echo | None = None) -> None:
        """Drop the subtrees of the children that come after a place."""
        doomed = [track.owed.pop(later) for later in list(track.owed) if later > place]
        while doomed:
            live = doomed.pop()
            if isinstance(live, LiveLeaf):
                del self.leaves[live.number]
                self._out += Cancel(live.number), live.record(None, self._now)
            else:
                self._out.append(live.record(echo, self._now))
                live.children = None
                doomed.extend(live.owed.values())
                live.owed.clear()
