"""A table's life in each real bucket that WEIR_LIVE_STORES names, with default credentials."""

import os
import shutil
import uuid

import pytest

from tests.e2e.steps import load, select
from tests.support.credentials import INHERITED

LOCATIONS = os.environ.get("WEIR_LIVE_STORES", "").split()
NOT_GIVEN = pytest.param("", marks=pytest.mark.skip(reason="set WEIR_LIVE_STORES to test buckets"))


@pytest.fixture(params=LOCATIONS or [NOT_GIVEN])
def weir(weir, request):
    """Its built-in store is a new folder in the bucket, and it sees the user's own variables."""
    own = {name: value for name, value in INHERITED.items() if not name.startswith("WEIR_")}
    store = f"{request.param.rstrip('/')}/weir_live_{uuid.uuid4().hex[:12]}"
    weir.env = own | {"WEIR_HOME": str(weir.home), "WEIR_STORE": store}
    yield weir
    weir.ok("pipeline", "delete", "t", "--yes")
    weir.ok("trash", "empty", "t", "--yes")


def test_rows_are_appended_merged_queried_and_loaded_back(weir):
    load(weir, "id,v\n1,x/y z+é\n2,a\n", "--partition-by", "v")
    run = load(weir, "id,v\n2,b\n3,c\n", "--key", "id")
    assert select(weir, "from t order by id") == [(1, "x/y z+é"), (2, "b"), (3, "c")]
    weir.ok("doctor", "--pipeline", "t")
    local = {"WEIR_HOME": str(weir.folder / "other"), "WEIR_STORE": str(weir.folder / "store")}
    folder = f"{run['table']['location']}/data/v=c/"
    assert weir.ok("load", folder, "--pipeline", "copy", env=local)["recordCount"] == 1


def test_writers_that_share_no_lease_lose_no_commit(weir):
    load(weir, "id\n0\n")
    homes = [shutil.copytree(weir.home, weir.folder / f"home{row}") for row in range(4)]
    writers = [
        weir.start("load", weir.write(f"{row}/t.csv", f"id\n{row}\n"), env={"WEIR_HOME": str(home)})
        for row, home in enumerate(homes, 1)
    ]
    assert [writer.wait() for writer in writers] == [0] * 4
    assert weir.ids("t") == [0, 1, 2, 3, 4]
