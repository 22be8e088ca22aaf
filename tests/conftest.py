import os
import socket
import sys

import pytest
from hypothesis import HealthCheck, settings
from scripted import ScriptedServer
from support import studies

from workbench import Project
from workbench.running import caller

settings.register_profile(
    "seeded", derandomize=True, max_examples=60, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def isolated(monkeypatch, tmp_path, request):
    """No test sees the user's keys or projects, or connects beyond loopback."""
    for name in list(os.environ):
        if name.endswith(("_API_KEY", "_API_BASE", "_BASE_URL", "_AUTH_TOKEN")) or name.startswith(("AWS_", "AZURE_")):
            monkeypatch.delenv(name)
    monkeypatch.setenv("WORKBENCH_HOME", str(tmp_path / "home"))
    monkeypatch.setattr(caller, "FIRST_BACKOFF", 0.02)
    if "model_folder" in request.fixturenames:
        request.getfixturevalue("model_folder")
    connect = socket.socket.connect

    def loopback_only(self, address):
        assert not isinstance(address, tuple) or address[0] in ("127.0.0.1", "::1", "localhost"), address
        return connect(self, address)

    monkeypatch.setattr(socket.socket, "connect", loopback_only)


@pytest.fixture(autouse=True)
def no_widget_left_open():
    yield
    if widgets := sys.modules.get("ipywidgets"):
        widgets.Widget.close_all()


@pytest.fixture(scope="session")
def model_folder():
    """The embedding model in the hub's cache, downloaded if need be."""
    from workbench.errors import ModelError
    from workbench.models.embedder import Embedder

    try:
        return Embedder.from_hub()[1].parent
    except ModelError as error:
        pytest.skip(str(error))


@pytest.fixture
def server():
    scripted = ScriptedServer()
    yield scripted
    scripted.stop()


@pytest.fixture
def empty(tmp_path):
    return Project(tmp_path / "review.db")


@pytest.fixture
def project(empty):
    empty.import_records(studies(6), keep_duplicates=True)
    return empty
