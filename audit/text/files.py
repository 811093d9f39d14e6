"""Reading the files that an owner writes, and writing the ones that only the owner may read."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import IO

from audit.errors import AuditError

LARGEST_INPUT_MB = 200


def decode(data: bytes, name: str) -> str:
    try:
        # UTF-16 with no byte order mark passes for UTF-8, but for its zero bytes. A judge would see no word in it.
        text = data.replace(b"\0", b"\xff").decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise AuditError(
            f"{name} is not UTF-8 text (line {line}). Save it as UTF-8, unzipped, and try again."
        ) from None
    return text.replace("\r\n", "\n").replace("\r", "\n")


def standard_input() -> bytes:
    """Empty if it is closed, as some schedulers leave it."""
    return sys.stdin.buffer.read() if sys.stdin else b""


def read_text(path: Path) -> str:
    if path.stat().st_size > LARGEST_INPUT_MB * 2**20:
        raise AuditError(f"{path} is larger than {LARGEST_INPUT_MB} MB. Split it into smaller files.")
    return decode(path.read_bytes(), str(path))


def private_folder(path: Path) -> Path:
    path.mkdir(parents=True, exist_ok=True)
    path.chmod(0o700)
    return path


@contextmanager
def replacing(path: Path) -> Iterator[IO[str]]:
    """A file of mode 0600 that takes the place of `path` once it is whole, so that no reader sees half of it."""
    path = path.resolve()  # a link stays one
    with NamedTemporaryFile("w", encoding="utf-8", newline="", dir=path.parent, prefix=".", delete=False) as draft:
        try:
            yield draft
            draft.flush()
            os.fsync(draft.fileno())
            draft.close()
            Path(draft.name).replace(path)
        finally:
            Path(draft.name).unlink(missing_ok=True)


def write_text(path: Path, text: str) -> Path:
    with replacing(path) as file:
        file.write(text)
    return path
