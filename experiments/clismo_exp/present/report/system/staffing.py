"""The staff on duty through the day, against the work that arrives for them."""

import math
from collections.abc import Iterator, Mapping
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from clismo.calendars import DAY, MINUTE, WEEK
from clismo_exp.array_types import Floats
from clismo_exp.present.answer.blocks import Line
from clismo_exp.present.report.axes import numeric
from clismo_exp.present.report.chart import Chart
from clismo_exp.present.report.parts import Figure, Part, left_out
from clismo_exp.present.report.subject import Subject
from clismo_exp.present.report.system.period_table import PeriodTable
from clismo_exp.present.report.system.replay import Replay
from clismo_exp.present.report.timeline import shown_periods, time_axis
from clismo_exp.present.wiring import Wiring
from clismo_exp.wording import listed

_MOST_TEAMS = 6
_SLOTS = 24
_MOST_REPLICATIONS = 60
_MOST_PROBES = 400
_ABOUT = (
    "Demand is the number who would be kept busy by the work that arrives. Where it passes the "
    "number on duty, a queue builds up."
)


class Team(NamedTuple):
    """Owners of servers that stand in for each other, and how many of them each step takes."""

    needs: list[str]
    owners: list[str]
    takes: dict[str, int]


class Day(NamedTuple):
    """Means between `edges`: the arrivals at each step, and the servers of each owner."""

    edges: Floats
    arrived: Mapping[str, Floats]
    on_duty: Mapping[str, Floats]


def staffing(subject: Subject, replay: Replay, periods: PeriodTable) -> Iterator[Part]:
    """Teams with shifts come first. Without `report_period` there are no others."""
    pools, teams = replay.wiring.pools, _teams(replay.wiring)
    with_shifts = [team for team in teams if any(pools[o].has_shifts for o in team.owners)]
    if subject.manifest.periods:
        teams = with_shifts or sorted(teams, key=lambda team: -_queue(subject, team))[:2]
        days = [(team, _reported_day(periods, team)) for team in teams[:_MOST_TEAMS]]
    else:
        teams = with_shifts
        days = [(team, _replayed_day(replay, team)) for team in teams[:_MOST_TEAMS]]
    if figures := [each for team, day in days if day for each in _figure(subject, team, day)]:
        yield Line(_ABOUT)
        yield from figures
        yield from left_out([_title(subject, team) for team in teams[_MOST_TEAMS:]])


def _queue(subject: Subject, team: Team) -> float:
    return sum(subject.statistic(step, "mean_queue") for step in team.takes)


def _reported_day(periods: PeriodTable, team: Team) -> Day | None:
    arrived = {step: f"{step}.arrived" for step in team.takes}
    on_duty = {owner: f"{owner}.mean_on_duty" for owner in team.owners}
    if not all(each in periods for each in (*arrived.values(), *on_duty.values())):
        return None
    if np.isnan(staff := periods.figures(on_duty[team.owners[0]])[0]).all():
        return None
    shown = shown_periods(staff)
    return Day(
        periods.edges[shown.start : shown.stop + 1],
        {step: periods.figures(measure)[0, shown] for step, measure in arrived.items()},
        {owner: periods.figures(measure)[0, shown] for owner, measure in on_duty.items()},
    )


def _teams(wiring: Wiring) -> list[Team]:
    needs = {step: [*wiring.always_takes(step), *wiring.may_take(step)] for step in wiring.steps}
    teams: dict[str, Team] = {}
    for step, taken in needs.items():
        for need in taken:
            members = wiring.pools[need].members
            joined = {id(teams[owner]): teams[owner] for owner in members if owner in teams}
            team = Team([], [], {})
            for other in (*joined.values(), Team([need], list(members), {step: 1})):
                team.needs.extend(each for each in other.needs if each not in team.needs)
                team.owners.extend(each for each in other.owners if each not in team.owners)
                team.takes.update({s: team.takes.get(s, 0) + n for s, n in other.takes.items()})
            teams |= dict.fromkeys(team.owners, team)
    distinct = {id(team): team for team in teams.values()}.values()
    return [t for t in distinct if all(wiring.pools[o].count is not None for o in t.owners)]


