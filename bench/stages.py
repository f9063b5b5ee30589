"""The memory that a rule and every built-in transformation take together, on a large file."""

import json

from bench import orders, report, tables
from bench.harness import Settings, measure
from bench.loaders import Source

DEFINITION = {
    "name": "orders",
    "dataQuality": {"rules": [{"name": "positive", "check": "quantity > 0"}]},
    "transformation": {
        "trimColumnWhitespace": True,
        "deduplicate": True,
        "sql": "select *, amount * 100 as cents from source",
    },
    "destination": {"objectStore": {"prefixKey": "orders", "fileFormat": "iceberg"}},
}


def run(settings: Settings) -> None:
    source = Source.read(orders.cached_file(settings.cache, settings.rows))
    with settings.scratch() as home:
        orders.repeat(source.path, home / "orders.csv", settings.scale)
        (home / "orders.json").write_text(json.dumps(DEFINITION))
        measure([settings.weir, "pipeline", "apply", home / "orders.json"], home)
        cost, output = measure(tables.load_command(settings, home / "orders.csv"), home)
        # Each row is there several times, and one of each must be left.
        tables.check(json.loads(output)["table"]["metadataLocation"], source.rows, source.amount)

    rows = source.rows * settings.scale
    tables.summarise(f"Stages on {rows:,} rows.", {"A rule, trimming, duplicates, SQL": [cost]})
    report.table(
        f"Weir's target, which is set for ten times {orders.STANDARD_ROWS:,} rows.",
        ["Measure", "Result", "Target", "Verdict"],
        [report.at_most("Peak memory", cost.peak_mib, 1024, " MiB")],
    )
