"""What each rule means, as a table."""

from typing import NamedTuple

from clismo_cluster.echoes import State
from clismo_cluster.tracks import Rule


class Conduct(NamedTuple):
    at_once: bool
    stops_at: frozenset[State]  # a child's states that settle the track in that same state
    when_empty: State
    race: bool = False  # settled by the first such child to arrive, not the first in order


_NEVER: frozenset[State] = frozenset()
_FAILURE = frozenset({State.FALSE})
_SUCCESS = frozenset({State.DONE, State.TRUE})

CONDUCT = {
    Rule.SEQUENCE: Conduct(False, _NEVER, State.FALSE),
    Rule.AND_SEQUENCE: Conduct(False, _FAILURE, State.TRUE),
    Rule.OR_SEQUENCE: Conduct(False, _SUCCESS, State.FALSE),
    Rule.AND_PARALLEL: Conduct(True, _FAILURE, State.TRUE),
    Rule.OR_PARALLEL: Conduct(True, _SUCCESS, State.FALSE, race=True),
    Rule.WAIT: Conduct(True, _NEVER, State.FALSE),
    Rule.RANDOM: Conduct(False, _NEVER, State.FALSE),
    Rule.REPEAT: Conduct(False, frozenset({State.FALSE, State.DONE}), State.DONE),
}

# What stands above the root: its one child's echo is the result.
TOP = CONDUCT[Rule.SEQUENCE]._replace(stops_at=_FAILURE | _SUCCESS)

# Copies of one leaf give the same answer, so the first to arrive counts even if it is FALSE.
COPIES = CONDUCT[Rule.OR_PARALLEL]._replace(stops_at=_FAILURE | _SUCCESS)
