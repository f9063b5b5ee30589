"""The six provenance columns, on every destination."""

import datetime as dt
import json

import pytest
from pyarrow import dataset

from tests.e2e.databricks.orders import MODES

STAMP = {"stamp": True}


def check_stamps(rows, runs):
    for row, run in zip(sorted(rows, key=lambda row: row["id"]), runs, strict=True):
        assert dt.datetime.fromisoformat(row.pop("_weir_ingested_at")).tzinfo == dt.UTC
        assert {name: value for name, value in row.items() if name.startswith("_")} == {
            "_weir_run_id": run["runId"],
            "_weir_config_version": str(run["version"]),
            "_weir_tap_run": None,
            "_weir_script_sha": None,
            "_weir_source": None,
        }


@pytest.mark.parametrize("mode", ["append", "merge"])
def test_databricks_rows_name_their_run(orders, mode):
    orders.save(MODES[mode], provenance=STAMP)
    runs = [orders.loads(1), orders.loads(2)]
    check_stamps(orders.rows(), runs)


@pytest.mark.parametrize("kind", ["iceberg", "parquet", "orc"])
def test_rows_in_an_object_store_name_their_run(weir, kind):
    store = {"objectStore": {"prefixKey": "orders", "fileFormat": kind}}
    definition = {"name": "orders", "destination": store, "provenance": STAMP}
    weir.ok("pipeline", "apply", weir.write("p.json", json.dumps(definition)))
    runs = [weir.ok("load", weir.write("orders.csv", f"id\n{n}\n")) for n in (1, 2)]
    if kind == "iceberg":
        rows = weir.rows(runs[1]["table"]["metadataLocation"])
    else:
        rows = dataset.dataset(weir.home / "store/orders", format=kind).to_table().to_pylist()
    check_stamps(rows, runs)


def test_stamping_can_start_later_and_with_chosen_columns(shared):
    shared.save().loads(1)
    run = shared.save(provenance=STAMP | {"fields": ["run_id"]}).loads(2)
    assert shared.rows() == [
        {"id": 1, "note": "row 1", "_weir_run_id": None},
        {"id": 2, "note": "row 2", "_weir_run_id": run["runId"]},
    ]
