"""The built model in the user's cache folder. Each file is made on first use, and made again if it is damaged."""

import os
import shutil
import zlib
from collections.abc import Callable
from functools import cached_property
from pathlib import Path

import numpy as np
from filelock import FileLock
from platformdirs import user_cache_path
from safetensors import safe_open

from audit.judge import ModelUnavailable, base, version
from audit.progress import Progress

_GRAPH = 3
"""Raise it when the built graphs change in any way but through the weights."""
_ALWAYS_CHECKED_UP_TO = 64_000_000
"""Reading a larger file whole would slow every start, so it is checked only once its size or time has changed."""
_ROWS_AT_ONCE = 8192


class ModelCache:
    def __init__(self, model_dir: Path | None, progress: Progress) -> None:
        self._model_dir, self._progress = model_dir, progress
        self._folder = user_cache_path("forum-audit") / f"judge-{base.REVISION[:8]}-1"

    def vocabulary(self) -> Path:
        return self._built("vocabulary.model", lambda target: shutil.copyfile(self._fetch(base.VOCABULARY), target))

    def words(self) -> Path:
        """The word vectors. They are four fifths of the model and mostly unused, so they are mapped, not loaded."""
        return self._built("words.float16", self._write_words)

    def encoder(self, weights: Path) -> Path:
        """The encoder's graph, tuned by `weights`."""

        def write(target: Path) -> None:
            from audit.judge import graph

            graph.write(target, self._tensors, weights)

        return self._built(f"tuned-{version(weights)}-{_GRAPH}.onnx", write)

    def probe(self) -> Path:
        """A tiny graph that shows whether this processor's 8-bit products overflow."""

        def write(target: Path) -> None:
            from audit.judge import graph

            graph.write_probe(target)

        return self._built(f"probe-{_GRAPH}.onnx", write)

    @cached_property
    def _tensors(self) -> Path:
        tensors = self._fetch(base.TENSORS)
        self._progress.note("Setting up the judge's model. This happens once.")
        return tensors

    def _fetch(self, name: str) -> Path:
        return base.fetch(name, self._model_dir, self._progress)

    def _write_words(self, target: Path) -> None:
        with target.open("wb") as out:
            for start in range(0, base.PIECES, _ROWS_AT_ONCE):
                # Opened anew each time, so that the pages already read are given back.
                with safe_open(self._tensors, "numpy") as file:
                    table = file.get_slice("embeddings.word_embeddings.weight")
                    out.write(table[start : min(start + _ROWS_AT_ONCE, base.PIECES)].astype(np.float16).tobytes())

    def _built(self, name: str, write: Callable[[Path], object]) -> Path:
        path = self._folder / name
        if not _whole(path):
            try:
                self._build(path, write)
            except OSError as error:
                raise ModelUnavailable(
                    f"The judge's model could not be set up in {self._folder}: {error}. "
                    "It needs 250 MB there; free some space, or set XDG_CACHE_HOME to a folder that you can write to."
                ) from error
        return path

    def _build(self, path: Path, write: Callable[[Path], object]) -> None:
        self._folder.mkdir(parents=True, exist_ok=True)
        with FileLock(self._folder / "lock"):
            if _whole(path):
                return
            if _seal(path).exists():
                self._progress.note(f"The judge's file {path} is damaged or missing, and is being built again.")
            draft = path.with_suffix(".part")
            try:
                write(draft)
                with draft.open("ab") as file:
                    os.fsync(file)
                draft.replace(path)
                _seal(path).write_bytes(b"%s %s" % (_checksum(path), _stamp(path)))
            finally:
                draft.unlink(missing_ok=True)


def _seal(path: Path) -> Path:
    """Holds the checksum and the stamp that a file had when it was built."""
    return path.with_suffix(".seal")


def _whole(path: Path) -> bool:
    try:
        checksum, _, stamp = _seal(path).read_bytes().partition(b" ")
        return (path.stat().st_size > _ALWAYS_CHECKED_UP_TO and stamp == _stamp(path)) or checksum == _checksum(path)
    except OSError:
        return False


def _stamp(path: Path) -> bytes:
    status = path.stat()
    return b"%d %d" % (status.st_size, status.st_mtime_ns)


def _checksum(path: Path) -> bytes:
    value = 0
    with path.open("rb") as file:
        while block := file.read(2**20):
            value = zlib.crc32(block, value)
    return b"%08x" % value
