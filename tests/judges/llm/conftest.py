import pytest
from support.model_server import ModelServer


@pytest.fixture
def server():
    with ModelServer() as running:
        yield running