def _slots(replay: Replay, team: Team) -> Floats:
    """The edges of the slots in one turn of the longest rota, or in a week of open hours."""
    pools = [replay.wiring.pools[owner] for owner in team.owners]
    calendar = replay.settings.calendar
    end = min(replay.end, replay.settings.time_limit)
    if calendar and any(pool.hours or any(pool.own_hours) for pool in pools):
        cycle = min(end, calendar.length(WEEK))
        slot = calendar.length(15 * MINUTE if calendar.seconds(cycle) <= 2 * DAY else 30 * MINUTE)
        return np.append(np.arange(0, cycle, slot), cycle)
    shifts = np.cumsum([0, *max((pool.shift_lengths for pool in pools), key=sum)])
    shifts = np.append(shifts[shifts < min(shifts[-1], end)], min(shifts[-1], end))
    parts = max(_SLOTS // max(len(shifts) - 1, 1), 1)
    return np.append(np.linspace(shifts[:-1], shifts[1:], parts, endpoint=False).T, shifts[-1])


def _replayed_day(replay: Replay, team: Team) -> Day | None:
    """One turn of the shifts, as the mean of the turns after the warm-up."""
    edges, end = _slots(replay, team), min(replay.end, replay.settings.time_limit)
    if not (cycle := edges[-1]) or len(edges) > _MOST_PROBES:
        return None
    whole = math.floor(end / cycle + 1e-9)
    first = min(math.ceil(replay.settings.warmup / cycle), whole - 1)
    turns = np.arange(first, min(whole, first + max(_MOST_PROBES // len(edges), 1)))
    times = (cycle * turns[:, None] + edges[1:]).ravel()
    course = replay.course_at(
        np.append([cycle * first] if first else [], times), _MOST_REPLICATIONS
    )
    if course is None:
        return None

    def folded(series: list[Floats]) -> Floats:
        slots = np.array(series)[:, -len(times) :].reshape(-1, len(edges) - 1)
        return np.asarray(np.nansum(slots, axis=0) / np.isfinite(slots).sum(axis=0))

    return Day(
        edges,
        {step: folded([each.arrived[step] for each in course.profiles]) for step in team.takes},
        {owner: folded([each.on_duty[owner] for each in course.profiles]) for owner in team.owners},
    )


def _figure(subject: Subject, team: Team, day: Day) -> Iterator[Figure]:
    demand = _demand(subject, team, day)
    on_duty = np.sum([day.on_duty[owner] for owner in team.owners], axis=0)
    if not np.nan_to_num(demand).any() or not np.isfinite(on_duty).any():
        return
    x = time_axis(subject.words, day.edges[0], day.edges[-1])
    chart, clock = Chart(x, numeric(0, demand, on_duty)), subject.words.clock(day.edges[-1]).figure
    for at, (start, end) in enumerate(pairwise(day.edges)):
        if not demand[at] > 0:
            continue
        sides, covered = (start, end - 0.06 * (end - start)), min(demand[at], on_duty[at])
        tip = f"{clock(start)}: demand {demand[at]:.3g}, on duty {on_duty[at]:.3g}"
        chart.box(sides, (0, covered), "bar pale", tip=tip)
        if demand[at] > on_duty[at]:
            chart.box(sides, (covered, demand[at]), "bar hatched", tip=tip)
    chart.steps(day.edges, on_duty, "dark")
    legend = [("dark", "on duty"), ("bar pale", "demand")]
    if (demand > on_duty).any():
        legend.append(("bar hatched", "demand beyond those on duty"))
    yield Figure(_title(subject, team), chart.svg(), legend=legend, wide=True)


def _demand(subject: Subject, team: Team, day: Day) -> Floats:
    """Each arrival brings its step's mean time on the team's servers."""
    busy = {step: n * subject.statistic(step, "mean_busy") for step, n in team.takes.items()}
    rates = {step: subject.statistic(step, "throughput") for step in busy}
    work = [busy[s] / rates[s] * day.arrived[s] for s in busy if rates[s] > 0]
    # A step's `mean_busy` leaves out a server that is kept beyond it, and a resource's does not.
    resources = [owner for owner in team.owners if owner in subject.manifest.resources]
    in_all = sum(subject.statistic(owner, "mean_busy") for owner in resources)
    scale = in_all / sum(busy.values()) if resources == team.owners and work else 1
    return np.asarray(scale * sum(work, np.zeros(len(day.edges) - 1)) / np.diff(day.edges))


def _title(subject: Subject, team: Team) -> str:
    names = team.needs if len(team.needs) == 1 else team.owners
    return listed(list(map(subject.words.structure, names)), 4)
