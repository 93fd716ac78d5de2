"""Who waits while keeping a server of an earlier step, from a sample of the client log."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from clismo.model.settings import StepSettings


class Visit(NamedTuple):
    client: tuple[int, int]  # the replication, and the client's number in it
    step: str
    delay: float  # waiting, and blocked
    was_served: bool


def keeping_shares(
    visits: Iterable[Visit], settings: Mapping[str, StepSettings]
) -> dict[tuple[str, str], float]:
    """By owner and step: the share of the delay there that fell on keepers of the owner's servers.

    Each client's visits must come in the order in which it made them.
    """
    kept: dict[tuple[int, int], dict[str, str]] = defaultdict(dict)  # by owner, where it was kept
    delays: dict[str, float] = defaultdict(float)
    keeping: dict[tuple[str, str], float] = defaultdict(float)
    for client, step, delay, was_served in visits:
        delays[step] += delay
        for owner in kept[client]:
            keeping[owner, step] += delay
        if was_served:
            here = settings[step]
            kept[client] = {o: at for o, at in kept[client].items() if at not in here.releases}
            if here.keep:
                kept[client].setdefault(here.owner, step)
    return {
        (owner, step): delay / delays[step] for (owner, step), delay in keeping.items() if delay
    }
