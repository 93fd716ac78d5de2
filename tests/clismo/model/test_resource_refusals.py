"""Settings of resources that have no sensible meaning, and names that a model may use for its own.

In these models `|` starts a member, and `>` a function's body.
"""

import re

import pytest

import clismo

FAILS = "time_to_failure(): > return 3 | repair_time(): > return 1"
ANY_OF = "resource E: | any_of = [A, B]"
OTHER = "step Q: | attend_client(): > return 1"


def load(step, resource="servers = 1", more="", metric="0"):
    text = f"""
resource A: | {resource}
resource B: | servers = 1
step P: | attend_client(): > return 1 | {step}
{more}
simulation M: | steps = [P{", Q" * ("step Q" in more)}] | time_limit = 10
    metric(x): > return {metric} | initial(DefaultClient): > return 1
"""
    return clismo.loads(text.replace(" | ", "\n    ").replace(" > ", "\n        "))


def refused(words, *parts, **named):
    with pytest.raises(clismo.ModelError, match=re.escape(words)):
        load(*parts, **named).design()


@pytest.mark.parametrize(
    ("step", "words"),
    [
        ("servers = [A, B]", "write 'needs = [...]'"),
        ("capacity = 2", "'servers', not 'capacity'"),
        ("needs = A", "it must be a list of resources"),
        ("needs = [A, A]", "P needs 2 of A, which never has more than 1"),
        ("servers = A | needs = [A]", "P needs 2 of A"),
        ("needs = [exit]", "cannot name exit"),
        ("needs = [P]", "names P, which has no servers"),
        ("needs = [A] | keep = [B]", "names B, which P does not take"),
        ("needs = [A] | releases = [A]", "names A, which no step keeps"),
        ("needs = [A] | pick(): > return 1", "P has no 'servers'"),
        ("needs = [A] | turnaround(): > return 1", "P has no 'servers'"),
        (f"needs = [A] | {FAILS}", "P has no 'servers'"),
        ('servers = A | choose = "first"', "give it on A"),
        ("servers = A | prefers = [P]", "give it on A"),
        ("servers = A | repaired_by = B", "give it on A"),
        ("servers = A | repair_time(): > return 1", "P has no such time_to_failure()"),
        ('servers = A | preempt = "leave" | pick(): > return 1', "cannot go with preempt"),
        ("servers = A | n = 0 | pick(): > n += 1 > return n", "pick() cannot change"),
        ("servers = A | route(): > return A", "a resource has no queue"),
        ("servers = A | priority(): > return current_server.served", "no current_server here"),
        ("servers = A | time_sharing = True", "a number of servers of its own"),
        ("servers = unlimited | time_sharing = True", "a number of servers of its own"),
        ("servers = 1 | time_sharing = True | needs = [A]", "cannot go with time_sharing"),
        ("servers = 1 | time_sharing = True | queue_limit = 1", "cannot go with time_sharing"),
        (f"servers = 1 | time_sharing = True | {FAILS}", "cannot go with time_sharing"),
    ],
)
def test_a_step(step, words):
    refused(words, step)


@pytest.mark.parametrize(
    ("resource", "words"),
    [
        ("capacity = 2", "'servers', not 'capacity'"),
        ("servers = B", "A.servers cannot be a step"),
        ("servers = [1, 2]", "needs a shift_length"),
        ("servers = 1 | attend_client(): > return 1", "it belongs in a server or a step"),
        ('servers = 1 | preempt = "resume"', "give it on the steps that use it"),
        ("servers = 1 | queue_limit = 3", "give it on the steps that use it"),
        ("servers = 1 | overflow = [0]", "needs any_of"),
        ("servers = 1 | prefers = [B]", "names B, which is a resource"),
        ('servers = 1 | fails_by = "clock"', "A has no time_to_failure()"),
        ("servers = 1 | repaired_by = B", "A has no time_to_failure()"),
        (f'servers = 1 | fails_by = "time" | {FAILS}', "A.fails_by must be"),
        (f"servers = 1 | repair_priority = 1 | {FAILS}", "needs repaired_by"),
        (f"servers = 1 | repaired_by = A | {FAILS}", "A cannot repair itself"),
        (f"servers = unlimited | {FAILS}", "unlimited servers cannot fail"),
        ("servers = 1 | time_to_failure(jam): > return 1", "has no repair_time(jam)"),
        ("servers = 1 | repair_time(jam): > return 1", "has no time_to_failure(jam)"),
        ("any_of = []", "A.any_of is empty"),
        ("any_of = [B, B]", "B stands twice"),
        ("any_of = [A, B]", "itself an any_of"),
        ("any_of = [B] | servers = 1", "A is an any_of"),
        ("any_of = [B] | turnaround(): > return 1", "give it on the members"),
        ("any_of = [B] | overflow = [0, 1]", "a wait for each of the 1"),
        ("any_of = [B] | overflow = [-1]", "waits of 0 or more"),
    ],
)
def test_a_resource(resource, words):
    refused(words, "servers = A", resource)


def test_several_structures_together():
    refused("needs 3 of E, which never has more than 2", "needs = [E, E, A]", more=ANY_OF)
    refused(
        "for time_sharing alone", "needs = [Q]", more=f"{OTHER} | servers = 1 | time_sharing = True"
    )
    fails, mends = "time_to_failure(jam): > return 1", "repair_time(jam): > return 1"
    elsewhere = f"{OTHER} | servers = 1 | {fails} | {mends}"
    refused("add it to A", "servers = A", f"servers = 1 | {fails}", elsewhere)


@pytest.mark.parametrize(
    ("metric", "words"),
    [
        ("E.busy", "it is an any_of; read those of its members"),
        ("A.waiting", "declare it in the resource"),
        ("len(P.needs)", "it can be read only where it is given"),
    ],
)
def test_what_cannot_be_read(metric, words):
    refused(words, "servers = E", more=ANY_OF, metric=metric)


def test_a_design_is_checked_like_the_model():
    model = load("needs = [A, A]", "servers = 2")
    with pytest.raises(clismo.DesignError, match="P needs 2 of A"):
        model.design({"A.servers": 1})


def test_a_step_may_use_the_names_of_statistics_and_of_a_resource_s_settings():
    own = 'servers = 1 | any_of = 1 | overflow = 2 | queue = 4 | working = "yes" | moved = 8'
    total = "P.any_of + P.overflow + steps[0].queue + len(steps[0].working) + steps[0].moved"
    assert load(own, more=f"{OTHER} | servers = 1", metric=total).run()["x"] == 18
