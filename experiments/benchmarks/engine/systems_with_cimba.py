"""Skills, teams, assembly and stock as Cimba processes.

As in the queueing workloads, there is a process for each server, and a client is a float in a
store. Cimba cannot take several resources at once, nor look at the front of a store, so the
programs count what is free and hold a queue's front themselves. A server that finds work goes on
without waiting, and one that waits is woken only when it has work.
"""

from math import inf

import cimba as cb
from cimba import random

from benchmarks.engine import systems as s
from benchmarks.engine.with_cimba import Tally, experiment
from benchmarks.engine.workloads import Simulate, Workload


def prepare(workload: Workload, horizon: float) -> Simulate:
    build = {"skills": _skills, "teams": _teams, "assembly": Assembly, "stock": Stock}
    return experiment(build[workload.name](), workload, horizon)


class Queue(cb.Model):
    arrivals: cb.Store[float]


class Skills(Tally):
    oldest: cb.Array[float] = cb.Array([inf] * len(s.CALL_RATES))
    behind: list[Queue]
    waiting: cb.Array[int] = cb.Array(len(s.CALL_RATES))
    idle: cb.Array[int] = cb.Array(len(s.GROUP_SIZES))
    inboxes: list[Queue]
    group_of_agent: cb.Array[int] = cb.Array(
        [group for group, size in enumerate(s.GROUP_SIZES) for _ in range(size)]
    )
    hired: int = 0

    @cb.process
    def source(self):
        while True:
            cb.hold(random.exponential(1 / s.CALL_RATE))
            draw = random.uniform(0.0, s.CALL_RATE)
            kind = (draw > s.CALL_RATES[0]) + (draw > s.CALL_RATES[0] + s.CALL_RATES[1])
            for group in s.GROUPS_OF_CALL[kind]:
                if group >= 0 and self.idle[group]:
                    self.idle[group] -= 1
                    self.inboxes[group].arrivals.put(cb.now())
                    break
            else:
                self.waiting[kind] += 1
                if self.waiting[kind] == 1:
                    self.oldest[kind] = cb.now()
                else:
                    self.behind[kind].arrivals.put(cb.now())

    @cb.process(copies=sum(s.GROUP_SIZES))
    def agent(self):
        group = self.group_of_agent[self.hired]
        self.hired += 1
        first, second = s.CALLS_OF_GROUP[group]
        inbox = self.inboxes[group]
        while True:
            kind = second if second >= 0 and self.oldest[second] < self.oldest[first] else first
            arrival = self.oldest[kind]
            if arrival == inf:
                self.idle[group] += 1
                arrival = inbox.arrivals.get()
            else:
                self.waiting[kind] -= 1
                self.oldest[kind] = self.behind[kind].arrivals.get() if self.waiting[kind] else inf
            cb.hold(random.exponential(1.0))
            self.served += 1
            self.completed += 1
            self.total_time += cb.now() - arrival


def _skills() -> Tally:
    model = Skills()
    model.behind = [Queue() for _ in s.CALL_RATES]
    model.inboxes = [Queue() for _ in s.GROUP_SIZES]
    return model


class Teams(Tally):
    queues: list[Queue]
    waiting: cb.Array[int] = cb.Array(len(s.GRADE_SHARES))
    calls: cb.Store[int]
    rooms: int = s.ROOMS
    nurses: int = s.NURSES
    doctors: int = s.DOCTORS

    @cb.function
    def gather(self) -> int:
        """Takes a team for the sickest patient who can have one, and gives the grade, or -1."""
        if self.rooms:
            for grade in range(len(s.GRADE_SHARES)):
                nurses, doctors = s.NURSES_NEEDED[grade], s.DOCTORS_NEEDED[grade]
                if self.waiting[grade] and self.nurses >= nurses and self.doctors >= doctors:
                    self.waiting[grade] -= 1
                    self.rooms -= 1
                    self.nurses -= nurses
                    self.doctors -= doctors
                    return grade
        return -1

    @cb.process
    def source(self):
        while True:
            cb.hold(random.exponential(1 / s.PATIENT_RATE))
            draw = random.uniform()
            grade = (draw > s.GRADE_SHARES[0]) + (draw > s.GRADE_SHARES[0] + s.GRADE_SHARES[1])
            self.queues[grade].arrivals.put(cb.now())
            self.waiting[grade] += 1
            if self.gather() >= 0:
                self.calls.put(grade)

    @cb.process(copies=s.ROOMS)
    def room(self):
        while True:
            grade = self.gather()
            if grade < 0:
                grade = self.calls.get()
            else:
                another = self.gather()
                while another >= 0:
                    self.calls.put(another)
                    another = self.gather()
            arrival = self.queues[grade].arrivals.get()
            cb.hold(random.exponential(1.0))
            self.rooms += 1
            self.nurses += s.NURSES_NEEDED[grade]
            self.doctors += s.DOCTORS_NEEDED[grade]
            self.served += 1
            self.completed += 1
            self.total_time += cb.now() - arrival


