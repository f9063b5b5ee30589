"""Catalogs that take only requests signed with SigV4. botocore checks each signature."""

import re
from urllib.parse import quote, urlencode

import pytest
from botocore.auth import SigV4Auth
from botocore.awsrequest import AWSRequest
from botocore.credentials import Credentials

from tests.e2e.catalog_modes.scenario import Scenario, ids_of
from tests.e2e.tables.proxy import running_proxy
from tests.workspace import Workspace


@pytest.fixture
def ws():
    with Workspace() as workspace:
        yield workspace


def assert_all_signed(ws, keys, service, region):
    assert {request.method for request in ws.requests()} == {"GET", "POST"}
    for request in ws.requests():
        given = request.headers["Authorization"]
        assert re.search(f"Credential={keys.access_key}/\\d+/{region}/{service}/", given)
        assert request.headers["X-Amz-Security-Token"] == keys.token
        names = re.search("SignedHeaders=([^,]+)", given)[1].split(";")
        url = f"{ws.url}{request.path}?{urlencode(request.query, doseq=True, quote_via=quote)}"
        headers = {name: request.headers[name] for name in names}
        again = AWSRequest(request.method, url, headers, request.body)
        again.context["timestamp"] = request.headers["X-Amz-Date"]
        signer = SigV4Auth(keys, service, region)
        assert request.headers["X-Amz-Content-SHA256"] == signer.payload(again)
        text = signer.string_to_sign(again, signer.canonical_request(again))
        assert given.endswith(f"Signature={signer.signature(text, again)}")


def scenario_with(weir, ws, bucket, warehouse, prefix, *fields):
    catalog = ws.add_fixture_catalog(warehouse, s3=bucket.s3.iceberg_properties, prefix=prefix)
    catalog.create_namespace("default")
    weir.ok("secret", "set", "uc", f"host={ws.url}", "icebergRestPath=/", *fields)
    weir.env |= bucket.s3.env | {"WEIR_RETRY_SECONDS": "0"}
    store = {"provider": "s3", "destinationBucketOverride": bucket.name}
    return Scenario(weir, catalog, "default.orders", {}, store, bucket.s3)


def test_glue_is_signed_for_with_the_secrets_keys(weir, ws, bucket):
    keys = Credentials("AKIDEXAMPLE", "se/cr+et:", "session")
    fields = (
        f"accessKey={keys.access_key}",
        f"secretKey={keys.secret_key}",
        "sessionToken=session",
    )
    fields += ("signingName=glue", "region=eu-west-1", "icebergRestWarehouse=123456789012")
    scenario = scenario_with(weir, ws, bucket, bucket.url, "catalogs/123456789012:lake", *fields)
    scenario.start_with("rest")
    scenario.is_current("rest", [1])
    assert_all_signed(ws, keys, "glue", "eu-west-1")


def test_s3_tables_keeps_a_table_in_a_bucket_that_cannot_be_listed(weir, ws, bucket):
    arn = "arn:aws:s3tables:us-east-1:123456789012:bucket/lake"
    own = bucket.s3.create_bucket(f"{bucket.name}--table-s3")
    fields = ("signingName=s3tables", f"icebergRestWarehouse={arn}")
    scenario = scenario_with(weir, ws, bucket, own.url, quote(arn, safe=""), *fields)
    with running_proxy(bucket.s3.endpoint) as proxy:

        def rule(request):
            is_unsupported = "list-type" in request.path or request.method == "DELETE"
            return (405, [], b"") if is_unsupported else proxy.forward(request)

        proxy.rule = rule
        weir.env["AWS_ENDPOINT_URL"] = proxy.url
        assert scenario.start_with("managed")["table"]["location"].startswith(own.url)
        ws.faults.answer(400, method="POST", path="/tables/orders$")
        scenario.fails(2, "HTTP 400")
        scenario.loads(3)
        assert ids_of(scenario.query()["results"]) == scenario.ids() == [1, 3]
    keys = Credentials(bucket.s3.access_key, bucket.s3.secret_key)
    assert_all_signed(ws, keys, "s3tables", bucket.s3.region)
