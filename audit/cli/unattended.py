"""For the commands that a scheduler runs, some of which deliver whatever reaches standard error."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr
from pathlib import Path

_STDERR = 2


@contextmanager
def stderr_closed() -> Iterator[None]:
    """Keep libraries' log lines and warnings off standard error, those of C code too. A terminal still gets them."""
    if sys.stderr.isatty():
        yield
        return
    real = os.dup(_STDERR)
    with Path(os.devnull).open("w", encoding="utf-8") as nowhere, redirect_stderr(nowhere):
        os.dup2(nowhere.fileno(), _STDERR)
        try:
            yield
        finally:
            os.dup2(real, _STDERR)
            os.close(real)
