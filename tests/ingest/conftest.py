import pytest
from aiohttp.test_utils import TestClient, TestServer
from prometheus_client import CollectorRegistry

from tests.ingest.site import Site
from winprob_services.ingest.pushed.routes import routes
from winprob_services.web.guard import guarded_app
from winprob_services.web.settings import WebSettings


@pytest.fixture
async def site():
    async with Site() as site:
        yield site


@pytest.fixture
async def client(bus, tmp_path):
    """A client of ingest's routes that has the write token. What it posts is recorded in `recorded`."""
    app = guarded_app(WebSettings(write_token="token"))
    app.add_routes(routes(bus, CollectorRegistry(), str(tmp_path / "recorded")))
    async with TestClient(TestServer(app), headers={"Authorization": "Bearer token"}) as client:
        yield client
