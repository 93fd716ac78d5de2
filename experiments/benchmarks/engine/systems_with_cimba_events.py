"""Skills, teams, assembly and stock as callbacks on Cimba's event list, each written by hand.

A callback takes no argument, so a small model stands for whatever its end has to know: a group
of agents, a grade of patient, a machine. A client's time is added up as its last service starts.
"""

import cimba as cb
from cimba import random

from benchmarks.engine import systems as s
from benchmarks.engine.with_cimba import Tally, experiment
from benchmarks.engine.with_cimba_events import RING
from benchmarks.engine.workloads import Simulate, Workload

RINGS = 4
TO_WELD, TO_LACE, FRAMES, WHEELS = range(RINGS)
ORDERS, UNITS = range(2)


def prepare(workload: Workload, horizon: float) -> Simulate:
    build = {"skills": _skills, "teams": _teams, "assembly": _assembly, "stock": Stock}
    model = build[workload.name]()
    model.horizon = horizon
    return experiment(model, workload, horizon)


class Rings(Tally):
    """Numbered queues of floats."""

    horizon: cb.Param[float]
    items: cb.Array[float] = cb.Array(RINGS * RING)
    heads: cb.Array[int] = cb.Array(RINGS)
    tails: cb.Array[int] = cb.Array(RINGS)

    @cb.function
    def push(self, ring: int, item: float) -> None:
        self.items[ring * RING + self.tails[ring] % RING] = item
        self.tails[ring] += 1

    @cb.function
    def pop(self, ring: int) -> float:
        self.heads[ring] += 1
        return self.items[ring * RING + (self.heads[ring] - 1) % RING]

    @cb.function
    def last_service(self, arrival: float) -> float:
        """Draws its length, and counts the client as done."""
        length = random.exponential(1.0)
        self.served += 1
        self.completed += 1
        self.total_time += cb.now() - arrival + length
        return length


class Group(cb.Model):
    centre: "cb.Ref[Skills]"
    number: cb.Param[int]

    @cb.event
    def finish(self):
        centre, best, oldest = self.centre, -1, cb.now()
        for kind in s.CALLS_OF_GROUP[self.number]:
            if kind >= 0 and centre.heads[kind] < centre.tails[kind]:
                arrival = centre.items[kind * RING + centre.heads[kind] % RING]
                if arrival <= oldest:
                    best, oldest = kind, arrival
        if best < 0:
            centre.idle[self.number] += 1
        else:
            centre.heads[best] += 1
            cb.schedule(self.finish, centre.last_service(oldest))


class Skills(Rings):
    groups: list[Group]
    idle: cb.Array[int] = cb.Array(s.GROUP_SIZES)

    @cb.on_start
    def begin(self):
        cb.schedule(self.arrive, random.exponential(1 / s.CALL_RATE))

    @cb.event
    def arrive(self):
        if cb.now() < self.horizon:
            cb.schedule(self.arrive, random.exponential(1 / s.CALL_RATE))
        draw = random.uniform(0.0, s.CALL_RATE)
        kind = (draw > s.CALL_RATES[0]) + (draw > s.CALL_RATES[0] + s.CALL_RATES[1])
        for group in s.GROUPS_OF_CALL[kind]:
            if group >= 0 and self.idle[group]:
                self.idle[group] -= 1
                cb.schedule(self.groups[group].finish, self.last_service(cb.now()))
                return
        self.push(kind, cb.now())


def _skills() -> Rings:
    model = Skills()
    model.groups = [Group() for _ in s.GROUP_SIZES]
    for number, group in enumerate(model.groups):
        group.centre, group.number = model, number
    return model


class Grade(cb.Model):
    ward: "cb.Ref[Teams]"
    number: cb.Param[int]

    @cb.event
    def finish(self):
        ward = self.ward
        ward.rooms += 1
        ward.nurses += s.NURSES_NEEDED[self.number]
        ward.doctors += s.DOCTORS_NEEDED[self.number]
        ward.serve()


class Teams(Rings):
    grades: list[Grade]
    rooms: int = s.ROOMS
    nurses: int = s.NURSES
    doctors: int = s.DOCTORS

    @cb.on_start
    def begin(self):
        cb.schedule(self.arrive, random.exponential(1 / s.PATIENT_RATE))

    @cb.function
    def serve(self) -> None:
        for grade in range(len(s.GRADE_SHARES)):
            nurses, doctors = s.NURSES_NEEDED[grade], s.DOCTORS_NEEDED[grade]
            while self.heads[grade] < self.tails[grade]:
                if not self.rooms or self.nurses < nurses or self.doctors < doctors:
                    break
                self.rooms -= 1
                self.nurses -= nurses
                self.doctors -= doctors
                cb.schedule(self.grades[grade].finish, self.last_service(self.pop(grade)))

    @cb.event
    def arrive(self):
        if cb.now() < self.horizon:
            cb.schedule(self.arrive, random.exponential(1 / s.PATIENT_RATE))
        draw = random.uniform()
        grade = (draw > s.GRADE_SHARES[0]) + (draw > s.GRADE_SHARES[0] + s.GRADE_SHARES[1])
        self.push(grade, cb.now())
        self.serve()


