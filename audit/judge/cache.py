"""The built model in the user's cache folder. Each file is made on first use, and appears whole or not at all."""

import shutil
from collections.abc import Callable
from functools import cached_property
from pathlib import Path

import numpy as np
from filelock import FileLock
from platformdirs import user_cache_path
from safetensors import safe_open

from audit.judge import ModelUnavailable, base, version
from audit.progress import Progress

_LAYOUT = 1
"""Raise it when the built files change in any way but through the weights."""
_ROWS_AT_ONCE = 8192


class ModelCache:
    def __init__(self, model_dir: Path | None, progress: Progress) -> None:
        self._model_dir, self._progress = model_dir, progress
        self._folder = user_cache_path("forum-audit") / f"judge-{base.REVISION[:8]}-{_LAYOUT}"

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

        return self._built(f"tuned-{version(weights)}.onnx", write)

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
        if not path.exists():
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
            if path.exists():
                return
            draft = path.with_suffix(".part")
            try:
                write(draft)
                draft.replace(path)
            finally:
                draft.unlink(missing_ok=True)
