import io

import pytest
from databricks.sdk.errors import (
    AlreadyExists,
    BadRequest,
    InvalidParameterValue,
    NotFound,
    PermissionDenied,
)

ROOT = "/Volumes/main/sales/staging"

pytestmark = pytest.mark.usefixtures("stage")


def test_a_file_is_uploaded_read_and_deleted(ws, sdk):
    path = f"{ROOT}/a b/é #?%+.txt"
    sdk.files.upload(path, io.BytesIO(b"first"))
    sdk.files.upload(path, io.BytesIO(b"second"))
    with pytest.raises(AlreadyExists):
        sdk.files.upload(path, io.BytesIO(b"third"), overwrite=False)
    assert ws.files() == {path: b"second"}
    assert sdk.files.download(path).contents.read() == b"second"
    assert sdk.files.get_metadata(path).content_length == 6
    sdk.files.delete(path)
    with pytest.raises(NotFound):
        sdk.files.delete(path)


def test_a_range_of_a_file_is_served(ws, call):
    ws.add_file(f"{ROOT}/a", b"abcdef")
    headers = {"Authorization": f"Bearer {ws.token}", "Range": "bytes=2-3"}
    reply = call("GET", f"/api/2.0/fs/files{ROOT}/a", headers=headers)
    assert (reply.status, reply.body) == (206, b"cd")


def test_directories_are_listed_in_pages_and_deleted_when_empty(ws, sdk):
    ws.settings.empty_pages = True
    sdk.files.create_directory(f"{ROOT}/a/b")
    ws.add_file(f"{ROOT}/a/c", b"xy")
    entries = sdk.files.list_directory_contents(f"{ROOT}/a", page_size=1)
    assert [(each.name, each.file_size) for each in entries] == [("b", None), ("c", 2)]
    with pytest.raises(BadRequest, match="not empty"):
        sdk.files.delete_directory(f"{ROOT}/a")
    sdk.files.delete_directory(f"{ROOT}/a/b")
    with pytest.raises(NotFound):
        sdk.files.get_directory_metadata(f"{ROOT}/a/b")


def test_an_upload_needs_a_volume_and_both_rights(ws, connect, user):
    files = connect(user).files
    with pytest.raises(InvalidParameterValue):
        files.upload("/Volumes/main/a", io.BytesIO())
    with pytest.raises(NotFound):
        files.upload("/Volumes/main/sales/absent/a", io.BytesIO())
    for privilege in ("WRITE VOLUME", "READ VOLUME"):
        with pytest.raises(PermissionDenied, match=privilege):
            files.upload(f"{ROOT}/a", io.BytesIO())
        ws.grant(user, privilege, "main.sales.staging")
    files.upload(f"{ROOT}/a", io.BytesIO())
    assert ws.files() == {f"{ROOT}/a": b""}
