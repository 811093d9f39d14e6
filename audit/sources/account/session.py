"""The login file. It is copied into memory to connect, so only `login` and `logout` ever change it."""

import sqlite3
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

from telethon.crypto import AuthKey
from telethon.sessions import MemorySession, SQLiteSession
from telethon.sessions.sqlite import CURRENT_VERSION

from audit.errors import AuditError
from audit.text.files import private_folder


def load(path: Path) -> MemorySession:
    """The address and key that the file holds. With no file, a session that has neither."""
    session = MemorySession()
    if path.is_symlink() or (path.is_file() and path.stat().st_nlink > 1):
        raise _not_ours(path, "is a link to another program's login")
    if path.exists() and path.stat().st_size and (row := _read(path)):
        path.chmod(0o600)
        dc_id, address, port, key = row
        session.set_dc(dc_id, address, port)
        session.auth_key = AuthKey(key) if key else None
    return session


def save(session: MemorySession, path: Path) -> None:
    """Write an ordinary Telethon file that holds the address and key, and no contacts."""
    with TemporaryDirectory(dir=private_folder(path.parent)) as folder:
        draft = Path(folder) / path.name
        draft.touch(mode=0o600)
        with closing(SQLiteSession(str(draft))) as stored:
            stored.set_dc(session.dc_id, session.server_address, session.port)
            stored.auth_key = session.auth_key
        draft.replace(path)


def _read(path: Path) -> tuple[int, str, int, bytes] | None:
    """Not through Telethon, which would upgrade an older file and so break the program that it belongs to."""
    try:
        with closing(sqlite3.connect(f"{path.absolute().as_uri()}?mode=ro", uri=True)) as db:
            (version,) = db.execute("SELECT max(version) FROM version").fetchone()
            if version != CURRENT_VERSION:
                raise _not_ours(path, f"was written by another program (format {version}, not {CURRENT_VERSION})")
            row: tuple[int, str, int, bytes] | None = db.execute(
                "SELECT dc_id, server_address, port, auth_key FROM sessions"
            ).fetchone()
            return row
    except sqlite3.DatabaseError as error:
        raise AuditError(
            f"{path} cannot be read as a login ({error}). Close any program that has it open, "
            "or move it aside and run `forum-audit login`."
        ) from None


def _not_ours(path: Path, why: str) -> AuditError:
    return AuditError(
        f"{path} {why}. It was left untouched, since sharing a login can destroy it. "
        "Move it aside and run `forum-audit login` to make one for this program."
    )