def _teams() -> Tally:
    model = Teams()
    model.queues = [Queue() for _ in s.GRADE_SHARES]
    return model


class Assembly(Tally):
    """The oven keeps the frames' order, so they stay in one store, with the baked ones in front."""

    to_weld: cb.Store[float]
    to_lace: cb.Store[float]
    frames: cb.Store[float]
    wheels: cb.Store[float]
    kits: cb.Store[float]
    oven_calls: cb.Container
    oven_idle: bool = False
    unbaked: int = 0
    baked: int = 0
    laced: int = 0

    @cb.function
    def make_kits(self) -> None:
        while self.baked and self.laced >= 2:
            self.baked -= 1
            self.laced -= 2
            self.kits.put(min(self.frames.get(), self.wheels.get(), self.wheels.get()))

    @cb.process
    def source(self):
        while True:
            cb.hold(random.exponential(1 / s.FRAME_RATE))
            self.to_weld.put(cb.now())
            self.to_lace.put(cb.now())
            self.to_lace.put(cb.now())

    @cb.process(copies=s.WELDERS)
    def welder(self):
        while True:
            arrival = self.to_weld.get()
            cb.hold(random.exponential(1.0))
            self.served += 1
            self.frames.put(arrival)
            self.unbaked += 1
            if self.oven_idle and self.unbaked >= s.MIN_BATCH:
                self.oven_idle = False
                self.oven_calls.put(1)

    @cb.process
    def oven(self):
        while True:
            if self.unbaked < s.MIN_BATCH:
                self.oven_idle = True
                self.oven_calls.get(1)
            load = min(self.unbaked, s.MAX_BATCH)
            self.unbaked -= load
            cb.hold(s.BAKING_TIME)
            self.served += 1
            self.baked += load
            self.make_kits()

    @cb.process(copies=s.LACERS)
    def lacer(self):
        while True:
            arrival = self.to_lace.get()
            cb.hold(random.exponential(1.0))
            self.served += 1
            self.wheels.put(arrival)
            self.laced += 1
            if self.baked:
                self.make_kits()

    @cb.process(copies=s.BUILDERS)
    def builder(self):
        while True:
            arrival = self.kits.get()
            cb.hold(random.exponential(1.0))
            self.served += 1
            self.completed += 1
            self.total_time += cb.now() - arrival


class Stock(Tally):
    """Orders keep their turn, so stock can be set aside for one before a picker is free."""

    to_pick: cb.Store[float]
    backlog: cb.Store[float]
    backlog_units: cb.Store[int]
    front_units: int = 0
    waiting: int = 0
    deliveries: cb.Store[float]
    stock: int = s.FIRST_STOCK
    position: int = s.FIRST_STOCK

    @cb.process
    def source(self):
        while True:
            cb.hold(random.exponential(1 / s.ORDER_RATE))
            units = random.dice(1, s.LARGEST_ORDER)
            self.position -= units
            if self.position <= s.REORDER_POINT:
                self.position += s.LOT
                self.deliveries.put(cb.now() + s.LEAD_TIME)
            if self.waiting or self.stock < units:
                self.waiting += 1
                self.backlog.put(cb.now())
                if self.waiting == 1:
                    self.front_units = units
                else:
                    self.backlog_units.put(units)
            else:
                self.stock -= units
                self.to_pick.put(cb.now())

    @cb.process
    def supplier(self):
        while True:
            due = self.deliveries.get()
            cb.hold(max(0.0, due - cb.now()))
            self.stock += s.LOT
            while self.waiting and self.front_units <= self.stock:
                self.waiting -= 1
                self.stock -= self.front_units
                self.to_pick.put(self.backlog.get())
                if self.waiting:
                    self.front_units = self.backlog_units.get()

    @cb.process(copies=s.PICKERS)
    def picker(self):
        while True:
            arrival = self.to_pick.get()
            cb.hold(random.exponential(1.0))
            self.served += 1
            self.completed += 1
            self.total_time += cb.now() - arrival
