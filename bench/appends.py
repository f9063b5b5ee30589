"""Many small appends to one table: whether the late ones cost more than the early ones."""

import json

from bench import orders, report, tables
from bench.harness import Settings, measure
from bench.loaders import Source

STANDARD_APPENDS = 1_000
ROWS_PER_APPEND = 100
EARLY = 10
NEIGHBOURS = 5  # On each side. One run alone is too noisy to compare.


def run(settings: Settings) -> None:
    late = max(3 * EARLY, settings.rows * STANDARD_APPENDS // orders.STANDARD_ROWS)
    source = Source.read(orders.cached_file(settings.cache, ROWS_PER_APPEND))
    costs = []
    with settings.scratch() as home:
        for _ in range(late + NEIGHBOURS):
            cost, output = measure(tables.load_command(settings, source.path), home)
            costs.append(cost)
        location = json.loads(output)["table"]["metadataLocation"]
        tables.check(location, source.rows * len(costs), source.amount * len(costs))

    around = {
        f"Around append {number:,}": costs[number - 1 - NEIGHBOURS : number + NEIGHBOURS]
        for number in (EARLY, late)
    }
    title = f"Appends of {ROWS_PER_APPEND} rows, with no maintenance between them."
    first, last = (cost.wall_seconds for cost in tables.summarise(title, around).values())
    report.table(
        f"Weir's target, which is set for {STANDARD_APPENDS:,} appends.",
        ["Measure", "Result", "Target", "Verdict"],
        [report.at_most(f"Append {late:,} against append {EARLY}", last / first, 2, "x")],
    )
