import pytest

pytest.register_assert_rewrite("tests.e2e.tables.pipelines")

from tests.e2e.tables.pipelines import Pipeline  # noqa: E402
from tests.e2e.tables.proxy import running_proxy  # noqa: E402


@pytest.fixture
def t(weir):
    """A pipeline in the built-in folder."""
    return Pipeline(weir)


@pytest.fixture
def remote(weir, bucket):
    """A pipeline on MinIO."""
    weir.env |= bucket.s3.env | {"WEIR_STORE": bucket.url}
    return Pipeline(weir, bucket=bucket)


@pytest.fixture
def proxy(remote):
    """Stands between `remote` and MinIO. Weir retries nothing, so that each fault shows."""
    with running_proxy(remote.bucket.s3.endpoint) as server:
        remote.weir.env |= {"AWS_ENDPOINT_URL": server.url, "WEIR_RETRY_SECONDS": "0"}
        yield server
