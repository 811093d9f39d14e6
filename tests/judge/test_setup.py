"""First use, in an empty cache: from a folder, from a hub on loopback, and with neither."""

import os
import shutil
import socket
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from unittest.mock import Mock

import pytest

from audit.judge import ModelUnavailable, base
from audit.judge.cache import ModelCache
from audit.judge.embedded import EmbeddedJudge
from audit.progress import Progress

CARD = "The checkout service is down."


@pytest.fixture
def empty_cache(tmp_path, monkeypatch):
    monkeypatch.setattr("audit.judge.cache.user_cache_path", lambda name: tmp_path / "cache")
    return tmp_path / "cache"


@pytest.fixture(scope="module")
def vocabulary():
    return ModelCache(None, Progress()).vocabulary()


def python(tmp_path, port, *arguments):
    """Runs Python as a new user whose hub is on loopback."""
    env = {name: value for name, value in os.environ.items() if not name.startswith(("HF_", "ORT_", "FORUM_AUDIT_"))}
    env |= {"HOME": str(tmp_path), "XDG_CACHE_HOME": str(tmp_path), "HF_ENDPOINT": f"http://127.0.0.1:{port}"}
    return subprocess.run([sys.executable, *arguments], env=env, capture_output=True, text=True)


@pytest.fixture(scope="module")
def download():
    named = os.environ.get("FORUM_AUDIT_MODEL_DIR")
    return [base.fetch(name, Path(named) if named else None, Progress()) for name in (base.TENSORS, base.VOCABULARY)]


@pytest.fixture(scope="module")
def expected():
    return EmbeddedJudge().read([CARD])


@pytest.fixture
def folder(tmp_path, download):
    (tmp_path / "model").mkdir()
    for path in download:
        (tmp_path / "model" / path.name).symlink_to(path)
    return tmp_path / "model"


def test_a_model_built_from_a_folder_reads_the_same_and_then_needs_no_folder(expected, folder, empty_cache):
    assert EmbeddedJudge(folder).read([CARD]) == expected
    shutil.rmtree(folder)
    assert EmbeddedJudge(folder).embed([CARD]).shape == (1, 384)
    shutil.rmtree(empty_cache)


def test_a_model_built_on_one_thread_reads_the_same(expected, folder, tmp_path, monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "1")
    judge = f"audit.judge.embedded.EmbeddedJudge(pathlib.Path({str(folder)!r}))"
    done = python(tmp_path, 0, "-c", f"import pathlib, audit.judge.embedded; print({judge}.read([{CARD!r}])[0].danger)")

    assert done.stdout == f"{expected[0].danger}\n"


def test_a_damaged_cache_is_built_again(expected, folder, empty_cache):
    EmbeddedJudge(folder).prepare()
    built = [path for path in empty_cache.glob("*/*") if path.suffix in (".model", ".float16", ".onnx")]
    for path in built:
        with path.open("r+b") as file:
            file.truncate(1000) if path.suffix == ".onnx" else file.write(bytes(100_000))
    progress = Mock(Progress)

    assert EmbeddedJudge(folder, progress).read([CARD]) == expected
    assert sum("is damaged" in call.args[0] for call in progress.note.call_args_list) == len(built) == 5
    shutil.rmtree(empty_cache)


def test_a_cache_that_was_only_copied_needs_no_download(folder, empty_cache):
    words = ModelCache(folder, Progress()).words()
    os.utime(words, (0, 0))
    shutil.rmtree(folder)
    assert ModelCache(folder, Progress()).words() == words
    shutil.rmtree(empty_cache)


def test_no_cards_need_no_model(tmp_path, empty_cache):
    judge = EmbeddedJudge(tmp_path / "missing")
    assert judge.read([]) == []
    assert judge.embed([]).shape == (0, 384)


def test_a_folder_without_the_model_is_named(tmp_path, empty_cache):
    with pytest.raises(ModelUnavailable, match=r"missing has no sentencepiece\.bpe\.model\. Download"):
        EmbeddedJudge(tmp_path / "missing").read([CARD])


def test_another_models_tensors_are_refused_and_leave_nothing_behind(tmp_path, vocabulary, empty_cache):
    shutil.copy(vocabulary, tmp_path / base.VOCABULARY)
    (tmp_path / base.TENSORS).write_bytes(b"half a download")
    with pytest.raises(ModelUnavailable, match="incomplete or belongs to another model"):
        EmbeddedJudge(tmp_path).read([CARD])
    assert {path.name for path in empty_cache.glob("*/*")} <= {"lock", "vocabulary.model", "vocabulary.seal"}


def test_a_cache_that_cannot_be_written_is_named(tmp_path, empty_cache):
    empty_cache.write_text("a file where the folder should be")
    with pytest.raises(ModelUnavailable, match="could not be set up in"):
        EmbeddedJudge(tmp_path).read([CARD])


def test_onnxruntime_keeps_no_device_id_and_queues_no_telemetry(tmp_path):
    assert python(tmp_path, 0, "-c", "import audit.judge.embedded").returncode == 0
    assert list(tmp_path.iterdir()) == []


def test_with_no_network_it_says_how_to_get_the_model(tmp_path):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        run = python(tmp_path, deaf.getsockname()[1], "-m", "audit.judge")
    assert run.returncode == 1
    assert run.stderr.startswith("The judge's base model")
    assert base.NAME in run.stderr
    assert "FORUM_AUDIT_MODEL_DIR" in run.stderr


def test_setting_up_ahead_looks_in_the_folder_that_the_settings_name(tmp_path, monkeypatch):
    (tmp_path / "sessions").mkdir()
    (tmp_path / "audit.toml").write_text('model_dir = "copied"')
    monkeypatch.chdir(tmp_path)
    assert f"{tmp_path / 'copied'} has no" in python(tmp_path, 0, "-m", "audit.judge").stderr


def test_a_download_asks_for_the_pinned_revision_reports_progress_and_is_repeated_if_damaged(tmp_path, vocabulary):
    content, asked = vocabulary.read_bytes(), set()

    class Hub(BaseHTTPRequestHandler):
        def do_HEAD(self):
            asked.add(self.path)
            self.send_response(200)
            for header in {"X-Repo-Commit": base.REVISION, "ETag": '"1"', "Content-Length": len(content)}.items():
                self.send_header(*header)
            self.end_headers()

        def do_GET(self):
            self.do_HEAD()
            self.wfile.write(content)

    code = (
        "from audit.judge import base; from types import SimpleNamespace;"
        "base.fetch(base.VOCABULARY, None, SimpleNamespace(step=print))"
    )
    with HTTPServer(("127.0.0.1", 0), Hub) as hub:
        threading.Thread(target=hub.serve_forever, daemon=True).start()
        run = python(tmp_path, hub.server_port, "-c", code)
        (downloaded,) = tmp_path.rglob(base.VOCABULARY)
        downloaded.write_bytes(b"damaged")
        python(tmp_path, hub.server_port, "-c", code)
        hub.shutdown()
    assert downloaded.read_bytes() == content
    assert run.stdout.endswith("(MB) 5 5\n"), run.stderr
    assert f"/{base.NAME}/resolve/{base.REVISION}/{base.VOCABULARY}" in asked
