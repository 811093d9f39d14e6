"""The API id and hash that Telegram gives to whoever registers an application."""

import re
from dataclasses import dataclass, field
from io import StringIO

from dotenv import dotenv_values

from audit.errors import AuditError, nearest
from audit.home.workspace import Workspace
from audit.text.files import read_text, write_text

API_ID, API_HASH = "TELEGRAM_API_ID", "TELEGRAM_API_HASH"
WHERE_TO_GET = "https://my.telegram.org, under API development tools"
_SHAPES = {API_ID: (r"[1-9][0-9]{0,9}", "a number"), API_HASH: (r"[0-9A-Za-z_-]+", "letters and digits")}


@dataclass(frozen=True, slots=True)
class Credentials:
    api_id: int
    api_hash: str = field(repr=False)


class MissingCredentials(AuditError):
    """Not set at all, as opposed to set wrongly."""


def load(workspace: Workspace) -> Credentials:
    return Credentials(int(_setting(workspace, API_ID)), _setting(workspace, API_HASH))


def checked(name: str, value: str) -> str:
    """The value is never quoted back: it may be the secret, in the wrong place."""
    shape, wanted = _SHAPES[name]
    if not re.fullmatch(shape, value) or (name == API_ID and int(value) >= 2**31):
        raise AuditError(f"{name} must be {wanted}, as shown at {WHERE_TO_GET}.")
    return value


def save(workspace: Workspace, credentials: Credentials) -> None:
    """Add them to `.env`, and keep its other lines."""
    lines = [line for line in _env_text(workspace).splitlines() if line.partition("=")[0].strip() not in _SHAPES]
    lines += [f"{API_ID}={credentials.api_id}", f"{API_HASH}={credentials.api_hash}"]
    write_text(workspace.env_path, "\n".join(lines) + "\n")


def mistyped(workspace: Workspace) -> str:
    """A sentence about a key in `.env` that looks meant for the id or the hash, or nothing."""
    for key in dotenv_values(stream=StringIO(_env_text(workspace))):
        # Only what has the shape of a name is quoted, so that a secret on a broken line is not.
        named = re.fullmatch(r"(?i)(?=.*(telegr|hash|api_?id))[a-z_-]+", key)
        if named and key not in _SHAPES and "TOKEN" not in key.upper() and (hint := nearest(key, _SHAPES)):
            return f"{workspace.env_path} has {key!r}.{hint}"
    return ""


def _setting(workspace: Workspace, name: str) -> str:
    if value := workspace.setting(name):
        return checked(name, value)
    fix = mistyped(workspace) or f"Put a line `{name}=...` in {workspace.env_path}, or run `forum-audit login`."
    raise MissingCredentials(f"{name} is not set. {fix} Telegram shows the value at {WHERE_TO_GET}.")


def _env_text(workspace: Workspace) -> str:
    return read_text(workspace.env_path) if workspace.env_path.is_file() else ""
