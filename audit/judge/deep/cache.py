"""The deep reader's model in the user's cache folder. It is built piece by piece, so that set-up resumes anywhere."""

from pathlib import Path

from filelock import FileLock
from platformdirs import user_cache_path

from audit.judge import ModelUnavailable
from audit.judge.deep import download
from audit.judge.deep.checkpoint import SMOLLM3, ByteRange, Checkpoint
from audit.progress import Progress

_LAYOUT = 2
"""Raise it when the built files change."""


class DeepCache:
    """`model_dir` is a folder of the owner's that may hold the model's files, in place of the hub."""

    def __init__(self, model_dir: Path | None = None, checkpoint: Checkpoint = SMOLLM3) -> None:
        self.checkpoint, self._model_dir = checkpoint, model_dir
        self.folder = user_cache_path("forum-audit") / f"deep-{checkpoint.revision[:8]}-{_LAYOUT}"
        self.vocabulary, self.words = self.folder / "vocabulary.json", self.folder / "words.bfloat16"
        self.layers = [self.folder / f"layer-{index}.onnx" for index in range(len(checkpoint.layers))]

    @property
    def installed(self) -> bool:
        return not self._missing()

    @property
    def download_bytes(self) -> int:
        """What `install` would still take from the network."""
        return sum(
            span.size - _size(_fetched(path))
            for path, span in self._missing().items()
            if not download.local_file(self.checkpoint, span, self._model_dir)
        )

    @property
    def disk_bytes(self) -> int:
        """The size of the built model. A layer's weights shrink from two bytes to one."""
        model = self.checkpoint
        return model.vocabulary.size + model.words.size + sum(span.size for span in model.layers) // 2

    def install(self, progress: Progress) -> None:
        """Says how much it will download, then fetches and builds what is missing. Raises ModelUnavailable."""
        if self.installed:
            return
        fetching = f"downloads {size / 1e9:.1f} GB and " if (size := self.download_bytes) else ""
        needs = f"{self.disk_bytes / 1e9:.1f} GB in {self.folder}"
        progress.note(f"Setting up the deep reader {fetching}takes {needs}. This happens once, and can be resumed.")
        try:
            self.folder.mkdir(parents=True, exist_ok=True)
            with FileLock(self.folder / "lock"):
                self._build_missing(progress)
        except OSError as error:
            raise ModelUnavailable(
                f"The deep reader could not be set up: {error}. It needs {needs}; "
                "free some space, or set XDG_CACHE_HOME to a folder that you can write to."
            ) from error

    def _missing(self) -> dict[Path, ByteRange]:
        model = self.checkpoint
        paths, spans = [self.vocabulary, self.words, *self.layers], [model.vocabulary, model.words, *model.layers]
        return {path: span for path, span in zip(paths, spans, strict=True) if not path.exists()}

    def _build_missing(self, progress: Progress) -> None:
        from audit.judge.deep import graph

        missing = self._missing()
        done, total = 0, sum(span.size for span in missing.values())

        def tell(size: int) -> None:
            progress.step("Setting up the deep reader (MB)", (done + size) // 10**6, total // 10**6)

        for path, span in missing.items():
            download.fetch(self.checkpoint, span, self._model_dir, fetched := _fetched(path), tell)
            if path in self.layers:
                graph.write(draft := path.with_suffix(".draft"), fetched, self.checkpoint, self.layers.index(path))
                draft.replace(path)
                fetched.unlink()
            else:
                fetched.replace(path)
            done += span.size


def _fetched(path: Path) -> Path:
    return path.with_suffix(".part")


def _size(path: Path) -> int:
    return path.stat().st_size if path.exists() else 0
