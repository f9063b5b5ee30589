"""What only S3 has. tests/e2e/stores has what every store does."""

import signal

import pytest

from tests.e2e.gate import gated
from tests.e2e.steps import apply, definition, load, rows_of, select


@pytest.fixture
def weir_on_s3(weir, bucket):
    weir.env |= bucket.s3.env | {"WEIR_STORE": f"{bucket.url}/lake"}
    return weir


def test_a_definition_names_the_endpoint(weir, bucket):
    weir.set_s3_secret("aws", bucket.s3)
    place = {"destinationBucketOverride": bucket.name, "endpoint": bucket.s3.endpoint}
    apply(weir, definition(provider="s3", credentialsSecret="aws", **place))
    result = load(weir, "id,v\n1,x/y z+é\n", "--partition-by", "v")
    assert rows_of(weir, result, bucket.s3) == [(1, "x/y z+é")]


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM], ids=lambda stop: stop.name)
def test_an_interrupted_load_leaves_the_table_as_it_was(weir_on_s3, bucket, stop):
    weir = weir_on_s3
    load(weir, "id\n1\n")
    before = bucket.keys()
    with gated(bucket.s3.endpoint, r"PUT \S+\.parquet") as gate:
        process = weir.start("load", weir.write("t.csv", "id,new\n2,x\n"), env=gate.env)
        gate.wait()
        process.send_signal(stop)
        gate.opened.set()
        _, errors = process.communicate()
    assert process.returncode == 1
    assert "cancelled, and the table is as it was" in errors
    assert bucket.keys("lake/t/metadata/") == [key for key in before if "/metadata/" in key]
    assert select(weir, "from t") == [(1,)]
    assert [run["status"] for run in weir.ok("runs")] == ["error", "success"]
