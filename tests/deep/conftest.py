import threading
from functools import partial
from http.server import BaseHTTPRequestHandler, HTTPServer

import huggingface_hub
import numpy as np
import pytest

from audit.judge.calibration import Doubt
from audit.judge.deep import DeepCache
from audit.judge.deep.head import Head, Trust
from audit.progress import Progress
from tests.deep.tiny import WIDTH, Tiny


@pytest.fixture(scope="session")
def tiny():
    return Tiny()


@pytest.fixture
def cache_of(tiny, tmp_path, monkeypatch):
    """Makes the tiny model's cache, which starts empty."""
    monkeypatch.setattr("audit.judge.deep.cache.user_cache_path", lambda name: tmp_path / "cache")
    return partial(DeepCache, checkpoint=tiny.checkpoint)


@pytest.fixture
def model_dir(tiny, tmp_path):
    (folder := tmp_path / "model").mkdir()
    for name, content in tiny.files.items():
        (folder / name).write_bytes(content)
    return folder


@pytest.fixture
def installed(cache_of, model_dir):
    (cache := cache_of(model_dir)).install(Progress())
    return cache


@pytest.fixture
def write_head(tmp_path):
    """Weights that are not given are zero."""

    def write(bias, grades=((0,) * 4 * WIDTH,) * 4, line=(0,) * WIDTH):
        tensors = (np.array(it, np.float32) for it in (grades, bias, line))
        path = tmp_path / "head.safetensors"
        Head(*tensors, Doubt(0.4, 0.1, 0.7, 0.3), Trust(deep=2, small=1)).save(path)
        return path

    return write


class Hub(BaseHTTPRequestHandler):
    """Serves byte ranges. It hangs up once its server has sent `allowance` bytes in all."""

    def do_GET(self):
        hub = self.server
        hub.paths.add(self.path)
        content = hub.files[self.path.rpartition("/")[2]]
        if hub.ranges:
            first, last = map(int, self.headers["Range"].removeprefix("bytes=").split("-"))
            content = content[first : last + 1]
        self.send_response(206 if hub.ranges else 200)
        self.send_header("Content-Length", len(content))
        self.end_headers()
        content = content[: hub.allowance - hub.sent]
        hub.sent += len(content)
        self.wfile.write(content)

    def log_message(self, *_):
        pass


@pytest.fixture
def hub(tiny, monkeypatch):
    with HTTPServer(("127.0.0.1", 0), Hub) as server:
        server.files, server.paths = dict(tiny.files), set()
        server.sent, server.allowance, server.ranges = 0, 10**9, True
        endpoint = f"http://127.0.0.1:{server.server_port}"
        monkeypatch.setattr("huggingface_hub.hf_hub_url", partial(huggingface_hub.hf_hub_url, endpoint=endpoint))
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()
