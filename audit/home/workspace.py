"""Where one account's files are, and the settings, clock and lock that go with them."""

import os
import re
import shlex
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property
from io import StringIO
from pathlib import Path
from zoneinfo import ZoneInfo

import platformdirs

from audit.archive import Archive, open_archive
from audit.errors import AuditError, UsageError
from audit.home.config import Config, load_config, misplaced, zone_named
from audit.model.thresholds import Thresholds
from audit.progress import Progress
from audit.text.files import private_folder, read_text, write_text

APP = "forum-audit"
LOCK_WAIT_SECONDS = 600
_ACCOUNT = r"\w[\w.-]{0,63}"
QUOTE = r"“(?:[^“”]|“[^“”]*”)*+”|(?ms:^```data$.*?^```)"
"""How a chat's words stand in ours: in curly quotes, or in a fix brief's data block."""
_QUOTE_OR_COMMAND = re.compile(rf"(?P<quote>{QUOTE})|`{APP} (?:--account (?P<account>{_ACCOUNT}) )?(?=[a-z])")


def find_home(given: Path | str | None = None) -> Path:
    if named := given or os.environ.get("FORUM_AUDIT_HOME"):
        return _expanded(named).resolve()
    if Path("sessions").is_dir():
        return Path.cwd()
    if _last_login().exists():
        return Path(read_text(_last_login()).rstrip("\n"))
    return platformdirs.user_data_path(APP)


def _expanded(path: Path | str) -> Path:
    try:
        return Path(path).expanduser()
    except RuntimeError:
        raise AuditError(f"{path} names no user's folder. For one in yours, write ~/{str(path)[1:]}.") from None


def _last_login() -> Path:
    return platformdirs.user_config_path(APP) / "home"


def in_account(text: str, account: str) -> str:
    """Advice about one login, to be shown by a run on another."""
    return _readdressed(text, account, lambda name: f"{APP} --account {name}")


def _readdressed(text: str, account: str, opening: Callable[[str], str]) -> str:
    """Give each command in backticks the opening for the account that it names, or else for this one. Quotes stay."""
    return _QUOTE_OR_COMMAND.sub(lambda it: it["quote"] or f"`{opening(it['account'] or account)} ", text)


@dataclass(frozen=True)
class Workspace:
    home: Path
    account: str = "owner"
    progress: Progress = field(default_factory=Progress)
    clock: Callable[[], float] = time.time

    def __post_init__(self) -> None:
        if not re.fullmatch(_ACCOUNT, self.account):
            raise UsageError(f"{self.account!r} cannot name an account. Use letters, digits, dots and dashes.")

    def now(self) -> int:
        return int(self.clock())

    @property
    def session_path(self) -> Path:
        return self.home / "sessions" / f"{self.account}.session"

    @property
    def archive_path(self) -> Path:
        return self.home / "sessions" / f"{self.account}.sqlite"

    @property
    def config_path(self) -> Path:
        return self.home / "audit.toml"

    @property
    def env_path(self) -> Path:
        return self.home / ".env"

    def report_path(self, name: str) -> Path:
        """Where to write a report. Accounts other than the default put their name in front."""
        prefix = "" if self.account == "owner" else f"{self.account}-"
        return private_folder(self.home / "reports") / f"{prefix}{name}"

    def check_output(self, path: Path) -> None:
        """A file is replaced whole, which must not happen to a login, an archive, the settings or a device."""
        if path == Path("-"):
            raise UsageError("This goes to a file, not to standard output. Name one, such as rulings.jsonl.")
        if path.resolve() in (self.config_path.resolve(), self.env_path.resolve()):
            raise UsageError(f"{path} holds your settings. Write to another file.")
        if not path.parent.is_dir():
            raise UsageError(f"There is no folder {path.parent}. Create it, or write to another.")
        if path.resolve().parent == self.archive_path.parent.resolve():
            raise UsageError(f"{path} is in the folder of logins and archives. Write to another folder.")
        is_stream = path.is_relative_to("/dev") and path.is_symlink()  # /dev/stdout may lead to a log
        if is_stream or (path.exists() and not path.is_file()):
            raise UsageError(f"{path} is not an ordinary file. Name one.")

    def command(self, *words: str | Path) -> str:
        """A line to paste that reaches this archive. In another, the same ruling's number is another ruling."""
        home = () if self.home == find_home() else ("--home", str(self.home))
        account = () if self.account == "owner" else ("--account", self.account)
        return shlex.join((APP, *home, *account, *map(str, words)))

    def addressed(self, text: str) -> str:
        """Our text, with each command in backticks as `command` gives it. Most writers know of no workspace."""
        return _readdressed(text, self.account, lambda name: replace(self, account=name).command())

    @cached_property
    def config(self) -> Config:
        config = load_config(self.config_path)
        for name in config.owners:
            if problem := misplaced(name, "owners"):
                self.progress.note(f"{problem} It was read as an owner; if it is one, write `{name.capitalize()}`.")
        return config

    @property
    def thresholds(self) -> Thresholds:
        return self.config.thresholds

    @property
    def chosen_chats(self) -> tuple[str, ...]:
        """The chats that `audit.toml` names for this account."""
        account = self.config.accounts.get(self.account)
        return tuple(map(str, account.chats)) if account else ()

    @property
    def model_dir(self) -> Path | None:
        named = self.setting("FORUM_AUDIT_MODEL_DIR") or self.config.model_dir
        return self.home / _expanded(named) if named else None

    def setting(self, name: str) -> str | None:
        """A variable from the environment, or else from the home's `.env`."""
        return (os.environ.get(name) or self._dotenv.get(name) or "").strip() or None

    @cached_property
    def _dotenv(self) -> dict[str, str | None]:
        from dotenv import dotenv_values

        return dotenv_values(stream=StringIO(read_text(self.env_path))) if self.env_path.is_file() else {}

    def zone(self, name: str | None = None) -> ZoneInfo:
        """The zone given on the command line, else the one in `audit.toml`, else this machine's."""
        import tzlocal

        try:
            return zone_named(name or self.config.timezone or tzlocal.get_localzone_name() or "UTC")
        except (ValueError, KeyError) as error:
            if name:
                raise UsageError(str(error)) from None
            raise AuditError(f"Set `timezone` in {self.config_path}: {error}") from None

    def remember_home(self) -> None:
        """Make this the home that commands use when nothing else names one."""
        private_folder(_last_login().parent)
        write_text(_last_login(), f"{self.home}\n")

    @contextmanager
    def lock(self, name: str = "archive") -> Iterator[None]:
        """One run at a time for each account: its login and its archive are both SQLite files."""
        from filelock import FileLock, Timeout

        lock = FileLock(private_folder(self.home / "sessions") / f"{self.account}.{name}.lock", mode=0o600)
        try:
            lock.acquire(timeout=0)
        except Timeout:
            self.progress.note("Waiting for another forum-audit run on this account to finish.")
            try:
                lock.acquire(timeout=LOCK_WAIT_SECONDS)
            except Timeout:
                raise AuditError(
                    f"Another forum-audit run has held this account for over {LOCK_WAIT_SECONDS // 60} minutes. "
                    "Wait for it, or stop it and run the command again."
                ) from None
        try:
            yield
        finally:
            lock.release()

    @contextmanager
    def archive(self) -> Iterator[Archive]:
        """The account's archive, with its lock held."""
        with self.lock(), open_archive(self.archive_path) as archive:
            yield archive
