"""`ready()` notices a change in anything that it may read.

A watcher goes round a step whose gate opens whenever one reading of a busy plant differs from the
last that it saw. A timer, which changes nothing that the gate reads, looks for a stale reading.
"""

import clismo
from clismo.semantics.statistics import OF_ONE_CLIENT, READABLE
from clismo.semantics.types import CLIENT, INT, RESOURCE, SIMULATION, STEP

PLANT = """
function fingerprint(jobs):
    var total = 0
    loop job in jobs:
        total = (31 * total + job.id) % 1_000_003
    return total
function marks(jobs):
    var total = 0
    loop job in jobs:
        total += job.mark + len(job.notes) + job.children
    return total
function bump(job):
    job.mark += 1
    append(job.notes, 1)
function held(what):
    if not M.has_held:
        return 0.0
    if what == 0:
        return M.held.joined_time
    return float(M.held.mark + M.held.children)

client Watcher:
    entry():
        return Gate
client Job:
    id = 0
    mark = 0
    notes = [0]
    rank = 0.0
    init():
        M.made += 1
        id = M.made
        rank = rand()
        if id % 10 == 1:
            M.held = current_client
            M.has_held = True
    timer(age):
        if bernoulli(0.3):
            send(Errand, Away)
        return exponential(mean=6)
client Errand:
    in_totals = False
client Unit:
    id = 7
    mark = 0
    notes = [0]
    rank = 0.5
server Hand:
    jobs = 0
    sizes = [0]

resource Crew:
    servers = [2, 1, 0, 3]
    shift_length = 3.3
    shift_end = "resume"
resource Tools:
    servers = 2
    fails_by = "clock"
    repaired_by = Fitters
    time_to_failure():
        return exponential(mean=9)
    repair_time():
        return exponential(mean=1)
    turnaround():
        return exponential(mean=0.3)
resource Fitters:
    servers = 1
resource Trays:
    servers = 6

step Gate:
    servers = 1
    seen = 0.0
    ready():
        return reading(M.what) != seen
    attend_client():
        seen = reading(M.what)
        return 0
    route():
        return Gate
step Cut:
    servers = Crew
    needs = [Trays]
    keep = [Trays]
    queue_limit = 4
    preempt = "resume"
    priority():
        return current_client.rank
    balk():
        return bernoulli(0.1)
    patience():
        return exponential(mean=9)
    attend_client():
        return exponential(mean=1)
step Drill:
    servers = [Hand, Hand]
    needs = [Tools]
    queue_limit = 1
    attend_client():
        current_server.jobs += 1
        append(current_server.sizes, 2)
        return exponential(mean=1.5)
    turnaround():
        return exponential(mean=0.2)
    time_to_failure():
        return exponential(mean=7)
    repair_time():
        return exponential(mean=1)
step Pack:
    servers = 1
    max_batch = 3
    batch_wait = 4
    becomes = Unit
    attend_client():
        return exponential(mean=2)
step Ship:
    servers = 1
    time_sharing = True
    attend_client():
        return exponential(mean=3)
step Away:
    servers = unlimited
    attend_client():
        return exponential(mean=2)
    route():
        return exit

simulation M:
    steps = [Cut, Drill, Pack, Ship, Away, Gate]
    time_limit = 150
    warmup = 40.005
    what = 0
    made = 0
    held = Job
    has_held = False
    pile = [0]
    word = ""
    next = Cut
    stale = 0
    initial(Watcher):
        return 1
    arrive(Job):
        return exponential(mean=1)
    timer(look):
        stale += int(time > 0 and reading(what) != Gate.seen)
        return 0.01
    timer(meddle):
        var jobs = choice([Cut, Drill, Pack]).queue + choice([Cut, Drill, Pack]).in_service
        var act = randint(0, 9)
        if act == 0:
            append(pile, 1)
        elif act == 1:
            pile[0] += 1
        elif act == 2:
            pile = [len(pile)]
        elif act == 3:
            word += "x"
            next = choice([Cut, Drill])
            observe("act", 1)
        elif act == 4 and len(Cut.queue) > 0:
            Cut.queue[-1].rank = -time
            move(Cut.queue[-1], Cut)
        elif act < 7 and len(jobs) > 0:
            move(choice(jobs), choice([Cut, Drill, exit]))
        elif len(jobs) > 0:
            bump(choice(jobs))
        return exponential(mean=1)
    metric(stale_readings):
        return stale
"""
HOLDERS = {
    STEP: ("Cut", "Drill", "Pack", "Ship"),
    RESOURCE: ("Crew", "Tools", "Fitters", "Trays"),
    CLIENT: ("Job", "Errand", "Unit"),
    SIMULATION: ("M",),
}
COUNTS = [
    f"{holder}.{name}"
    for kind, holders in HOLDERS.items()
    for holder in holders
    for name, statistic in READABLE[kind].items()
    if statistic.kind.is_steady and statistic.type is INT and name not in OF_ONE_CLIENT
]
LISTS = [
    f"{helper}({step}.{name})"
    for helper in ("fingerprint", "marks")
    for step in ("Cut", "Drill", "Pack")
    for name in ("queue", "in_service")
]
OTHERS = [
    *("clients", "M.count_act", "sum(M.pile)", "len(M.word)", "M.next.waiting"),
    *("held(0)", "held(1)", "fingerprint(Ship.in_service)"),
    *("Drill.servers[0].served", "Drill.servers[1].jobs", "len(Drill.servers[0].sizes)"),
]
READINGS = COUNTS + LISTS + OTHERS


def test_no_change_is_missed():
    branches = (
        f"    if what == {number}:\n        return float({reading})\n"
        for number, reading in enumerate(READINGS)
    )
    model = clismo.loads(f"function reading(what):\n{''.join(branches)}    return 0.0\n{PLANT}")
    runner, names = model.compile(checked=True).runner(), [each.name for each in model.columns]
    for number, reading in enumerate(READINGS):
        rows = runner.run(model.design({"M.what": number}), 0, range(3))
        totals = dict(zip(names, rows.sum(axis=0), strict=True))
        assert totals["stale_readings"] == 0, reading
        # Some counts stay at 0 in this plant, but every other reading must be seen to change.
        assert totals["Gate.served"] > 0 or reading in COUNTS, reading
