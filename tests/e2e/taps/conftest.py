import pytest

from tests.e2e.taps.steps import Endpoint
from tests.e2e.taps.web_api import WebApi


@pytest.fixture
def endpoint():
    with Endpoint() as server:
        yield server


@pytest.fixture
def web():
    with WebApi() as server:
        yield server
