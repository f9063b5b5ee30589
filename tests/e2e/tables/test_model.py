"""Random sequences of operations, compared with a list in memory."""

import random
from collections import Counter

import pytest

STEPS = ["append", "append", "merge", "merge", "overwrite", "evolve", "compact", "expire"]


@pytest.mark.parametrize(
    ("seed", "partition_by", "partition_of"),
    [
        (1, [], lambda row: None),
        (2, ["v"], lambda row: row[1]),
        (3, ["truncate(10, id)", "v"], lambda row: (row[0] // 10, row[1])),
    ],
    ids=["unpartitioned", "by value", "by key range and value"],
)
def test_the_table_matches_the_model_after_every_step(t, seed, partition_by, partition_of):
    draw = random.Random(seed)
    columns = ["id", "v", "c2"]
    model = [(0, "a", 0)]
    t.define(partitionBy=partition_by)
    t.load(model, header=",".join(columns))
    steps = draw.sample(STEPS * 3, len(STEPS) * 3)
    for number, step in enumerate(steps, 1):
        if step == "evolve":
            columns.append(f"c{len(columns)}")
            model = [(*row, None) for row in model]
        rows = [
            (draw.randrange(-15, 15), draw.choice(["a", "b", None]), *[number] * len(columns[2:]))
            for _ in range(draw.randint(1, 8))
        ]
        header = ",".join(columns)
        if step == "compact":
            t.maintain("compact")
        elif step == "expire":
            t.maintain("expire", "--older-than", "0s")
        elif step == "merge":
            t.load(rows, "--key", "id", header=header)
            last = {row[0]: row for row in rows}
            model = [row for row in model if row[0] not in last] + list(last.values())
        elif step == "overwrite":
            t.load(rows, "--mode", "overwrite", header=header)
            replaced = set(map(partition_of, rows))
            model = [row for row in model if partition_of(row) not in replaced] + rows
        else:
            t.load(rows, header=header)
            model += rows
        assert t.rows() == Counter(model), steps[:number]
    t.holds(model)
    assert t.table().current_snapshot().summary["total-records"] == str(len(model))
    assert not t.strays()
