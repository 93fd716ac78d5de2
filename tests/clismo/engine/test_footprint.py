"""A replication's memory follows the clients in the system, not those that it has had."""

import pytest

import clismo
from clismo.native.codegen.ancestry import may_read_grandparents

FAMILIES = """
function depth_of_parent(job):
    return job.parent.depth
client Link:
    depth = 0
    entry():
        return Relay
    on_server_out():
        send(Link).depth = 1 + (depth_of_parent(current_client) if depth > 0 else 0)
client Order:
    id = 0
    notes = [0]
    init():
        id = Order.arrived
        append(notes, id)
        send(Part, Work)
        send(Part, Work)
    timer(chase):
        return 1e7
client Part:
    pass
client Kit:
    init():
        observe("order", current_batch[0].parent.id)
step Join:
    servers = unlimited
    ready():
        return current_client.children == 0 and M.is_open
    attend_client():
        return 0
    route():
        return exit
step Work:
    servers = 2
    max_batch = 2
    batch_wait = 1e7
    becomes = Kit
    batch_by():
        return current_client.parent.id
    patience():
        return 1e7
    attend_client():
        return 1.5
    route():
        return exit
step Relay:
    servers = 1
    attend_client():
        return 1
simulation M:
    steps = [Join, Work, Relay]
    time_limit = 10
    is_open = True
    initial(Link):
        return 1
    arrive(Order):
        return 1
    timer(door):
        is_open = not is_open
        if time % 9 == 0 and Join.waiting > 0:
            move(Join.queue[-1], exit)
        return 3
"""


def test_memory_does_not_grow_with_the_length_of_a_run():
    model = clismo.loads(FAMILIES)
    runner = model.compile().runner()

    def allocated(time_limit):
        seen = []
        design = model.design({"M.time_limit": time_limit})
        runner.run(design, 0, range(1), interrupted=lambda: seen.append(runner.state.allocated))
        return max(seen)

    assert 0 < allocated(300_000) == allocated(30_000) < 100_000


READER = """
function up(job):
    return job.parent
function first(jobs):
    return jobs[0]
step P:
    servers = 1
    attend_client():
        var job = current_client
        var jobs = [job]
        {}
        return 1
simulation M:
    steps = [P]
    time_limit = 1
    initial(DefaultClient):
        return 1
"""


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ("print(job.parent.children, up(job).children)", False),
        ("print(P.queue[0].parent.children, first(jobs).parent.children)", False),
        ("print(job.parent.parent.children)", True),
        ("print(up(up(job)).children)", True),
        ("loop i from 0 to 3:\n            job = job.parent", True),
        ("append(jobs, job.parent)\n        print(jobs[1].parent.children)", True),
        ("jobs[0] = up(job)\n        print(first(jobs).parent.children)", True),
        ("loop x in jobs + [job.parent]:\n            print(x.parent.children)", True),
        ("print((job if time > 1 else job.parent).parent.children)", True),
    ],
)
def test_ancestors_are_kept_only_where_they_can_be_read(code, expected):
    assert may_read_grandparents(clismo.loads(READER.format(code)).program) == expected
