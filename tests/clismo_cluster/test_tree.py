"""The track tree against a plain recursive reading of the rules."""

import statistics
from random import Random

import numpy as np
import pytest

from clismo_cluster import (
    Cancel,
    Echo,
    Leaf,
    Record,
    Rule,
    Start,
    State,
    Stats,
    Track,
    Tree,
    and_parallel,
    and_sequence,
    or_parallel,
    or_sequence,
    random,
    repeat,
    sequence,
    wait,
)

FALSE, DONE, TRUE, ABORT = State


def leaf(state=TRUE, number=1.0):
    return Leaf(Echo, state, Stats(1, number, 0.0), number)


def answer(start):
    return start.leaf.function(*start.leaf.args)


def starts(instructions):
    return [i for i in instructions if isinstance(i, Start)]


def run_in_order(root):
    """Return the root's echo and the values of the leaves that ran, one at a time."""
    tree, ran = Tree(root), []
    while tree.result is None:
        started = starts(tree.demand(1))
        for start in started:
            ran.append(answer(start).value)
            started += starts(tree.echo(start.track, answer(start)))  # a tail may be a leaf
    return tree.result, ran


@pytest.mark.parametrize(
    ("rule", "states", "expected", "count"),
    [
        (sequence, [FALSE, DONE, FALSE], DONE, 3),
        (sequence, [TRUE, DONE], TRUE, 2),
        (sequence, [], FALSE, 0),
        (and_sequence, [TRUE, FALSE, TRUE], FALSE, 2),
        (and_sequence, [DONE, TRUE], TRUE, 2),
        (and_sequence, [], TRUE, 0),
        (or_sequence, [FALSE, DONE, TRUE], DONE, 2),
        (or_sequence, [FALSE, FALSE], FALSE, 2),
        (and_parallel, [TRUE, FALSE, TRUE], FALSE, 2),
        (or_parallel, [FALSE, TRUE, TRUE], TRUE, 2),
        (or_parallel, [FALSE, FALSE], FALSE, 2),
        (wait, [FALSE, TRUE, FALSE], TRUE, 3),
        (wait, [FALSE, FALSE], FALSE, 2),
        (wait, [TRUE, ABORT, TRUE], ABORT, 2),
        (repeat, [TRUE, TRUE, DONE, TRUE], DONE, 3),
        (repeat, [TRUE, FALSE, TRUE], FALSE, 2),
        (repeat, [TRUE, TRUE], DONE, 2),
    ],
)
def test_rules(rule, states, expected, count):
    echo, ran = run_in_order(rule([leaf(state) for state in states]))
    assert (echo.state, len(ran)) == (expected, count)


def test_random_runs_one_child_chosen_by_the_seed():
    def ran(seed):
        return run_in_order(random([leaf(number=i) for i in range(3)], seed))[1]

    assert {tuple(ran(seed)) for seed in range(30)} == {(0,), (1,), (2,)}
    assert all(ran(seed) == ran(seed) for seed in range(10))


def generate(rng, depth):
    if depth == 0 or rng.random() < 0.15:
        node = leaf(rng.choices([FALSE, DONE, TRUE], [1, 1, 8])[0], rng.uniform(-1e6, 1e6))
        return node if rng.random() < 0.9 else Echo(*node.args)
    rule = rng.choice([rule for rule in Rule if rule is not Rule.RANDOM])
    children = [generate(rng, depth - 1) for _ in range(rng.randint(0, 5))]
    if rule is Rule.OR_PARALLEL and children:  # only a race between equals has one answer
        children = [leaf(number=rng.random())] * 3
    following = generate(rng, depth - 1) if rng.random() < 0.2 else None
    return Track(rule, children, tail=lambda echo: following if echo.state is TRUE else None)


def evaluate(node):
    """The state and the samples that the rules call for."""
    if not isinstance(node, Track):
        echo = node if isinstance(node, Echo) else Echo(*node.args)
        return echo.state, [echo.value]
    kind = node.rule.value.split("_")[0]
    stops = {"and": [FALSE], "or": [DONE, TRUE], "repeat": [FALSE, DONE]}.get(kind, [])
    states, samples = [], []
    for child in node.children:
        state, more = evaluate(child)
        states.append(state)
        samples += more
        if state in stops:
            break
    else:
        state = DONE if kind == "repeat" else max(states, default=TRUE if kind == "and" else FALSE)
    following = node.tail(Echo(state))
    return (state, samples) if following is None else evaluate(following)


