import numpy as np
import pyarrow as pa
import pytest

from clismo_exp.store.files import read_batches, table_writer, writing_meanwhile

SCHEMA = pa.schema([("value", pa.float64()), ("design", pa.int64())])
GROUPS = [[0, 1, 2], [2, 3, 7], [9, 8], [4, 20]]


def table_of(designs):
    return pa.table({"value": [each / 2 for each in designs], "design": designs}, SCHEMA)


@pytest.mark.parametrize(
    ("designs", "groups"),
    [([0], [0]), ([2], [0, 1]), ([7, 8], [1, 2, 3]), ([20, 30], [3]), ([21], [])],
)
def test_only_the_groups_of_rows_that_may_hold_a_design_are_read(tmp_path, designs, groups):
    path = tmp_path / "table.parquet"
    with table_writer(path, SCHEMA) as writer, writing_meanwhile() as write:
        for each in GROUPS:
            write(writer, table_of(each))
    batches = read_batches([path], None, np.array(designs))
    found = [design for batch in batches for design in batch["design"].to_pylist()]
    assert found == [design for number in groups for design in GROUPS[number]]


@pytest.mark.parametrize("later_tables", [0, 2])
def test_a_write_that_fails_on_the_other_thread_leaves_no_file(tmp_path, later_tables):
    tables = [pa.table({"other": [1]}), *[table_of([1])] * later_tables]
    with (
        pytest.raises(ValueError, match="schema"),
        table_writer(tmp_path / "table.parquet", SCHEMA) as writer,
        writing_meanwhile() as write,
    ):
        for table in tables:
            write(writer, table)
    assert list(tmp_path.iterdir()) == []
