"""Random loads, deletes, undos, compactions and kills, compared with a map in memory."""

import os
import random
import subprocess

import pytest

from tests.e2e.changes.tables import HEADER, IN_ORDER

STEPS = ["load"] * 4 + ["delete", "undo", "undo", "compact", "killed load", "killed delete"]
ROUNDS = int(os.environ.get("WEIR_MODEL_ROUNDS", "2"))


class Model:
    """A state is the rows by key, and the highest sequence at which each key was deleted."""

    def __init__(self):
        self.rows, self.deleted = {}, {}
        self.earlier = []  # Each run that stands, with the state before it.

    def remember(self, run):
        self.earlier.append((run, dict(self.rows), dict(self.deleted)))

    def load(self, rows):
        for key, value, sequence, op in sorted(rows, key=lambda row: row[2]):
            if op == "d":
                self.deleted[key] = max(sequence, self.deleted.get(key, 0))
            if sequence < max(self.deleted.get(key, 0), self.rows.get(key, (None, 0))[1]):
                continue
            self.rows.pop(key, None)
            if op != "d":
                self.rows[key] = (value, sequence)

    def delete(self, remainder):
        self.rows = {key: row for key, row in self.rows.items() if key % 5 != remainder}


def standing_run(table, known):
    """The newest run, if it is new and changed the table."""
    run = table.weir.ok("runs", "--limit", "1")[0]
    is_new = run["runId"] not in known
    known.add(run["runId"])
    return run if is_new and run["status"] != "error" and "table" in run else None


@pytest.mark.parametrize(("kind", "seed"), [("v2", 1), ("v3", 2), ("databricks", 3)])
def test_the_table_matches_the_model_after_every_step(request, kind, seed):
    table, draw, model, known = request.getfixturevalue(kind), random.Random(seed), Model(), set()
    steps = ["load", *draw.sample(STEPS * ROUNDS, len(STEPS) * ROUNDS)]
    sequences = draw.sample(range(1, 100_000), len(steps) * 8)
    for number, step in enumerate(steps):
        rows = [(draw.randrange(12), f"v{number}", sequences.pop(), draw.choice("uuud"))
                for _ in range(draw.randint(1, 8))]  # fmt: skip
        remainder = draw.randrange(5)
        if step == "compact" and kind != "databricks":
            table.maintain("compact")
        elif step == "undo" and len(model.earlier) > 1:
            run, model.rows, model.deleted = model.earlier.pop()
            known.add(table.undo(run)["runId"])
        elif step.endswith(("load", "delete")):
            command = table.command(rows, *IN_ORDER, header=HEADER)
            if step.endswith("delete"):
                command = ["table", "delete", "t", "--where", f"id % 5 = {remainder}", "--yes"]
            if step.startswith("killed") and kind != "databricks":
                kill_soon(table.weir.start(*command), draw.uniform(0.02, 0.3))
            else:
                table.weir.ok(*command)
            if run := standing_run(table, known):
                model.remember(run)
                model.load(rows) if step.endswith("load") else model.delete(remainder)
        expected = {(key, *row): 1 for key, row in model.rows.items()}
        assert table.values("id", "v", "seq") == expected, steps[: number + 1]


def kill_soon(process, seconds):
    try:
        process.communicate(timeout=seconds)
    except subprocess.TimeoutExpired:
        process.kill()
        process.communicate()
