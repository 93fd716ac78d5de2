"""What is refused about periods, types and lists, and how many items a list gets."""

import pytest

import clismo
from clismo.model.kept_series import kept_series

MODEL = """\
client Job:
    pass
server Ann:
    pass
resource Crew:
    servers = [Ann]
step Desk:
    servers = Crew
    stock = 0
    attend_client():
        return 1
simulation M:
    steps = [Desk]
    arrive(Job):
        return 1
"""
PERIODS = "time_limit = 100; report_period = 10"


def load(lines, **keywords):
    text = "".join(f"    {line}\n" for line in lines.replace("): ", "):;     ").split("; "))
    return clismo.loads(MODEL + text, **keywords)


@pytest.mark.parametrize(
    ("lines", "words"),
    [
        ("time_limit = 100; report_period = 0", "must be above 0"),
        ("time_limit = 100; report_cycle = 50", "needs a report_period"),
        ("client_limit = 100; report_period = 5", "needs a time_limit or a report_cycle"),
        (f"{PERIODS}; report_cycle = 25", "a whole number of periods of 10"),
        (f"{PERIODS}; report_cycle = 0", "a whole number of periods of 10"),
        (f"{PERIODS}; time_target = -1", "must be 0 or more"),
        ("time_limit = 1e9; report_period = 1", "more than 100,000 periods"),
        ("time_limit = 1e9; report_period = 1; report_cycle = 5", "100,000,000 times"),
        ("time_limit = 1e5; report_period = 1", "more than 400,000 in all"),
        (
            "time_limit = 3e3; report_period = 1; metric(x): return by_period(p95_time)",
            "3,000 hist",
        ),
        ("time_limit = 3e4; report_period = 1; metric(x): return by_period(lost)", "20,000 items"),
        ("time_limit = 100; metric(x): return by_period(Desk.served)", "needs a report_period"),
        (f"{PERIODS}; metric(x): return by_period(Desk.waiting)", "take 'mean_queue'"),
        (f"{PERIODS}; metric(x): return by_period(Crew.on_duty)", "take 'mean_on_duty'"),
        (f"{PERIODS}; metric(x): return by_period(Ann.utilization)", "not kept by period"),
        (f"{PERIODS}; metric(x): return by_period(2 * Desk.served)", "a statistic itself"),
        (f"{PERIODS}; metric(x): return by_period(Desk.stock)", 'tracked = ["stock"]'),
        (f"{PERIODS}; metric(x): return of_type(Desk.utilization, Job)", "not kept for each"),
        (f"{PERIODS}; metric(x): return of_type(Crew.served, Job)", "a statistic of a step"),
        (f"{PERIODS}; metric(x): return of_type(Desk.served, Desk)", "needs a client type"),
        (f"{PERIODS}; metric(x): return of_type(by_period(Desk.served), Job)", "goes inside"),
        (f"{PERIODS}; x = by_period(Desk.served)", "only in a run"),
        (f"{PERIODS}; metric(x): return []", "no items before the run"),
        (f"{PERIODS}; metric(x): return [Desk]", "a number or a list of them"),
        (f"{PERIODS}; minimize(): return by_period(Desk.served)", "must return a number"),
        (f"{PERIODS}; require(x): return by_period(lost) <= [1, 2]", "10 items cannot be compared"),
        (f"{PERIODS}; require(x): return by_period(lost) == 0", "cannot use '=='"),
    ],
)
def test_it_is_refused(lines, words):
    with pytest.raises(clismo.ModelError) as refusal:
        load(lines)
    assert words in str(refusal.value)


@pytest.mark.parametrize(
    ("lines", "varied", "count"),
    [
        ("time_limit = 0.3; report_period = 0.1", {}, 3),
        ("time_limit = 25; report_period = 10", {}, 3),
        ("client_limit = 5; report_period = 0.1; report_cycle = 0.7", {}, 7),
        (PERIODS, {"M.time_limit": [50, 400, 200], "M.report_period": [10, 5]}, 80),
        (f"{PERIODS}; possible(time_limit): return randint(1, 700)", {}, 70),
    ],
)
def test_a_list_has_room_for_the_design_with_the_most_periods(lines, varied, count):
    model = load(f"{lines}; metric(x): return by_period(Desk.served)", varied=varied)
    assert model.metrics == tuple(f"x[{index}]" for index in range(count))


def test_a_requirement_on_attributes_is_decided_item_by_item_without_a_run():
    model = load("time_limit = 9; rota = [3, 1]; require(cover): return 2 <= rota")
    assert [(each.name, each.static) for each in model.requirements] == [
        ("cover[0]", True),
        ("cover[1]", True),
    ]
    assert model.static_sides(model.design()) == {"cover[0]": (2, 3), "cover[1]": (2, 1)}


NAMESAKES = """
resource Staff:
    servers = 1
    queue = 7.5
    tracked = ["queue"]
step Desk:
    servers = Staff
    attend_client():
        return 100
simulation Day:
    steps = [Desk]
    time_limit = 10
    report_period = 5
    batch = 3
    tracked = ["batch"]
    initial(DefaultClient):
        return 3
    metric(own):
        return Staff.mean_queue
    metric(of_a_period):
        return by_period(Staff.max_queue)[1]
    metric(both):
        var total = 0.0
        var places = [Desk, Staff]
        loop i from 0 to 2:
            total += places[i].max_queue + 100 * by_period(places[i].mean_queue)[0]
        return total
"""


def test_a_tracked_attribute_is_not_taken_for_a_statistic_of_another_kind_of_structure():
    model = clismo.loads(NAMESAKES)
    row = model.run({}, seed=0, replication=0)
    assert (row["own"], row["of_a_period"], row["both"]) == (7.5, 7.5, 101 * (2 + 7.5))
    [kept] = [each for each in kept_series(model) if each.series.whole == "Day.mean_batch"]
    assert not kept.is_ratio
