import base64
import json
import random
import shutil
import signal

import pytest

from tests.e2e.gate import gated
from tests.e2e.steps import ORDERS, apply, definition, load, refusal, rows_of, select, table_of


@pytest.fixture
def weir_on_s3(weir, bucket):
    weir.env |= bucket.s3.env | {"WEIR_STORE": f"{bucket.url}/lake"}
    return weir


def apply_with_secret(weir, bucket, secret_key):
    s3 = bucket.s3
    fields = [f"accessKey={s3.access_key}", f"secretKey={secret_key}", f"region={s3.region}"]
    weir.ok("secret", "set", "aws", *fields)
    place = {"destinationBucketOverride": bucket.name, "endpoint": s3.endpoint}
    apply(weir, definition(provider="s3", credentialsSecret="aws", **place))


def test_the_built_in_store_can_be_a_bucket(weir_on_s3, bucket):
    result = weir_on_s3.ok("load", ORDERS, "--partition-by", "country")
    assert result["table"]["location"] == f"{bucket.url}/lake/orders"
    assert len(rows_of(weir_on_s3, result, bucket.s3)) == 200
    assert select(weir_on_s3, "select count(note) > 0, count(*) from orders") == [(True, 200)]
    assert bucket.get("lake/orders/metadata/version-hint.text") == b"1"


def test_a_secret_supplies_the_keys(weir, bucket):
    apply_with_secret(weir, bucket, bucket.s3.secret_key)
    load(weir, "id,v\n1,x/y z+é\n", "--partition-by", "v")
    result = load(weir, "id,v\n2,b\n")
    assert rows_of(weir, result, bucket.s3) == select(weir, "from t order by 1")
    assert select(weir, "from t order by 1") == [(1, "x/y z+é"), (2, "b")]


def test_wrong_keys_fail_without_being_shown(weir, bucket):
    apply_with_secret(weir, bucket, "not-the-key")
    result = weir.fails("load", weir.write("t.csv", "id\n1\n"))
    assert bucket.name in result["error"]
    assert "credentialsSecret" in result["fix"]
    assert "not-the-key" not in json.dumps(result)
    assert bucket.keys() == []


def test_a_missing_bucket_is_named(weir_on_s3):
    assert "no-such-bucket" in refusal(
        weir_on_s3, "id\n1\n", env={"WEIR_STORE": "s3://no-such-bucket"}
    )


def test_a_large_file_goes_up_in_parts(weir_on_s3, bucket):
    # One value, because many would be spread over as many files as there are cores.
    noise = base64.b64encode(random.Random(1).randbytes(17 << 20)).decode()
    result = load(weir_on_s3, f"v\n{noise}\n")
    objects = bucket.s3.client.list_objects_v2(Bucket=bucket.name, Prefix="lake/t/data/")
    assert any("-" in entry["ETag"] for entry in objects["Contents"])  # Ends in the part count.
    assert set(rows_of(weir_on_s3, result, bucket.s3)) == {(noise,)}


def test_deleting_spares_a_prefix_that_starts_alike(weir_on_s3, bucket):
    load(weir_on_s3, "id\n1\n", name="t2")
    bucket.put("lake/t.txt", b"foreign")
    others = bucket.keys()
    load(weir_on_s3, "id\n1\n")
    weir_on_s3.ok("pipeline", "delete", "t", "--yes")
    assert bucket.keys() == others


def test_two_appends_from_one_base_both_survive(weir_on_s3, bucket):
    weir = weir_on_s3
    load(weir, "id\n1\n")
    # A copy of the home owns the table too, and shares no lease with the original.
    rival = {"WEIR_HOME": str(shutil.copytree(weir.home, weir.folder / "copy"))}
    with gated(bucket.s3.endpoint, r"PUT \S+/v2\.metadata\.json") as gate:
        slow = weir.start("load", weir.write("slow/t.csv", "id\n2\n"), "--json", env=gate.env)
        gate.wait()
        load(weir, "id\n3\n", env=rival)
        gate.opened.set()
        result = json.loads(slow.communicate()[0])
    assert rows_of(weir, result, bucket.s3) == [(1,), (2,), (3,)]
    _, second, third = table_of(weir, result, bucket.s3).snapshots()
    assert (third.parent_snapshot_id, third.sequence_number) == (second.snapshot_id, 3)
    assert len(bucket.keys("lake/t/data/")) == 3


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
