"""Models of any size for `growth`. Each keeps its size, and runs for about `System.services`."""

SERVERS_IN_GROUPS = 400
GENERALISTS = 100
CALLERS = 4000


def classes(waiting: int) -> str:
    return _long_queues(waiting, "randint(1, 3)")


def due_dates(waiting: int) -> str:
    """No two priorities are equal, so a client may join anywhere in a queue."""
    return _long_queues(waiting, f"time + uniform(0, {waiting} / 10)")


def _long_queues(waiting: int, priority: str) -> str:
    """Jobs go round for ever. Each needs a bench, one of two crafts, and now and then a hoist."""
    steps = "".join(
        f"""
step {name}:
    servers = {skill}
    needs = [Benches]
    needs():
        return [Hoists] if bernoulli(0.3) else []
    priority():
        return {priority}
    attend_client():
        return exponential(mean=1)
    route():
        return {name}
"""
        for name, skill in (("Fit", "Fitting"), ("Wire", "Wiring"))
    )
    return f"""
resource Benches:
    servers = 10
resource Hoists:
    servers = 4
resource Fitters:
    servers = 4
resource Electricians:
    servers = 4
resource Seniors:
    servers = 4
resource Fitting:
    any_of = [Fitters, Seniors]
resource Wiring:
    any_of = [Electricians, Seniors]
client Job:
    entry():
        return choice([Fit, Wire])
{steps}
simulation System:
    steps = [Fit, Wire]
    services = 1000
    time_limit = services / 10
    initial(Job):
        return {waiting} + 10
"""


def chained_groups(groups: int) -> str:
    return _centre(groups, generalists=0)


def shared_group(groups: int) -> str:
    return _centre(groups, GENERALISTS)


def _centre(groups: int, generalists: int) -> str:
    """As many types of call as groups. The agents and callers are as many at every size."""
    last_resort = ", Generalists" if generalists else ""
    shared = f"resource Generalists:\n    servers = {generalists}" if generalists else ""
    types = "".join(
        f"""
resource Group{number}:
    servers = {SERVERS_IN_GROUPS // groups}
resource Skill{number}:
    any_of = [Group{number}, Group{(number + 1) % groups}{last_resort}]
step Calls{number}:
    servers = Skill{number}
    attend_client():
        return exponential(mean=1)
    route():
        return Calls{number}
"""
        for number in range(groups)
    )
    return f"""
{shared}
{types}
client Caller:
    entry():
        return choice(System.steps)
simulation System:
    steps = [{", ".join(f"Calls{number}" for number in range(groups))}]
    services = 1000
    time_limit = services / {SERVERS_IN_GROUPS + generalists}
    initial(Caller):
        return {CALLERS}
"""


def join(parents: int) -> str:
    """Those parents wait for a child that is never served, while others fork and join past them."""
    return f"""
client Stalled:
    init():
        send(Task, Closed)
client Job:
    init():
        send(Task, Work)
        send(Task, Work)
client Task:
    in_totals = False
step Join:
    servers = unlimited
    ready():
        return current_client.children == 0
    attend_client():
        return 1
    route():
        return exit
step Work:
    servers = 4
    attend_client():
        return exponential(mean=1)
    route():
        return exit
step Closed:
    servers = 0
    attend_client():
        return 1
simulation System:
    steps = [Join, Work, Closed]
    services = 1000
    time_limit = services / 4.5
    initial(Stalled):
        return {parents}
    arrive(Job):
        return exponential(rate=1.5)
"""


def gate(waiting: int) -> str:
    """A busy desk, and unless nobody is to wait, ships held by a tide that never comes."""
    desk = """
step Desk:
    servers = 4
    takings = 0
    attend_client():
        takings += 1
        return exponential(mean=1)
    route():
        return exit
"""
    harbour = """
client Ship:
    draught = 0.0
    init():
        draught = uniform(5, 10)
    entry():
        return Bar
step Bar:
    servers = 1
    depth = 0.0
    timer(tide):
        depth = 1.0 if time == 0 else 10.0
        return 2 * System.time_limit
    ready():
        return depth >= current_client.draught
    attend_client():
        return 1
"""
    ships = f"    initial(Ship):\n        return {waiting}"
    return f"""
{desk}
{harbour if waiting else ""}
simulation System:
    steps = [Desk{", Bar" if waiting else ""}]
    services = 1000
    time_limit = services / 3.4
    metric(takings):
        return Desk.takings
    arrive(DefaultClient):
        return exponential(rate=3.4)
{ships if waiting else ""}
"""
