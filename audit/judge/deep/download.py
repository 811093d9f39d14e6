"""Gets one span of the model's files: from the owner's folder, from the hub's cache, or from the hub itself."""

import hashlib
from collections.abc import Callable, Iterator
from http import HTTPStatus
from pathlib import Path

from audit.judge import ModelUnavailable
from audit.judge.base import how_to_get, hub_failure
from audit.judge.deep.checkpoint import ByteRange, Checkpoint

_CHUNK = 1 << 20
_PATIENCE_SECONDS = 30


def local_file(checkpoint: Checkpoint, span: ByteRange, model_dir: Path | None) -> Path | None:
    import huggingface_hub as hub

    # The folder may be the small model's alone, which has a tokenizer.json of its own.
    if model_dir and all((model_dir / name).is_file() for name in (checkpoint.words.file, span.file)):
        return model_dir / span.file
    cached = hub.try_to_load_from_cache(checkpoint.name, span.file, revision=checkpoint.revision)
    return Path(cached) if isinstance(cached, str) else None


def fetch(
    checkpoint: Checkpoint, span: ByteRange, model_dir: Path | None, target: Path, tell: Callable[[int], None]
) -> None:
    """Completes `target`, which may hold the span's start already, and checks it. `tell` hears how long it is."""
    local = local_file(checkpoint, span, model_dir)
    with target.open("a+b") as file:
        start, end = span.start + file.tell(), span.start + span.size
        if start < end:
            for chunk in _copy(local, start, end) if local else _download(checkpoint, span.file, start, end):
                file.write(chunk)
                tell(file.tell())
        file.seek(0)
        digest = hashlib.file_digest(file, "sha256").hexdigest()
    # The head is fitted to these exact tensors. On any others it would grade nonsense, silently.
    if digest != span.sha256:
        target.unlink()
        origin = local or f"The download of {span.file}"
        raise ModelUnavailable(f"{origin} is incomplete or belongs to another model. {_how_to_get_it(checkpoint)}")


def _copy(path: Path, start: int, end: int) -> Iterator[bytes]:
    with path.open("rb") as file:
        file.seek(start)
        while chunk := file.read(min(_CHUNK, end - file.tell())):
            yield chunk


def _download(checkpoint: Checkpoint, name: str, start: int, end: int) -> Iterator[bytes]:
    import huggingface_hub as hub

    url = hub.hf_hub_url(checkpoint.name, name, revision=checkpoint.revision)
    headers = {"Range": f"bytes={start}-{end - 1}", "Accept-Encoding": "identity"}
    try:
        with hub.get_session().stream("GET", url, headers=headers, timeout=_PATIENCE_SECONDS) as response:
            response.raise_for_status()
            if response.status_code != HTTPStatus.PARTIAL_CONTENT and start:
                raise ValueError("the hub does not serve parts of files")
            yield from response.iter_bytes()
    # The hub's errors share no base class: each major version raises those of a different HTTP library.
    except Exception as error:
        cause = hub_failure(error)
        raise ModelUnavailable(
            f"The deep reader's model could not be downloaded: {cause}. Try again, and it goes on where it stopped. "
            f"Or fetch it on another machine. {_how_to_get_it(checkpoint)}"
        ) from error


def _how_to_get_it(checkpoint: Checkpoint) -> str:
    return how_to_get(checkpoint.name, checkpoint.revision, checkpoint.words.file, checkpoint.vocabulary.file)
