import threading

import pytest

from audit.judge.llm import caller
from audit.judge.llm.endpoint import PROVIDERS
from tests.llm.server import LlmServer


@pytest.fixture(autouse=True)
def llm(monkeypatch):
    """A loopback LLM, at which every provider points, its default address included."""
    monkeypatch.setattr(caller, "FIRST_PAUSE_SECONDS", 0)
    with LlmServer() as server:
        for provider in PROVIDERS:
            monkeypatch.setitem(PROVIDERS, provider, server.url)
            monkeypatch.setenv(f"{provider.upper()}_BASE_URL", server.url)
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.closing.set()
        server.shutdown()


@pytest.fixture
def configure(home):
    def write(text):
        home.mkdir(exist_ok=True)
        (home / "audit.toml").write_text(text)

    return write
