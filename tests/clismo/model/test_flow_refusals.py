"""Conditions, timers, batches and sends that have no meaning are refused before the run."""

import pytest

import clismo


def load(step, simulation=""):
    def indented(lines):
        return "".join(f"    {line}\n" for line in lines.split("|") if line)

    servers = "" if "servers =" in step else "servers = 1|"
    return clismo.loads(
        "client Job:\n    x = 0\nfunction now():\n    return time\n"
        "function spend():\n    P.n -= 1\n    return True\n"
        f"step P:\n{indented(f'{servers}n = 0|{step}|attend_client():|    return n')}"
        f"simulation M:\n{indented(f'steps = [P]|time_limit = 9|{simulation}')}"
        "    arrive(Job):\n        return 2\n"
        "step Unlisted:\n    servers = 1\n    attend_client():\n        return 1\n"
    )


def ready(line):
    return f"ready():|    {line}|    return True"


def timer(line):
    return f"timer(t):|    {line}|    return 1"


REFUSED = {
    "ready():|    return time > 1": r"(?s)cannot read 'time'.*timer",
    "ready():|    return now() > 1": "cannot read 'time'",
    "ready():|    return mean_queue > 1": r"(?s)cannot read 'mean_queue'.*timer",
    "ready():|    return rand() > 0.5": "cannot be random",
    "ready():|    return spend()": "ready",
    "ready():|    return n": "bool",
    ready("n = 1"): "ready",
    ready("send(Job)"): "cannot be called in ready",
    ready("move(current_client, exit)"): "cannot be called in ready",
    ready('observe("a", 1)'): "cannot be called in ready",
    "timer():|    return 1": "one name",
    "possible(n):|    send(Job)|    return 1": r"send\(\) cannot be called",
    timer("wait_until(n > 0)"): r"ready\(\)",
    timer("create(Job)"): r"send\(Type",
    timer("send(P)"): "needs a client",
    timer("send(Job, Unlisted)"): "not in 'steps'",
    timer("move(Job, P)"): "is a type of client",
    timer("move(current_client, P)"): "no current_client",
    timer("print(len(current_batch))"): "no current_batch",
    timer('observe("wait", 1)'): "a second 'mean_wait'",
    timer('observe("a" + "b", 1)'): "a word in quotes",
    timer('observe("a", "b")'): "a number or a bool",
    'tracked = ["m"]': "no 'm' to track",
    "tracked = [n]": "in quotes",
    'word = "a"|tracked = ["word"]': "cannot be tracked",
    'wait = 1|tracked = ["wait"]': "a second 'mean_wait'",
    "max_batch = 0": "room for a client",
    "max_batch = 2|min_batch = 3": "above max_batch",
    "max_batch = 2.8|min_batch = 2.2": "a whole number of clients",
    "max_batch = 2|batch_wait = -1": "0 or more",
    "max_batch = unlimited": "can never fill",
    "max_batch = 4|queue_limit = 2": r"(?s)can never fill.*3 places",
    "combine = [Job, Job]|queue_limit = 0": "can never fill",
    "max_batch = 2|batch_by():|    return 0.5": "an int or a string",
    "size():|    return 1": "needs batches",
    "batch_by():|    return 1": "needs batches",
    'combine = list("client")': "is empty",
    "combine = [Job]|batch_wait = 1": "cannot go with combine",
    "combine = [Job]|max_batch = 2": "cannot go with combine",
    "combine = [Job]|size():|    return 1": "cannot go with combine",
    "max_batch = 2|keep = True": "cannot go with batches",
    "max_batch = 2|time_sharing = True": "cannot go with time_sharing",
    "always_fed = Job|servers = unlimited": "would never stop",
    "always_fed = Job|ready():|    return current_client.x > 0": "reads current_client",
    "always_fed = Job|combine = [Job]": "cannot go with always_fed",
    "always_fed = Job|max_batch = 2|size():|    return 1": "cannot go with always_fed",
    "always_fed = Job|max_batch = 2|batch_by():|    return 1": "cannot go with always_fed",
    "always_fed = Job|min_batch = 2": "needs a max_batch",
}


@pytest.mark.parametrize("step", REFUSED)
def test_refused(step):
    with pytest.raises(clismo.ModelError, match=REFUSED[step]):
        load(step)


@pytest.mark.parametrize(
    ("step", "simulation"),
    [
        ("max_batch = 4|queue_limit = 3", ""),
        ("max_batch = 4|queue_limit = 0|min_batch = 1", ""),
        ("max_batch = 4|queue_limit = 1|batch_wait = 5", ""),
        ("max_batch = 4|queue_limit = 1|size():|    return 2", ""),
        ("max_batch = unlimited", "drain = True"),
    ],
)
def test_a_batch_that_can_start_is_accepted(step, simulation):
    assert load(step, simulation).design().step_settings["P"].batch


def test_the_totals_need_a_type_of_client():
    text = "client Van:\n    in_totals = False\nstep P:\n    servers = 1\n    always_fed = Van\n"
    text += "    attend_client():\n        return 1\nsimulation M:\n    steps = [P]\n"
    with pytest.raises(clismo.ModelError, match="no type of client is in the totals"):
        clismo.loads(f"{text}    time_limit = 1\n")
