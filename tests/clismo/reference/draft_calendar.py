"""Generating open hours, breaks, listed arrivals, and functions that read the calendar."""

import datetime

from .calendar import DAY, DAYS, MINUTES_IN
from .description import NEVER
from .draft_servers import has_names
from .drafting import floats

MONDAY = datetime.date(2027, 12, 20)
WEEKS = ["Mon-Fri", "Sat-Sun", "Mon, Wed, Sat-Sun", "Fri-Mon", "Tuesday-Thursday, Sun"]


def give_calendar(draft):
    """Once only. Most runs last a day or two by the hour, or else some minutes."""
    attributes = draft.simulation.attributes
    if "time_unit" in attributes:
        return
    attributes["time_unit"] = draft.shape.choice(["hour", "hour", "hour", "minute"])
    draft.start = draft.values.choice([0, 0, 8 * 60, 12 * 60, 22 * 60, 23 * 60 + 30])
    date = MONDAY + datetime.timedelta(draft.values.choice([0, 0, 3, 4, 5, 6]))
    manner = draft.shape.choice(["clock", "day", "date"])
    day = {"clock": "", "day": f"{DAYS[date.weekday()]} ", "date": f"{date} "}[manner]
    attributes["start_at"] = day + clock_of(draft.start)


def clock_of(minute):
    return f"{minute % DAY // 60:02}:{minute % 60:02}"


def ranges_text(draft, lengths, gaps):
    """Up to three ranges within one day's length, from about the start of the run."""
    unit = MINUTES_IN[draft.simulation.attributes["time_unit"]]
    first = begin = draft.start + unit * draft.values.choice([-3, -1, 0, 0, 1, 2, 4, 6])
    ranges = []
    for _ in range(draft.values.randint(1, 3)):
        end = begin + int(max(1, unit * draft.values.choice(lengths)))
        if end - first <= DAY:
            ranges.append(f"{clock_of(begin)}-{clock_of(end) if end % DAY else '24:00'}")
        begin = end + unit * draft.values.choice(gaps)
    return ", ".join(ranges)


def hours_text(draft, lengths, gaps):
    manner = draft.values.choice(["daily"] * 5 + ["some days", "two sorts", "two sorts", "none"])
    first, second = (ranges_text(draft, lengths, gaps) for _ in range(2))
    return {
        "daily": first,
        "some days": f"{draft.values.choice(WEEKS)} {first}",
        "two sorts": f"Mon, Thu-Fri {first}; Tue-Wed, Sat {second}",
        "none": "",
    }[manner]


def hour_keepers(draft):
    """The manual does not say whether time off duty counts as idle, so none goes by that."""
    groups = [s for s in draft.structures if s.has("any_of") and s.has("choose")]
    by_idleness = {member for group in groups for member in group.attributes["any_of"]}
    return [draft.named(name) for name in draft.fewest if name not in by_idleness]


def give_hours(draft, name):
    give_calendar(draft)
    for owner in draft.several(hour_keepers(draft), most=3):
        keepers = [owner]
        if has_names(owner):
            servers = [draft.named(name) for name in dict.fromkeys(owner.attributes["servers"])]
            keepers = draft.several([owner, *servers])
        if owner.has("choose"):
            owner.attributes["choose"] = "first"
        for keeper in keepers:
            if name == "open_hours":
                text = hours_text(draft, [3, 4, 6, 8, 8, 12, 16, 24], [0, 1, 1, 2, 4])
            else:
                text = hours_text(draft, [0.5, 1, 1, 2, 3], [0, 3, 5, 7, 9])
            keeper.attributes[name] = text
        if name == "open_hours" and draft.shape.random() < 0.5:
            draft.vary(owner, "shift_end", ["finish", "resume", "restart"])


def add_open_hours(draft):
    give_hours(draft, "open_hours")
    attributes = draft.simulation.attributes
    if "-" in attributes["start_at"] and any(each.has("open_hours") for each in draft.structures):
        first = datetime.date.fromisoformat(attributes["start_at"].split()[0])
        days = draft.values.sample([-1, 0, 1, 2, 3], 2)
        attributes["holidays"] = [str(first + datetime.timedelta(each)) for each in days]


def add_breaks(draft):
    give_hours(draft, "break_hours")


def add_clock_reading(draft):
    give_calendar(draft)
    simulation = draft.simulation
    moment = draft.shape.choice(["00:00", "08:00", "Mon-Fri 12:10", "Sat, Tue 22:00"])
    simulation.attributes["readings"] = 0.0
    reading = "self.readings += time + hour_of_day + 100 * day_of_week"
    simulation.define("timer", reading, f'return until("{moment}")', about=["chime"])
    simulation.define("metric", "return self.readings", about=["clock_readings"])
    steps = [step for step in draft.steps if not step.has("balk") and not step.has("always_fed")]
    for step in draft.several(steps, most=1):
        step.define("balk", f"return hour_of_day >= {draft.vary(step, 'last_call', [9, 16, 23])}")


def add_listed_arrivals(draft):
    simulation = draft.simulation
    simulation.attributes["serials"] = 0.0
    simulation.define("metric", "return self.serials", about=["serials_seen"])
    for kind in draft.several(draft.kinds):
        name, about = f"{kind.name.lower()}_times", (kind.name,)
        times = floats(-2, 0, 0, 0.5, *range(1, 16), *range(2, 50, 4), NEVER)
        simulation.attributes[name] = draft.values.choices(times, k=draft.values.randint(1, 24))
        simulation.functions = [
            each for each in simulation.functions if (each.name, each.about) != ("arrive", about)
        ]
        simulation.define("arrival_times", f"return self.{name}", about=about)
        simulation.functions.insert(draft.shape.choice([0, -1]), simulation.functions.pop())
        kind.define("on_server_out", "M.serials += self.serial * time")


CALENDAR_FEATURES = {
    "open_hours": add_open_hours,
    "breaks": add_breaks,
    "clock": add_clock_reading,
    "listed": add_listed_arrivals,
}
