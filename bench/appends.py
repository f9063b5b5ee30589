"""Many small appends: whether they cost more on an old table than on a young one, in turn."""

import json
from functools import partial

from bench import orders, report, tables
from bench.harness import Settings, in_turn, measure
from bench.loaders import Source

STANDARD_APPENDS = 1_000
ROWS_PER_APPEND = 100
EARLY = 10
NEIGHBOURS = 5  # On each side. One run alone is too noisy to compare.


def run(settings: Settings) -> None:
    late = max(3 * EARLY, settings.rows * STANDARD_APPENDS // orders.STANDARD_ROWS)
    source = Source.read(orders.cached_file(settings.cache, ROWS_PER_APPEND))
    load = [*tables.load_command(settings, source.path), "--again"]
    with settings.scratch() as young, settings.scratch() as old:
        homes = {EARLY: young, late: old}
        for number, home in homes.items():
            for _ in range(number - NEIGHBOURS - 1):
                measure(load, home)
        runs = in_turn(
            {str(number): partial(measure, load, home) for number, home in homes.items()},
            2 * NEIGHBOURS + 1,
        )
        for number in homes:
            location = json.loads(runs[str(number)][-1][1])["table"]["metadataLocation"]
            appends = number + NEIGHBOURS
            tables.check(location, source.rows * appends, source.amount * appends)
        metadata = old / "weir/store/orders/metadata"
        kept = tables.bytes_under(metadata) / 1e6
        measure([settings.weir, "table", "expire", "orders", "--older-than", "0s"], old)
        left = tables.bytes_under(metadata) / 1e6

    around = {
        f"Around append {number:,}": [cost for cost, _ in runs[str(number)]] for number in homes
    }
    title = f"Appends of {ROWS_PER_APPEND} rows, with no maintenance between them."
    first, last = (cost.wall_seconds for cost in tables.summarise(title, around).values())
    report.table(
        f"Weir's targets, which are set for {STANDARD_APPENDS:,} appends.",
        ["Measure", "Result", "Target", "Verdict"],
        [
            report.at_most(f"Append {late:,} against append {EARLY}", last / first, 2, "x"),
            report.at_most("Metadata after them", kept, 50, " MB"),
            report.at_most("The same after an expiry", left, 5, " MB"),
        ],
    )
