"""The journal alone, fed made-up rows in any order, by drivers that die at any moment."""

import random

import numpy as np
import pyarrow.parquet as pq
import pytest

import clismo
from clismo.ir.faults import Fault, RunError
from clismo.syntax.span import Span
from clismo_exp.errors import InputError
from clismo_exp.store import journal as journals
from clismo_exp.store.files import parts_of
from clismo_exp.store.journal import Journal
from clismo_exp.store.layout import ReplicationRequest, RowBlock, TableLayout

SIZES = [7, 1, 40, 12, 25, 3]
FAILING = {(1, 0), (2, 17), (2, 30), (4, 24)}
EXPECTED = [(d, r) for d, size in enumerate([7, 0, 17, 12, 24, 3]) for r in range(size)]


@pytest.fixture
def layout(shop):
    return TableLayout(clismo.load(shop), ["Desk.servers"])


def compute(layout, request, span):
    failing = min((r for r in span if (request.design, r) in FAILING), default=None)
    done = span if failing is None else range(span.start, failing)
    rows = np.add.outer(np.array(done) + 100.0 * request.design, np.arange(len(layout.outputs)))
    error = RunError(Fault.DEADLOCK, "deadlock", Span(1, 1), 2.5, failing)
    return RowBlock(request, request.slot + span.start, rows, None if failing is None else error)


def drive(folder, layout, rng, lifetime=10**9):
    """Returns the rows that were accepted, and the replications that were computed."""
    accepted, computed, work = [], set(), []
    journal = Journal(folder, layout, lambda block: accepted.extend(block.rows[:, 0]), print)
    for design, size in enumerate(SIZES):
        request = ReplicationRequest(design, (design + 1,), range(size))
        for gap in journal.reserve(request):
            step = rng.randint(1, 6)
            work += [(request, gap[at : at + step]) for at in range(0, len(gap), step)]
    rng.shuffle(work)
    for request, span in work[:lifetime]:
        block = compute(layout, request, span)
        computed |= {(request.design, r) for r in span[: len(block.rows)]}
        journal.add(block)
        if rng.random() < 0.2:
            journal.flush()
    journal.flush()
    return accepted, computed


def stored(folder):
    table = pq.read_table(folder / "replications").to_pydict()
    assert table["objective"] == [100.0 * d + r for d, r in EXPECTED]
    return list(zip(table["design"], table["replication"], strict=True))


@pytest.mark.parametrize("seed", range(12))
def test_rows_end_in_order_and_nothing_is_computed_twice(tmp_path, layout, monkeypatch, seed):
    monkeypatch.setattr(journals, "FULL_PART_VALUES", 600)
    monkeypatch.setattr(journals, "MOST_VALUES", 1500)
    rng, before = random.Random(seed), set()
    for lifetime in 6, 6, 6, 10**9:
        accepted, computed = drive(tmp_path, layout, rng, lifetime)
        assert not computed & before & set(EXPECTED)
        before |= computed
    assert stored(tmp_path) == EXPECTED
    assert accepted == [100.0 * d + r for d, r in EXPECTED]
    assert not (tmp_path / ".replications-ahead").exists()
    assert drive(tmp_path, layout, rng)[1] == set()


def test_frequent_flushes_leave_one_part(tmp_path, layout):
    drive(tmp_path, layout, random.Random(0))
    assert len(parts_of(tmp_path / "replications")) == 1


@pytest.mark.parametrize("damage", ["cut", "flip", "footer", "delete"])
def test_only_a_damaged_part_is_computed_again(tmp_path, layout, monkeypatch, damage):
    monkeypatch.setattr(journals, "MOST_VALUES", 700)
    drive(tmp_path, layout, random.Random(1))
    path = parts_of(tmp_path / "replications")[1]
    lost = pq.read_table(path).to_pydict()
    data = bytearray(path.read_bytes())
    column = pq.read_metadata(path).row_group(0).column(3)
    if damage == "flip":
        data[column.data_page_offset + column.total_compressed_size - 2] ^= 1
    if damage == "footer":
        data[data.rindex(b"[[") + 2] ^= 1
    path.write_bytes(data[:-20] if damage == "cut" else data)
    if damage == "delete":
        path.unlink()
    computed = drive(tmp_path, layout, random.Random(2))[1]
    assert computed & set(EXPECTED) == set(zip(lost["design"], lost["replication"], strict=True))
    assert stored(tmp_path) == EXPECTED


def test_a_replay_that_asks_for_another_design_is_refused(tmp_path, layout):
    drive(tmp_path, layout, random.Random(0))
    journal = Journal(tmp_path, layout, lambda block: None, print)
    with pytest.raises(InputError, match="other designs"):
        journal.reserve(ReplicationRequest(0, (99,), range(7)))
