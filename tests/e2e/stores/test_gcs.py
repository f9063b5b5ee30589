"""Google's credentials, and Google's own client against the emulator."""

import gzip
import io
import json
import random

import pytest
from google.api_core import exceptions

from tests.e2e.steps import apply, definition, load


def test_googles_client_writes_lists_reads_and_removes(gcs):
    names = [f"a b/{number}+é%" for number in range(7)]
    for name in names:
        gcs.put(name, name.encode())
    assert gcs.keys("a b/") == names
    blob = gcs.client.get_blob(names[0])
    assert (blob.size, blob.download_as_bytes(start=1, end=3)) == (9, b" b/")
    with pytest.raises(exceptions.PreconditionFailed):
        gcs.client.blob(names[0]).upload_from_string("x", if_generation_match=0)
    gcs.put(names[0], b"new")
    with pytest.raises(exceptions.PreconditionFailed):
        gcs.client.blob(names[0]).download_as_bytes(if_generation_match=blob.generation)
    gcs.client.delete_blob(names[0])
    with pytest.raises(exceptions.NotFound):
        gcs.get(names[0])


def test_googles_client_resumes_an_upload(gcs):
    data = random.Random(1).randbytes(700 << 10)
    gcs.client.blob("large", chunk_size=256 << 10).upload_from_file(io.BytesIO(data))
    assert gcs.get("large") == data


def test_googles_client_is_refused_a_wrong_checksum_and_another_prefix(gcs):
    blob = gcs.client.blob("damaged")
    blob.crc32c = "AAAAAQ=="
    with pytest.raises(exceptions.BadRequest):
        blob.upload_from_string("x", checksum=None)
    confined = gcs.client_with(gcs.accounts.issue(f"{gcs.url}/own/"))
    confined.blob("own/a").upload_from_string("x")
    with pytest.raises(exceptions.Forbidden):
        confined.blob("other/a").upload_from_string("x")


@pytest.fixture
def weir(weir, gcs):
    weir.env |= gcs.endpoint_env(gcs.origin) | {"WEIR_STORE": gcs.url}
    return weir


@pytest.mark.parametrize("source", ["gcloud", "external account", "metadata server"])
def test_default_credentials_are_found(weir, gcs, source):
    if source == "gcloud":
        login = json.dumps(gcs.accounts.authorized_user())
        weir.write(".config/gcloud/application_default_credentials.json", login)
    elif source == "external account":
        account = json.dumps(gcs.accounts.external_account(weir.folder / "token.json"))
        weir.env["GOOGLE_APPLICATION_CREDENTIALS"] = str(weir.write("account.json", account))
    else:
        weir.env |= {"GCE_METADATA_HOST": gcs.origin.removeprefix("http://"), "NO_GCE_CHECK": ""}
    load(weir, "id\n1\n")
    assert gcs.keys("t/data/")


def test_without_credentials_the_error_says_where_to_put_them(weir):
    result = weir.fails("load", weir.write("t.csv", "id\n1\n"))
    assert "no Google credentials" in result["error"]
    assert "GOOGLE_APPLICATION_CREDENTIALS" in result["fix"]


def test_a_secret_cannot_have_a_file_of_this_machine_sent_anywhere(weir, gcs):
    account = json.dumps(gcs.accounts.external_account(weir.folder / "token.json"))
    weir.ok("secret", "set", "lake", f"googleCredentials={account}")
    place = {"provider": "gcs", "destinationBucketOverride": gcs.name}
    (warning,) = apply(weir, definition(credentialsSecret="lake", **place))["warnings"]
    assert "not a service account's key" in warning
    weir.fails("load", weir.write("t.csv", "id\n1\n"))
    assert gcs.keys() == []


def test_an_object_that_is_marked_as_gzip_is_read_as_it_is_stored(weir, gcs):
    blob = gcs.client.blob("in/t.csv.gz")
    blob.content_encoding = "gzip"
    blob.upload_from_string(gzip.compress(b"id\n1\n2\n"))
    weir.env |= gcs.credentials_env(weir.folder)
    weir.ok("load", f"{gcs.url}/in/t.csv.gz")
    assert weir.ids("t") == [1, 2]
