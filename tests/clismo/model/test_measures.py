"""Which measures are constant, and which are percentiles, from a model's text alone."""

import textwrap

import pytest

import clismo
from clismo.model.measures import measures_of, unpooled_percentiles

MODEL = """\
function tail():
    return Desk.p95_wait
function double(x):
    return 2 * x
step Desk:
    servers = 2
    seen = 0
    attend_client():
        self.seen += 1
        return exponential(mean=1)
simulation M:
    steps = [Desk]
    time_limit = 10
    prices = [1.0, 2.0]
    arrive(DefaultClient):
        return 1
    {header}:
{body}
"""


def model_with(body, header="metric(x)", **keywords):
    text = MODEL.format(header=header, body=textwrap.indent(body, " " * 8))
    return clismo.loads(text, **keywords)


@pytest.mark.parametrize(
    ("body", "constant"),
    [
        ("return 25 * Desk.servers + sum(prices)", True),
        ("return double(Desk.servers) * end_time + Desk.balked", True),
        ("var unused = Desk.served\nreturn 3", True),
        ("if Desk.servers > 1:\n    return 1\nreturn 0", True),
        ("return Desk.seen", False),
        ("return double(Desk.served)", False),
        ("return bernoulli(0.001)", False),
        ("if Desk.served > 99:\n    return 1\nreturn 0", False),
        ("var x = 0\nif Desk.served > 99:\n    x = 1\nreturn x", False),
        ("var x = 0\nif Desk.served > 99:\n    return x\nx = 1\nreturn x", False),
        ("var x = 0\nloop i from 0 to Desk.waiting:\n    x += 1\nreturn x", False),
        ("var xs = [0]\nif Desk.served > 99:\n    append(xs, 1)\nreturn sum(xs)", False),
    ],
)
def test_chance_is_followed_through_a_function(body, constant):
    assert measures_of(model_with(body))[0].constant is constant


def test_the_sides_of_a_require_are_judged_apart():
    body = "return int(Desk.served > 99 and Desk.waiting > 0) <= 0.01 * Desk.servers"
    left, right, *_ = measures_of(model_with(body, "require(r)"))
    assert (left.constant, right.constant) == (False, True)


def constant_columns(**keywords):
    model = model_with("return 1", **keywords)
    return {c.name for c, m in zip(model.columns, measures_of(model), strict=True) if m.constant}


def test_a_statistic_is_constant_only_while_nothing_can_move_it():
    movable = {"Desk.rejected", "M.lost", "M.end_time"}
    assert movable | {"M.arrived", "Desk.failures"} <= constant_columns()
    assert "M.completed" not in constant_columns()
    assert "M.completed" in constant_columns(settings={"M.drain": "True"})
    varied = {"Desk.queue_limit": [1, 2], "M.drain": [True, False]}
    assert not movable & constant_columns(varied=varied)


@pytest.mark.parametrize(
    ("body", "percentile"),
    [
        ("return Desk.p95_wait", "Desk.p95_wait"),
        ("return p50_time", "M.p50_time"),
        ("return DefaultClient.p99_time", "DefaultClient.p99_time"),
        ("var wait = Desk.p90_wait\nvar same = wait\nreturn same", "Desk.p90_wait"),
        ("return tail()", "Desk.p95_wait"),
        ("return 1 * Desk.p95_wait", None),
        ("return double(tail())", None),
        ("var wait = Desk.p90_wait\nwait += 1\nreturn wait", None),
        ("return Desk.p95_wait if Desk.served > 3 else 0", None),
    ],
)
def test_a_percentile_is_pooled_if_it_is_the_whole_result_and_else_warned_of(body, percentile):
    model = model_with(body)
    assert measures_of(model)[0].percentile == percentile
    assert len(unpooled_percentiles(model)) == (percentile is None)
