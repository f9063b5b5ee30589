"""Steps that the end-to-end tests share."""

import json
from pathlib import Path

from tests.support.weir import ROOT

ORDERS = ROOT / "examples/orders.csv"


def load(weir, content, *flags, name="t", **options):
    """Loads `content` into the pipeline `name`, and returns the result."""
    return weir.ok("load", weir.write(f"{name}.csv", content).name, *flags, **options)


def refusal(weir, content, *flags, name="t", **options):
    """The error of a load that must fail."""
    return weir.fails("load", weir.write(f"{name}.csv", content).name, *flags, **options)["error"]


def definition(name="t", **store):
    target = {"prefixKey": name, "fileFormat": "iceberg"} | store
    return {"name": name, "destination": {"objectStore": target}}


def apply(weir, document, *flags):
    return weir.ok("pipeline", "apply", "-", *flags, stdin=json.dumps(document))


def table_of(weir, result, s3=None):
    return weir.table(result["table"]["metadataLocation"], s3)


def rows_of(weir, result, s3=None):
    """The table's rows after a load, as PyIceberg reads them: tuples, sorted by the first value."""
    rows = weir.rows(result["table"]["metadataLocation"], s3)
    return sorted((tuple(row.values()) for row in rows), key=lambda row: (row[0] is None, row[0]))


def types_of(result):
    return {column["name"]: column["type"] for column in result["columns"]}


def select(weir, sql):
    return [tuple(row.values()) for row in weir.ok("query", sql)["results"]]


def local(uri):
    return Path(uri.removeprefix("file://"))


def files_in(folder):
    """The bytes of every file under `folder`."""
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def stored(weir):
    """The store's files, but for those in the trash."""
    files = files_in(weir.home / "store")
    return {path: content for path, content in files.items() if path.suffix != ".trashed"}