def _teams() -> Rings:
    model = Teams()
    model.grades = [Grade() for _ in s.GRADE_SHARES]
    for number, grade in enumerate(model.grades):
        grade.ward, grade.number = model, number
    return model


class Machine(cb.Model):
    """A welder or a lacer, as told by the ring that feeds it."""

    shop: "cb.Ref[Assembly]"
    number: cb.Param[int]
    feed: cb.Param[int]
    arrival: float = 0.0

    @cb.event
    def finish(self):
        shop, feed = self.shop, self.feed
        shop.served += 1
        if feed == TO_WELD:
            shop.push(FRAMES, self.arrival)
            shop.unbaked += 1
            shop.bake()
        else:
            shop.push(WHEELS, self.arrival)
            shop.build()
        if shop.heads[feed] < shop.tails[feed]:
            self.arrival = shop.pop(feed)
            cb.schedule(self.finish, random.exponential(1.0))
        else:
            shop.spare[feed * s.WELDERS + shop.idle[feed]] = self.number
            shop.idle[feed] += 1


class Assembly(Rings):
    """`spare` holds a stack of idle welders, then one of idle lacers."""

    machines: list[Machine]
    spare: cb.Array[int] = cb.Array(list(range(s.WELDERS + s.LACERS)))
    idle: cb.Array[int] = cb.Array([s.WELDERS, s.LACERS])
    builders: int = s.BUILDERS
    unbaked: int = 0
    baking: int = 0
    baked: int = 0

    @cb.on_start
    def begin(self):
        cb.schedule(self.arrive, random.exponential(1 / s.FRAME_RATE))

    @cb.event
    def arrive(self):
        if cb.now() < self.horizon:
            cb.schedule(self.arrive, random.exponential(1 / s.FRAME_RATE))
        for feed in (TO_WELD, TO_LACE, TO_LACE):
            if self.idle[feed]:
                self.idle[feed] -= 1
                machine = self.machines[self.spare[feed * s.WELDERS + self.idle[feed]]]
                machine.arrival = cb.now()
                cb.schedule(machine.finish, random.exponential(1.0))
            else:
                self.push(feed, cb.now())

    @cb.function
    def bake(self) -> None:
        if not self.baking and self.unbaked >= s.MIN_BATCH:
            self.baking = min(self.unbaked, s.MAX_BATCH)
            self.unbaked -= self.baking
            cb.schedule(self.unload, s.BAKING_TIME)

    @cb.event
    def unload(self):
        self.served += 1
        self.baked += self.baking
        self.baking = 0
        self.bake()
        self.build()

    @cb.function
    def build(self) -> None:
        while self.builders and self.baked and self.tails[WHEELS] - self.heads[WHEELS] >= 2:
            self.builders -= 1
            self.baked -= 1
            arrival = min(self.pop(FRAMES), self.pop(WHEELS), self.pop(WHEELS))
            cb.schedule(self.finish, self.last_service(arrival))

    @cb.event
    def finish(self):
        self.builders += 1
        self.build()


def _assembly() -> Rings:
    model = Assembly()
    model.machines = [Machine() for _ in range(s.WELDERS + s.LACERS)]
    for number, machine in enumerate(model.machines):
        machine.shop, machine.number = model, number
        machine.feed = TO_WELD if number < s.WELDERS else TO_LACE
    return model


class Stock(Rings):
    pickers: int = s.PICKERS
    stock: int = s.FIRST_STOCK
    position: int = s.FIRST_STOCK

    @cb.on_start
    def begin(self):
        cb.schedule(self.arrive, random.exponential(1 / s.ORDER_RATE))

    @cb.function
    def serve(self) -> None:
        while self.pickers and self.heads[ORDERS] < self.tails[ORDERS]:
            if self.stock < self.items[UNITS * RING + self.heads[UNITS] % RING]:
                return
            self.pickers -= 1
            self.stock -= int(self.pop(UNITS))
            cb.schedule(self.finish, self.last_service(self.pop(ORDERS)))

    @cb.event
    def arrive(self):
        if cb.now() < self.horizon:
            cb.schedule(self.arrive, random.exponential(1 / s.ORDER_RATE))
        units = random.dice(1, s.LARGEST_ORDER)
        self.position -= units
        if self.position <= s.REORDER_POINT:
            self.position += s.LOT
            cb.schedule(self.deliver, s.LEAD_TIME)
        self.push(ORDERS, cb.now())
        self.push(UNITS, float(units))
        self.serve()

    @cb.event
    def deliver(self):
        self.stock += s.LOT
        self.serve()

    @cb.event
    def finish(self):
        self.pickers += 1
        self.serve()