def run_through_faults(root, rng):
    """Deliver echoes late, twice, out of order or never, racing copies against lost ones."""
    tree = Tree(root, hold_limit=rng.choice([1, 5, 1000]))
    post, owed, ended = [], set(), []
    while tree.result is None:
        chance = rng.random()
        if chance < 0.35:
            instructions = tree.demand(rng.randint(1, 8))
        elif chance < 0.45 and owed:
            instructions = tree.overdue(rng.choice(sorted(owed)))
        elif post:
            start = post.pop(rng.randrange(len(post)))
            if rng.random() < 0.3:
                post.append(start)
            instructions = tree.echo(start.track, answer(start))
            assert start.track in owed or not instructions
        else:
            continue
        for instruction in instructions:
            if isinstance(instruction, Start):
                owed.add(instruction.track)
                post += [instruction] * (rng.random() < 0.8)
            elif isinstance(instruction, Record):
                owed.discard(instruction.track)
                ended.append(instruction.track)
        assert owed == set(tree.leaves)
    assert not owed and not tree.snapshot()
    assert sorted(ended) == list(range(1, tree.next_number))
    return tree.result


@pytest.mark.parametrize("seed", range(60))
def test_faulty_echoes_always_give_the_same_result(seed):
    root = generate(Random(seed), depth=4)
    echo, _ = run_in_order(root)
    state, samples = evaluate(root)
    assert echo.state == state
    assert (echo.stats.n if echo.stats else 0) == len(samples)
    if len(samples) > 1:
        assert echo.stats.mean == pytest.approx(statistics.fmean(samples))
        assert echo.stats.sd == pytest.approx(statistics.stdev(samples))
    for faults in range(8):
        assert run_through_faults(root, Random(faults)) == echo


def test_a_failure_cancels_later_siblings_and_waits_for_earlier_ones():
    tree = Tree(and_parallel([leaf(FALSE, 0), leaf(FALSE, 1), leaf()]))
    first, second, third = starts(tree.demand(9))
    assert Cancel(third.track) in tree.echo(second.track, answer(second))
    assert tree.result is None
    tree.echo(first.track, answer(first))
    assert (tree.result.state, tree.result.value) == (FALSE, 0)


def test_the_first_success_wins_a_race():
    tree = Tree(or_parallel([leaf(number=0), leaf(number=1)]))
    slow, fast = starts(tree.demand(9))
    assert Cancel(slow.track) in tree.echo(fast.track, answer(fast))
    assert tree.result.value == 1


def test_abort_cancels_above_and_below_and_runs_no_tail():
    tree = Tree(wait([wait([leaf(), leaf()]), wait([leaf(ABORT)])], tail=pytest.fail))
    *others, fatal = starts(tree.demand(9))
    cancelled = [i for i in tree.echo(fatal.track, answer(fatal)) if isinstance(i, Cancel)]
    assert sorted(cancelled) == [Cancel(start.track) for start in others]
    assert tree.result.state is ABORT and not tree.snapshot() and not tree.demand(9)


def test_a_slow_child_holds_back_a_bounded_number_of_echoes():
    seen = []
    tree = Tree(wait((leaf(number=i) for i in range(1000)), each=seen.append), hold_limit=10)
    [slow] = starts(tree.demand(1))
    quick = 0
    while started := starts(tree.demand(1)):
        quick += 1
        tree.echo(started[0].track, answer(started[0]))
    assert (quick, seen) == (10, [])
    tree.echo(slow.track, answer(slow))
    assert [echo.value for echo in seen] == list(range(11))
    assert starts(tree.demand(1))


def test_long_chains_of_tails_and_deep_trees_need_no_recursion():
    def chain(left):
        return wait([leaf(number=left)], tail=lambda _: chain(left - 1) if left else None)

    assert len(run_in_order(chain(3000))[1]) == 3001
    deep = leaf(number=7)
    for _ in range(3000):
        deep = sequence([deep])
    assert run_in_order(deep)[0].value == 7


def test_a_snapshot_lists_the_running_tracks_parents_first():
    tree = Tree(repeat([wait([leaf(), leaf()], label="generation")], label="search"))
    tree.demand(9)
    shown = [(r.track, r.parent, r.rule, r.owed) for r in tree.snapshot()]
    assert shown == [
        (1, None, "repeat", 1),
        (2, 1, "wait", 2),
        (3, 2, "leaf", 0),
        (4, 2, "leaf", 0),
    ]


def test_several_statistics_merge_at_once_without_their_nulls():
    table = np.random.default_rng(1).normal(size=(90, 3))
    table[:60, 1] = np.nan
    merged = Stats.of(table[:20]).merge(Stats.of(table[20:50])).merge(Stats.of(table[50:]))
    assert merged.n.tolist() == [90, 30, 90]
    assert merged.mean == pytest.approx(np.nanmean(table, axis=0))
    assert merged.sd == pytest.approx(np.nanstd(table, axis=0, ddof=1))
    for column in table[:, 1], table[50:70, 1]:
        assert Stats.of(column).sd == pytest.approx(np.nanstd(column, ddof=1))


def test_an_abort_from_outside_cancels_what_runs_and_ignores_its_echo():
    tree = Tree(wait([leaf()]))
    [start] = starts(tree.demand(9))
    assert Cancel(start.track) in tree.abort()
    assert not tree.echo(start.track, answer(start)) and tree.result.state is ABORT
