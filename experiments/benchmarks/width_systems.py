"""A model for each group of the language's features. `scale` multiplies its parts, or its days.

Each has a step `Front` with a `service`, for the studies to vary, and multiplies that by `edit`.
"""

from collections.abc import Callable
from pathlib import Path
from random import Random
from typing import NamedTuple


class System(NamedTuple):
    usual: str
    write: Callable[[Path, int], str]  # writes its tables into a folder, and gives its text


FRONT = """
step Front:
    servers = unlimited
    service = 0.5
    attend_client():
        return exponential(mean=service * {edit})
"""


def _each(template: str, count: int, joint: str = "") -> str:
    """A copy for each `n`, with numbers that differ as they would in a model written by hand."""
    numbers = Random(0)
    return joint.join(
        template.format(n=n, next=(n + 1) % count, x=round(numbers.uniform(0.8, 1.2), 2))
        for n in range(count)
    )


def hospital(folder: Path, scale: int) -> str:
    wards = 4 * scale
    each = """
resource Rooms{n}:
    servers = 3
resource Nurses{n}:
    servers = [5, 4]
    shift_length = 720
step Treat{n}:
    servers = Doctors
    needs = [Rooms{n}, Nurses{n}]
    priority():
        return current_client.acuity
    attend_client():
        return lognormal(mean=20 * {x}, sd=8)
step Recover{n}:
    servers = Nurses{n}
    attend_client():
        return gamma(shape=2, scale=10 * {x})
    route():
        return Treat{next} if bernoulli(0.1) else exit
"""
    return f"""    route():
        return choice([{_each("Treat{n}", wards, ", ")}])
client Patient:
    acuity = 0
    init():
        acuity = randint(1, 3)
resource Doctors:
    servers = {2 * wards}
{_each(each, wards)}
simulation Study:
    steps = [Front, {_each("Treat{n}, Recover{n}", wards, ", ")}]
    time_limit = 7 * 1440
    arrive(Patient):
        return exponential(rate={0.065 * wards})
    minimize():
        return mean_time + Doctors.servers / {wards}
"""


def skills(folder: Path, scale: int) -> str:
    return f"""    route():
        return current_client.line
client Call[i from 0 to {5 * scale}]:
    line = Line[i]
resource Team[i from 0 to {5 * scale}]:
    servers = 6
resource Seniors:
    servers = {2 * scale}
resource Skill[i from 0 to {5 * scale}]:
    any_of = [Team[i], Team[(i + 1) % len(Team)], Seniors]
    overflow = [0, 0.5, 2]
step Line[i from 0 to {5 * scale}]:
    servers = Skill[i]
    wait_target = 1
    patience():
        return exponential(mean=6)
    attend_client():
        return exponential(mean=4 + i % 3)
    route():
        return exit
simulation Study:
    steps = [Front] + Line
    time_limit = 1440
    arrive(Call):
        return exponential(rate=1.15)
"""


def bakery(folder: Path, scale: int) -> str:
    each = """
step Oven{n}:
    servers = 2
    max_batch = 12
    batch_wait = 30
    batch_by():
        return current_client.recipe
    attend_client():
        return triangular(15, 20 * {x}, 30)
step Pack{n}:
    servers = 1
    combine = [Loaf, Loaf, Loaf, Loaf]
    becomes = Box
    attend_client():
        return uniform(2, 4 * {x})
    route():
        return exit
"""
    lines = 3 * scale
    return f"""    route():
        return choice([{_each("Oven{n}", lines, ", ")}])
client Loaf:
    recipe = 0
    init():
        recipe = randint(1, 3)
client Box:
    recipe = 0
{_each(each, lines)}
simulation Study:
    steps = [Front, {_each("Oven{n}, Pack{n}", lines, ", ")}]
    time_limit = 5 * 1440
    arrive(Loaf):
        return exponential(rate={0.6 * lines})
"""


