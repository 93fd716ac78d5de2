"""The studies that have no exact answer, simulated in plain Python without Clismo.

`python tests/studies/plain_models.py` prints the figures that those studies state.
"""

import heapq
import itertools
import random
from collections import defaultdict
from statistics import fmean, stdev


class World:
    """A clock, counts of free servers, and samples taken after the warm-up."""

    def __init__(self, seed, warmup, **free):
        self.random, self.warmup, self.free = random.Random(seed), warmup, free
        self.now, self.events, self.order = 0.0, [], itertools.count()
        self.samples = defaultdict(list)

    def after(self, delay, action, *arguments):
        heapq.heappush(self.events, (self.now + delay, next(self.order), action, arguments))

    def arrivals(self, gap, action, *arguments):
        def arrive():
            action(*arguments)
            self.arrivals(gap, action, *arguments)

        self.after(self.exponential(gap), arrive)

    def exponential(self, mean):
        return self.random.expovariate(1 / mean)

    def gamma(self, mean, sd):
        return self.random.gammavariate((mean / sd) ** 2, sd**2 / mean)

    def take(self, *names):
        for name in names:
            self.free[name] -= 1

    def give(self, *names):
        for name in names:
            self.free[name] += 1

    def note(self, name, value):
        if self.now >= self.warmup:
            self.samples[name].append(value)

    def run(self, until, start_whoever_can):
        while self.events[0][0] <= until:
            self.now, _, action, arguments = heapq.heappop(self.events)
            action(*arguments)
            start_whoever_can()
        return {name: fmean(values) for name, values in sorted(self.samples.items())}


def emergency_department(seed):
    world = World(seed, 1_000, cubicle=9, nurse=4, doctor=2, practitioner=1)
    free, gains = world.free, {"Urgent": 6, "Standard": 2, "Minor": 1}
    untreated, observed = [], []

    def clinician_for(kind):
        able = ["doctor"] if kind == "Urgent" else ["practitioner", "doctor"]
        return next((name for name in able if free[name]), None)

    def treated(kind, arrived, clinician):
        world.give("nurse", clinician)
        world.after(world.exponential(25), observed.append, (kind, arrived))

    def discharged(kind, arrived):
        world.give("nurse", "cubicle")
        world.note(f"{kind}.mean_time", world.now - arrived)

    def start_whoever_can():
        while observed and free["nurse"]:
            world.take("nurse")
            world.after(world.random.uniform(4, 12), discharged, *observed.pop(0))
        while free["nurse"] and free["cubicle"]:
            able = [patient for patient in untreated if clinician_for(patient[0])]
            if not able:
                return
            kind, arrived = max(able, key=lambda p: gains[p[0]] * (world.now - p[1]))
            untreated.remove((kind, arrived))
            clinician = clinician_for(kind)
            world.take("nurse", "cubicle", clinician)
            world.note("Treat.mean_wait", world.now - arrived)
            length = world.gamma(20, 10) / (1 if clinician == "doctor" else 0.8)
            world.after(length, treated, kind, arrived, clinician)

    for kind, gap in zip(gains, (60, 24, 24), strict=True):
        world.arrivals(gap, lambda kind: untreated.append((kind, world.now)), kind)
    return world.run(100_000, start_whoever_can)


def skills_centre(seed):
    world = World(seed, 3_000, seller=8, technician=8, clerk=3, generalist=3)
    lines = {  # the mean gap, talk and patience, and the wait before each group may answer
        "Sales": (30, 180, 120, {"seller": 0, "generalist": 15}),
        "Support": (40, 300, 240, {"technician": 0, "generalist": 15}),
        "Billing": (60, 150, 180, {"clerk": 0, "seller": 10, "generalist": 15}),
    }
    calls = []

    def ring(line):
        calls.append((line, world.now))
        world.after(world.exponential(lines[line][2]), hang_up, line, world.now)
        for wait in filter(None, lines[line][3].values()):
            world.after(wait, start_whoever_can)

    def hang_up(line, rang):
        if (line, rang) in calls:
            calls.remove((line, rang))
            world.note(f"{line}.service_level", 0)

    def start_whoever_can():
        sales_first = world.free["seller"] > 0
        for line, rang in sorted(calls, key=lambda call: sales_first and call[0] != "Sales"):
            _, talk, _, waits = lines[line]
            able = [group for group in waits if world.now >= rang + waits[group]]
            if group := next(filter(world.free.get, able), None):
                calls.remove((line, rang))
                world.take(group)
                world.note(f"{line}.service_level", world.now - rang <= 20)
                world.after(world.exponential(talk), world.give, group)

    for line, (gap, *_) in lines.items():
        world.arrivals(gap, ring, line)
    return world.run(100_000, start_whoever_can)


def container_port(seed):
    world = World(seed, 1_000, short=2, long=2, crane=5)
    kinds = {  # the mean gap, the berths that fit, the range of cranes, and the work's mean and sd
        "Feeder": (9, ["short", "long"], (1, 2), (12, 4)),
        "Liner": (24, ["long"], (2, 3), (40, 10)),
    }
    at_anchor, moored = [], []

    def leave(kind, arrived, held):
        world.give(*held)
        world.note(f"{kind}.mean_time", world.now - arrived)

    def start_whoever_can():
        for kind, arrived in list(at_anchor):
            if berth := next(filter(world.free.get, kinds[kind][1]), None):
                at_anchor.remove((kind, arrived))
                world.take(berth)
                world.note("Moor.mean_wait", world.now - arrived)
                ship = (world.random.randint(*kinds[kind][2]), kind, arrived, berth)
                world.after(world.random.uniform(1, 2), moored.append, ship)
        while moored and moored[0][0] <= world.free["crane"]:
            cranes, kind, arrived, berth = moored.pop(0)
            world.take(*["crane"] * cranes)
            held = [berth, *["crane"] * cranes]
            world.after(world.gamma(*kinds[kind][3]) / cranes, leave, kind, arrived, held)

    for kind, (gap, *_) in kinds.items():
        world.arrivals(gap, lambda kind: at_anchor.append((kind, world.now)), kind)
    return world.run(50_000, start_whoever_can)


MODELS = {model.__name__: model for model in (emergency_department, skills_centre, container_port)}

if __name__ == "__main__":
    for study, model in MODELS.items():
        runs = [model(seed) for seed in range(200)]
        print(study)
        for name in runs[0]:
            values = [run[name] for run in runs]
            half_width = 1.96 * stdev(values) / len(values) ** 0.5
            print(f"#   {name:<22} {fmean(values):.4g} +- {half_width:.2g}")
