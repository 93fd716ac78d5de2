"""The lines of a batch step, one for each group, and what each still lacks for a batch."""

import math

from clismo.engine.features import Feature, uses
from clismo.engine.limits import MAX_CLIENTS
from clismo.engine.linkage import inline, shared
from clismo.engine.memory import WORD, size_of
from clismo.engine.random import streams
from clismo.engine.records.entities import Client, Line, Quota, Step
from clismo.engine.records.values import Addresses, Keyed
from clismo.engine.resources import lines, ordering, queues
from clismo.engine.runtime import arena, intrinsics, lists, tables
from clismo.engine.state import Run

QUOTA_SIZE = size_of(Quota)
# Sizes are floats, and ten of 0.1 must fill a batch of 1.
TOLERANCE = 1e-9


@shared
def prepare(run: Run, line: Line) -> None:
    """Beside `combine`, other batches get one quota for all types, which saves a branch."""
    plan = line.step.plan
    least = math.ceil(min(plan.min_batch * (1 - TOLERANCE), float(MAX_CLIENTS + 1)))
    if not uses(run, Feature.COMBINE):
        line.lacking = least
        return
    line.quotas = Addresses(arena.allocate(run, plan.takes.length * WORD))
    for number in range(plan.takes.length):
        if plan.combines:
            line.quotas[number] = add_quota(run, line, plan.takes.items[number]).address
        else:
            line.quotas[number] = line.quotas[0] if number else add_quota(run, line, least).address
    if plan.combines:
        line.recipe = lists.create(run)
    for number in range(plan.takes.length if plan.combines else 0):
        for _ in range(plan.takes.items[number]):
            lists.add(run, line.recipe, line.quotas[number])


@inline
def add_quota(run: Run, line: Line, count: int) -> Quota:
    quota = Quota(arena.allocate(run, QUOTA_SIZE))
    ordering.prepare(run, quota.queue)
    quota.surplus = -count
    line.lacking += count > 0
    return quota


@shared
def find(run: Run, step: Step, group: int) -> Line:
    """Groups come and go, so the line of one that has emptied is used again."""
    groups, hash = run.live.granting.groups, streams.derive(step.address, group)
    found = tables.first(groups, hash)
    while found:
        if Line(found.address).step == step and Line(found.address).group == group:
            return Line(found.address)
        found = found.next_in_bucket
    line = step.spare_line
    if not line:
        line = lines.create(run, step)
        prepare(run, line)
    step.spare_line = line.later
    line.hash, line.group = hash, group
    line.smallest = math.inf
    tables.add(run, groups, Keyed(line.address))
    return line


@inline
def is_of_group(line: Line, group: int) -> bool:
    return line.members > 0 and line.group == group


@inline
def line_for(run: Run, client: Client) -> Line:
    request, demand = client.request, client.request.demand
    line = demand.step.latest_line
    if not line or (uses(run, Feature.GROUPS) and not is_of_group(line, request.group)):
        line = demand.step.latest_line = find(run, demand.step, request.group)
    if intrinsics.seldom(line.demand != demand):
        line.demand = demand
        lines.enlist_for(run, line, demand)
    return line


@inline
def join(run: Run, client: Client, step: Step) -> Line:
    request = client.request
    line = line_for(run, client) if uses(run, Feature.SEVERAL_LINES) else queues.of_step(step)
    if uses(run, Feature.SIZES):
        line.smallest = min(line.smallest, request.size)
        line.size += request.size
    if uses(run, Feature.DRAIN):
        run.live.granting.gathered += 1
    return line


@inline
def leave(run: Run, line: Line, client: Client) -> None:
    """The client has stepped out of the line."""
    request = client.request
    if uses(run, Feature.DRAIN):
        run.live.granting.gathered -= 1
    if uses(run, Feature.DEADLINES):
        line.overdue -= request.is_overdue
    if uses(run, Feature.SIZES):
        line.size -= request.size
    if uses(run, Feature.SIZES) and line.members == 0:
        line.size, line.smallest = 0.0, math.inf
    if uses(run, Feature.GROUPS) and line.members == 0:
        tables.remove(run.live.granting.groups, Keyed(line.address))
        line.later, line.step.spare_line = line.step.spare_line, line


@inline
def combines(run: Run, line: Line) -> bool:
    return uses(run, Feature.COMBINE) and bool(line.recipe)


@inline
def count_in(run: Run, line: Line, client: Client) -> None:
    """The client counts towards a batch, from when it joins or wakes."""
    if uses(run, Feature.COMBINE):
        quota = Quota(line.quotas[client.kind])
        ordering.add(run, quota.queue, queues.place_in_quota(client), client)
        quota.surplus += 1
        line.lacking -= quota.surplus == 0
    else:
        line.lacking -= 1


@inline
def count_out(run: Run, line: Line, client: Client) -> None:
    if uses(run, Feature.COMBINE):
        quota = Quota(line.quotas[client.kind])
        ordering.remove(run, quota.queue, queues.place_in_quota(client))
        line.lacking += quota.surplus == 0
        quota.surplus -= 1
    else:
        line.lacking += 1