def warehouse(folder: Path, scale: int) -> str:
    return f"""    route():
        return choice(Shelf)
client Order:
    items = 1
    init():
        items = randint(1, 4)
step Shelf[i from 0 to {10 * scale}]:
    servers = 1
    stock = 40
    tracked = ["stock"]
    ready():
        return stock >= current_client.items
    attend_client():
        stock -= current_client.items
        return exponential(mean=1)
    timer(delivery):
        stock = max(stock, 40)
        return uniform(40, 80 + i % 7)
    route():
        return exit
simulation Study:
    steps = [Front] + Shelf
    time_limit = 5 * 1440
    arrive(Order):
        return exponential(rate={2 * scale})
"""


def waiting_list(folder: Path, scale: int) -> str:
    return f"""    route():
        return choice(Clinic)
client Patient:
    reviews = 0
    timer(review):
        reviews += 1
        if reviews % 4 == 0:
            send(Letter, Post, child=False)
        return 7
client Letter:
    in_totals = False
step Post:
    servers = unlimited
    attend_client():
        return 2
    route():
        return exit
step Clinic[i from 0 to {4 * scale}]:
    servers = 2
    attend_client():
        return exponential(mean=0.49)
    timer(transfer):
        if len(self.queue) > 40:
            move(self.queue[-1], Clinic[(i + 1) % len(Clinic)])
        return 1
    route():
        return exit
simulation Study:
    steps = [Front, Post] + Clinic
    time_limit = 730
    arrive(Patient):
        return exponential(rate={16 * scale})
"""


def plant(folder: Path, scale: int) -> str:
    rows = _each("M{n},{x},{next}\n", 30 * scale)
    (folder / "stations.csv").write_text(f"name,Cycle time,Order\n{rows}")
    return """
step Station[row in table("stations.csv")]:
    servers = 1
    queue_limit = 5
    cycle = row.cycle_time
    attend_client():
        return erlang(k=4, mean=cycle)
    time_to_failure():
        return exponential(mean=400)
    repair_time():
        return lognormal(mean=6, sd=3)
simulation Study:
    steps = [Front] + Station
    time_limit = 1440
    arrive(DefaultClient):
        return exponential(mean=2)
"""


def office(folder: Path, scale: int) -> str:
    return f"""
step Desk[i from 0 to 3]:
    servers = 3
    open_hours = "Mon-Fri 08:00-18:00; Sat 09:00-13:00"
    break_hours = "12:30-12:45"
    wait_target = 10
    attend_client():
        return lognormal(mean=6 + i, sd=3)
simulation Study:
    time_unit = "minute"
    start_at = "2027-01-04 00:00"
    holidays = ["2027-01-18"]
    steps = [Front] + Desk
    time_limit = weeks({scale})
    report_period = 30
    arrive(DefaultClient):
        return poisson_gap([0.0] * 8 + [0.15, 0.25, 0.3, 0.2] * 2 + [0.0] * 8, hours(1))
    require(prompt):
        return by_period(Desk[0].service_level) >= 0.5
"""


def clinic(folder: Path, scale: int) -> str:
    return f"""
step Room[i from 0 to {3 * scale}]:
    servers = 4
    attend_client():
        return exponential(mean=4 + i % 3)
    possible(servers):
        return randint(3, 7)
simulation Study:
    time_unit = "minute"
    start_at = "08:00"
    steps = [Front] + Room
    time_limit = 480
    drain = True
    arrive(DefaultClient):
        return exponential(rate=0.4)
    minimize(staff):
        var total = 0
        loop room in Room:
            total += room.servers
        return total
    minimize(stay):
        return mean_time
"""


SYSTEMS = {
    "resources": System("4 wards", hospital),
    "skills": System("5 teams", skills),
    "batches": System("3 lines", bakery),
    "gates": System("10 products", warehouse),
    "timers": System("4 clinics", waiting_list),
    "tables": System("30 stations", plant),
    "periods": System("a week of half hours", office),
}
