"""The public model that the judge is tuned from, and where its files come from."""

import hashlib
from pathlib import Path
from typing import Any

from audit.judge import ModelUnavailable
from audit.progress import Progress

NAME = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
REVISION = "e8f8c211226b894fcb81acc59f3b34ba3efd5f42"
TENSORS = "model.safetensors"
VOCABULARY = "sentencepiece.bpe.model"
LAYERS, WIDTH, HEADS, PIECES = 12, 384, 12, 250_037
NORM_EPSILON = 1e-12

# The parts of a layer: our name for each, and the base model's.
LINEARS = {
    "attend": ("attention.self.query", "attention.self.key", "attention.self.value"),
    "mix": ("attention.output.dense",),
    "widen": ("intermediate.dense",),
    "narrow": ("output.dense",),
}
NORMS = {"mix_norm": "attention.output", "narrow_norm": "output"}

_SHA256 = {
    TENSORS: "eaa086f0ffee582aeb45b36e34cdd1fe2d6de2bef61f8a559a1bbc9bd955917b",
    VOCABULARY: "cfc8146abe2a0488e9e2a0c56de7952f7c11ab059eca145a0a727afce0db2865",
}
_PATIENCE_SECONDS = 5


def how_to_get(name: str, revision: str, tensors: str, vocabulary: str) -> str:
    return (
        f"Download {tensors} and {vocabulary} from https://huggingface.co/{name}/tree/{revision} into one folder, "
        "and name that folder as model_dir in audit.toml or in FORUM_AUDIT_MODEL_DIR."
    )


_HOW_TO_GET_IT = how_to_get(NAME, REVISION, TENSORS, VOCABULARY)


def fetch(name: str, model_dir: Path | None, progress: Progress) -> Path:
    """One file of the base model: from the owner's folder if there is one, else from the hub or its cache."""
    if not model_dir and (cached := _cached(name)) and _genuine(cached, name):
        return cached
    path = model_dir.expanduser() / name if model_dir else _download(name, progress)
    if not path.is_file():
        raise ModelUnavailable(f"The judge's model folder {path.parent} has no {name}. {_HOW_TO_GET_IT}")
    if not _genuine(path, name):
        raise ModelUnavailable(f"{path} is incomplete or belongs to another model. {_HOW_TO_GET_IT}")
    return path


def _genuine(path: Path, name: str) -> bool:
    """Our weights are differences from these exact tensors. On any others they would grade nonsense, silently."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest() == _SHA256[name]


def _cached(name: str) -> Path | None:
    import huggingface_hub as hub

    found = hub.try_to_load_from_cache(NAME, name, revision=REVISION)
    return Path(found) if isinstance(found, str) else None


def _download(name: str, progress: Progress) -> Path:
    import huggingface_hub as hub

    damaged = _cached(name) is not None
    try:
        # The download retries for a long time. One quick request first tells an offline owner at once.
        hub.get_hf_file_metadata(hub.hf_hub_url(NAME, name, revision=REVISION), timeout=_PATIENCE_SECONDS)
        bar = _bar(progress)
        return Path(hub.hf_hub_download(NAME, name, revision=REVISION, force_download=damaged, tqdm_class=bar))
    # The hub's errors share no base class: each major version raises those of a different HTTP library.
    except Exception as error:
        cause = hub_failure(error)
        raise ModelUnavailable(
            f"The judge's base model (476 MB, needed once) could not be downloaded: {cause}. "
            f"Try again with a network, or fetch it on another machine. {_HOW_TO_GET_IT}"
        ) from error


def hub_failure(error: Exception) -> str:
    """The hub's errors run to many lines, or have no words at all."""
    return str(error).strip().partition("\n")[0].rstrip(".") or type(error).__name__


def _bar(progress: Progress) -> Any:
    """A progress bar class for the hub that draws nothing and tells `progress` instead."""
    from huggingface_hub.utils.tqdm import tqdm

    class Bar(tqdm):
        def __init__(self, **options: Any) -> None:
            super().__init__(**options | {"disable": True})  # type: ignore[no-untyped-call]

        def update(self, n: float | None = 1) -> None:
            self.n += n or 0
            progress.step("Downloading the judge's model (MB)", int(self.n / 1e6), int((self.total or 0) / 1e6) or None)

    return Bar
