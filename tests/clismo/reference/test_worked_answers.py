"""The reference gives answers that were worked out from the manual, without the engine."""

from .description import Model, Name, Structure
from .simulator import simulate


def structure(kind, name, functions, **attributes):
    made = Structure(kind, name, attributes)
    for head, *lines in functions:
        function, *about = head.split()
        made.define(function, *lines, about=about)
    return made


def figures_of_desk(work, times, simulation, **desk):
    step = structure("step", "Desk", [("attend_client", f"return {work}")], servers=1, **desk)
    arrivals = [("arrival_times Job", f"return {times}")]
    whole = structure("simulation", "M", arrivals, steps=[Name("Desk")], **simulation)
    return simulate(Model([Structure("client", "Job"), step, whole]))


def test_a_job_that_is_left_on_saturday_waits_for_monday():
    week = {"time_unit": "hour", "start_at": "Fri 12:00", "time_limit": 72}
    hours = "Mon-Fri 08:00-16:00; Sat 09:00-12:00"
    figures = figures_of_desk(2.5, [0] * 5, week, open_hours=hours)
    assert (figures["Desk.mean_wait"], figures["M.max_time"]) == (23, 70.5)


def test_a_night_that_begins_on_a_holiday_is_not_worked():
    days = {"time_unit": "hour", "start_at": "2027-12-26 02:00", "time_limit": 30}
    days["holidays"] = ["2027-12-25"]
    assert figures_of_desk(1, [0], days, open_hours="22:00-06:00")["Desk.max_wait"] == 20


def test_a_missed_break_is_taken_in_full_and_is_not_on_duty():
    morning = {"time_unit": "minute", "start_at": "09:00", "time_limit": 95}
    figures = figures_of_desk(20, [50, 50], morning, break_hours="10:00-10:15")
    assert figures["Desk.max_wait"] == 35
    assert figures["Desk.utilization"] == (20 + 10) / (95 - 15)


def test_an_overflow_that_is_due_does_not_hold_back_a_client_that_has_no_need_of_it():
    """One unit comes at 3, when the first of two clients has waited just long enough for Spare."""
    groups = [Structure("resource", name, {"servers": 1}) for name in ("Own", "Spare")]
    either = Structure("resource", "Either", {"any_of": ["Own", "Spare"], "overflow": [0, 2]})
    functions = [
        ("timer delivery", "self.stock += time == 3", "return 3"),
        ("ready", "return self.stock >= 1"),
        ("attend_client", "self.stock -= 1", "return 1"),
    ]
    desk = structure("step", "Desk", functions, servers=Name("Either"), stock=0)
    arrivals = [("arrival_times Job", "return [1, 2]")]
    whole = structure("simulation", "M", arrivals, steps=[Name("Desk")], time_limit=10)
    figures = simulate(Model([Structure("client", "Job"), *groups, either, desk, whole]))
    assert figures["Desk.max_wait"] == 8
