"""The share of a table's bytes that a query of one column fetches from a store."""

import json
import os
import subprocess
from decimal import Decimal

from bench import orders, report, tables
from bench.harness import BenchmarkError, Settings
from bench.loaders import Source
from tests.e2e.tables.proxy import running_proxy
from tests.support.credentials import without_cloud_credentials
from tests.support.minio import running_minio

TARGET_PERCENT = 15


def run(settings: Settings) -> None:
    source = Source.read(orders.cached_file(settings.cache, settings.rows))
    with settings.scratch() as home, running_minio() as s3, running_proxy(s3.endpoint) as proxy:
        bucket = s3.create_bucket("bench")
        env = without_cloud_credentials(os.environ) | s3.env
        env |= {"WEIR_HOME": str(home), "WEIR_STORE": bucket.url}
        subprocess.check_output(tables.load_command(settings, source.path), env=env)
        size = sum(len(bucket.get(key)) for key in bucket.keys("orders/data/"))

        query = "SELECT sum(amount) AS total FROM orders"
        env["AWS_ENDPOINT_URL"] = proxy.url
        answer = subprocess.check_output([settings.weir, "query", query, "--json"], env=env)
        if Decimal(json.loads(answer)["results"][0]["total"]) != source.amount:
            raise BenchmarkError(f"{query} should give {source.amount}, but gave {answer!r}")
        fetched = proxy.bytes_served
    report.table(
        f"sum(amount) over {source.rows:,} rows in MinIO fetched {fetched:,} of {size:,} bytes.",
        ["Measure", "Result", "Target", "Verdict"],
        [report.at_most("Share fetched", 100 * fetched / size, TARGET_PERCENT, "%")],
    )
