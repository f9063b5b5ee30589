"""An empty bucket in each cloud's store, behind a proxy that counts bytes and can fail."""

import uuid

import pytest

from tests.e2e.tables.proxy import running_proxy
from tests.support.azure import Container, running_azurite
from tests.support.gcs import GcsBucket, running_gcs


@pytest.fixture(scope="session")
def azurite():
    with running_azurite() as origin:
        yield origin


@pytest.fixture(scope="session")
def gcs_emulator():
    with running_gcs() as emulator:
        yield emulator


@pytest.fixture
def s3(bucket):
    return bucket


@pytest.fixture
def azure(azurite):
    return Container(azurite, f"test{uuid.uuid4().hex[:12]}")


@pytest.fixture
def gcs(gcs_emulator):
    return GcsBucket(gcs_emulator, f"test{uuid.uuid4().hex[:12]}")


@pytest.fixture(params=["s3", "azure", "gcs"])
def store(request):
    """To add a store to the contract, give it a fixture like those above and name it here."""
    return request.getfixturevalue(request.param)


@pytest.fixture
def proxy(weir, store):
    """Weir knows where the store is, and has no credentials for it yet."""
    with running_proxy(store.origin) as proxy:
        weir.env |= store.endpoint_env(proxy.url) | {"WEIR_RETRY_SECONDS": "0"}
        yield proxy


@pytest.fixture
def built_in(weir, store, proxy):
    """The bucket is the built-in store, reached with the cloud's default credentials."""
    weir.env |= store.credentials_env(weir.folder) | {"WEIR_STORE": f"{store.url}/lake"}
