"""One table of each kind that can lose rows, behind the same few steps."""

import pytest

from tests.workspace import Workspace

pytest.register_assert_rewrite(
    "tests.e2e.changes.tables", "tests.e2e.tables.pipelines", "tests.e2e.databricks.orders"
)

from tests.e2e.changes.tables import DatabricksTable, IcebergTable  # noqa: E402


@pytest.fixture
def v2(weir):
    return IcebergTable(weir, 2)


@pytest.fixture
def v3(weir):
    return IcebergTable(weir, 3)


@pytest.fixture
def databricks(weir):
    with Workspace() as workspace:
        yield DatabricksTable(weir, workspace)


@pytest.fixture(params=["v2", "v3"])
def iceberg(request):
    return request.getfixturevalue(request.param)


@pytest.fixture(params=["v2", "v3", "databricks"])
def table(request):
    return request.getfixturevalue(request.param)
