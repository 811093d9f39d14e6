"""Opening the SQLite file: its format version, its migrations, and what to say when it fails."""

import shlex
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from importlib.resources import files
from pathlib import Path
from traceback import walk_tb

from audit.errors import AuditError
from audit.text.secrets import mask_secrets

FORMAT = 2
"""Version N is reached by running every script in `migrations/N/`. A released folder is never edited."""
GATE_SUFFIX = ".gate"


@contextmanager
def connect(path: Path, busy_seconds: float = 5) -> Iterator[sqlite3.Connection]:
    """The archive at the current format. What the block wrote is committed, or rolled back if it raises."""
    path.touch(mode=0o600)
    try:
        with closing(sqlite3.connect(path, busy_seconds)) as db:
            _migrate(db, path)
            db.execute("PRAGMA secure_delete = ON")
            db.execute("PRAGMA cache_size = -65536")
            with db:
                yield db
    except (sqlite3.DatabaseError, ValueError) as error:
        if explanation := _explain(error, path):
            raise AuditError(explanation) from error
        raise


def _migrate(db: sqlite3.Connection, path: Path) -> None:
    (found,) = db.execute("PRAGMA user_version").fetchone()
    if found > FORMAT:
        raise AuditError(
            f"{path} has format {found}, and this forum-audit reads up to {FORMAT}. "
            "It was left untouched: upgrade forum-audit to open it."
        )
    db.create_function("mask_secrets", 1, lambda text: text and mask_secrets(text))
    for version in range(found + 1, FORMAT + 1):
        folder = files("audit.archive") / "migrations" / str(version)
        scripts = [script.read_text("utf-8") for script in sorted(folder.iterdir(), key=lambda script: script.name)]
        db.executescript(f"BEGIN;\n{''.join(scripts)}\nPRAGMA user_version = {version};\nCOMMIT;")


def _explain(error: Exception, path: Path) -> str | None:
    if _is_bad_value(error):
        return _damaged(path, "a stored value cannot be read")  # the error itself may quote a message, unmasked
    match getattr(error, "sqlite_errorcode", 0) & 0xFF:
        case sqlite3.SQLITE_FULL | sqlite3.SQLITE_IOERR:
            return (
                f"Could not write {path} ({error}). The disk is probably full: free some space and run the command "
                "again. What was stored before is intact."
            )
        case sqlite3.SQLITE_CORRUPT | sqlite3.SQLITE_NOTADB:
            return _damaged(path, str(error))
        case sqlite3.SQLITE_BUSY:
            return f"Another program has {path} open for writing. Close it and run the command again."
        case sqlite3.SQLITE_READONLY | sqlite3.SQLITE_CANTOPEN:
            return f"Could not open {path} for writing ({error}). Check who owns it and its folder."
    return None


def _is_bad_value(error: Exception) -> bool:
    """SQLite keeps no checksums, so damage inside a value shows only when a store decodes it."""
    if isinstance(error, sqlite3.DatabaseError):
        return str(error).startswith(("Could not decode", "malformed JSON"))
    modules = (frame.f_globals.get("__name__", "") for frame, _ in walk_tb(error.__traceback__))
    in_a_store = any(name.startswith("audit.archive.") and name != __name__ for name in modules)
    # In a damaged schema, SQLite's own complaint is what cannot be decoded.
    opening = isinstance(error, UnicodeDecodeError) and error.object.startswith(b"malformed database schema")
    return opening or (in_a_store and not isinstance(error, UnicodeEncodeError))


def _damaged(path: Path, how: str) -> str:
    """It names the account, since a run on one also opens the archives of others, and the gate's."""
    refill = ", and the gate starts afresh" if path.stem.endswith(GATE_SUFFIX) else " and pull or import again"
    advice = f"{path} is damaged ({how}). Restore it from a backup, or move it aside{refill}."
    if not rulings_copy(path).exists():
        return advice
    restore = shlex.join(("--account", path.stem, "rule", "--from", str(rulings_copy(path))))
    return f"{advice} Your rulings are safe: `forum-audit {restore}` brings them back."


def rulings_copy(path: Path) -> Path:
    """Rulings cannot be pulled again, so a copy of them is kept beside the archive."""
    return path.with_suffix(".rulings.jsonl")
