"""Which of a line's clients make up its next batch."""

import math

from clismo.engine import hooks
from clismo.engine.features import Feature, uses
from clismo.engine.linkage import inline
from clismo.engine.records.entities import NO_CLIENT, Client, Line, Quota, Step
from clismo.engine.records.plans import Gate
from clismo.engine.records.values import List
from clismo.engine.resources import gates, groups, lines, ordering, queues, requests, waiting
from clismo.engine.resources.groups import TOLERANCE
from clismo.engine.runtime import callbacks, intrinsics, lists
from clismo.engine.state import Run
from clismo.ir.faults import Fault


@inline
def may_go_short(run: Run, line: Line) -> bool:
    is_overdue = uses(run, Feature.DEADLINES) and line.overdue > 0
    is_flushing = uses(run, Feature.DRAIN) and run.live.granting.is_flushing
    return (is_overdue or is_flushing) and not line.recipe


@inline
def least(run: Run, line: Line) -> float:
    return 0.0 if may_go_short(run, line) else line.step.plan.min_batch * (1 - TOLERANCE)


@inline
def most(step: Step) -> float:
    return step.plan.max_batch * (1 + TOLERANCE)


@inline
def has_sizes(run: Run, step: Step) -> bool:
    return uses(run, Feature.SIZES) and step.plan.has_sizes


@inline
def may_fill(run: Run, line: Line) -> bool:
    """The running total of sizes drifts, so it only rules out what is clearly too little."""
    if has_sizes(run, line.step) and not line.recipe:
        return line.size * 1.001 >= least(run, line)
    if gates.gate_of(run, line.demand) == Gate.FOR_EACH and not line.recipe:
        return line.members >= least(run, line)
    return (line.lacking <= 0) | may_go_short(run, line)


@inline
def is_selective(run: Run, line: Line) -> bool:
    """Whether a batch may have to pass some clients over."""
    return has_sizes(run, line.step) or gates.gate_of(run, line.demand) == Gate.FOR_EACH


@inline
def can_fill(run: Run, line: Line) -> bool:
    """For a line whose head is ready."""
    return fill(run, line) if is_selective(run, line) else may_fill(run, line)


@inline
def take(run: Run, line: Line) -> None:
    """Takes a batch that can start out of its line, and chains its members, best first."""
    batch = run.live.granting.batch
    if is_selective(run, line):
        fill(run, line)
        for index in range(batch.length - 1, -1, -1):
            waiting.leave(run, Client(batch.items[index]))
    elif groups.combines(run, line):
        lists.resize(run, callbacks.NO_SITE, batch, line.recipe.length)
        for index in range(batch.length):
            client = ordering.first(run, Quota(line.recipe.items[index]).queue)
            insert(run, batch, index, client)
            waiting.leave_group(run, line, client)
    else:
        lists.resize(run, callbacks.NO_SITE, batch, int(min(most(line.step), float(line.members))))
        for index in range(batch.length):
            client = queues.head(run, line)
            batch.items[index] = client.address
            waiting.leave_group(run, line, client)
    following = NO_CLIENT
    for index in range(batch.length - 1, -1, -1):
        member = Client(batch.items[index])
        member.companion, following = following, member
    if uses(run, Feature.DRAIN):
        run.live.granting.is_flushing = False


def fill(run: Run, line: Line) -> bool:
    """Lists the batch in `granting.batch`, best first; true if it may start."""
    batch = run.live.granting.batch
    batch.length = 0
    if not may_fill(run, line):
        return False
    if groups.combines(run, line):
        return fill_with_types(run, line)
    total, smallest = 0.0, line.smallest if uses(run, Feature.SIZES) else 1.0
    passed = NO_CLIENT
    while queues.head(run, line) and total + smallest <= most(line.step):
        client = queues.head(run, line)
        size = client.request.size if uses(run, Feature.SIZES) else 1.0
        is_taken = total + size <= most(line.step) and is_ready(run, client)
        if not is_taken and lines.keeps_order(run, client.request.demand):
            break
        if is_taken:
            total += size
            lists.add(run, batch, client.address)
        if not client.request.is_parked:
            ordering.remove(run, line.queue, queues.place_of(client))
            client.request.next, passed = passed, client
    while passed:
        ordering.bring_back(run, line.queue, queues.place_of(passed))
        passed = passed.request.next
    return total >= least(run, line)


@inline
def is_ready(run: Run, client: Client) -> bool:
    return gates.gate_of(run, client.request.demand) != Gate.FOR_EACH or gates.admits(run, client)


@inline
def fill_with_types(run: Run, line: Line) -> bool:
    batch, counts = run.live.granting.batch, line.step.plan.takes
    wanted = 0
    for number in range(counts.length):
        wanted += counts.items[number]
        queue, end = Quota(line.quotas[number]).queue, batch.length + counts.items[number]
        while batch.length < end and ordering.first(run, queue):
            client = ordering.first(run, queue)
            if is_ready(run, client):
                ordering.remove(run, queue, queues.place_in_quota(client))
                lists.resize(run, callbacks.NO_SITE, batch, batch.length + 1)
                insert(run, batch, batch.length - 1, client)
            elif not client.request.is_parked:
                break
    for index in range(batch.length - 1, -1, -1):
        client = Client(batch.items[index])
        ordering.bring_back(
            run, Quota(line.quotas[client.kind]).queue, queues.place_in_quota(client)
        )
    return batch.length == wanted


@inline
def insert(run: Run, batch: List, count: int, client: Client) -> None:
    """Among the first `count`, without a branch on where, which the processor could not predict."""
    for index in range(count):
        other = Client(batch.items[index])
        is_better = ordering.precedes(run, client, other)
        batch.items[index] = intrinsics.pick(is_better, client.address, other.address)
        client = Client(intrinsics.pick(is_better, other.address, client.address))
    batch.items[count] = client.address


@inline
def describe(run: Run, client: Client, step: Step) -> None:
    """Asks what room a joining client takes, and with whom it may go."""
    request, plan, key = client.request, step.plan, requests.key_at(client, step)
    if uses(run, Feature.SIZES):
        request.size = hooks.size(run, key, step, client) if plan.has_sizes else 1.0
        if not 0 <= request.size <= most(step) or request.size == math.inf:
            run.arguments[1] = intrinsics.bits_of(request.size)
            callbacks.fail(run, Fault.BAD_SIZE, callbacks.NO_SITE, step.address)
    if uses(run, Feature.COMBINE) and not plan.takes.items[client.kind]:
        run.arguments[1] = client.kind
        callbacks.fail(run, Fault.NOT_IN_COMBINE, callbacks.NO_SITE, step.address)
    if uses(run, Feature.GROUPS):
        request.group = hooks.batch_by(run, key, step, client)
