"""`audit.toml`: the owner's settings, checked key by key."""

import re
import tomllib
from collections.abc import Iterator, Mapping, MutableMapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, fields, is_dataclass
from functools import cache
from pathlib import Path
from types import UnionType
from typing import Any, TypeVar, get_args, get_origin, get_type_hints
from urllib.parse import urlsplit
from zoneinfo import ZoneInfo, available_timezones

from audit.errors import AuditError, nearest
from audit.model.policy import Policy
from audit.model.thresholds import Thresholds
from audit.text.files import read_text, write_text

T = TypeVar("T")
Names = tuple[int | str, ...]
_ADDRESS = re.compile(r"https?://[^\s/?#{}]+[^\s{}]*")
_PATH_START = re.compile(r"(?:\S*=)?(?:[A-Za-z]:|\.|~|\\)")
_BACKSLASHES = r"Put text with backslashes in single quotes, as in `'C:\models'`."
_BARE_NAME = re.compile(r'\s*(?:\[(?:[\w-]+\.)*([^"\[\]]+)\]\s*(?:#|$)|([^"\[\]=]+?)\s*=)')


@dataclass(frozen=True, slots=True)
class Account:
    chats: Names = ()


@dataclass(frozen=True, slots=True)
class Markers:
    """Banners that claim an urgency, beyond the built-in ones."""

    critical: tuple[str, ...] = ()
    warning: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Llm:
    url: str | None = None
    command: tuple[str, ...] = ()
    batch_cards: int | None = None
    concurrency: int = 4
    max_calls: int = 100
    timeout_seconds: int = 300

    def __post_init__(self) -> None:
        # Another argument may be a prompt of several lines.
        for path in (*self.command[:1], *filter(_PATH_START.match, self.command[1:])):
            _check_path("llm.command", path)


@dataclass(frozen=True, slots=True)
class Agent:
    """Who gets a room's fix briefs from the bot."""

    hermes: str = ""
    openclaw: str = ""
    secret_env: str = ""
    """The variable that holds the hook's secret."""
    agent_id: str = ""
    rooms: Names = ()
    """Rooms or whole chats. With none, every room that has no other agent."""


@dataclass(frozen=True, slots=True)
class BotSettings:
    api_url: str = ""
    pull_minutes: int = 2
    agents: Mapping[str, Agent] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if self.api_url and not _is_address(self.api_url):
            raise ValueError('`bot.api_url` must be the address of a Bot API server, like "http://127.0.0.1:8081".')
        if not self.pull_minutes:
            raise ValueError("`bot.pull_minutes` must be 1 or more.")
        for name, it in self.agents.items():
            if (it.hermes and it.openclaw) or not (_is_address(it.hermes or it.openclaw) and it.secret_env):
                raise ValueError(
                    f"[bot.agents.{name}] needs `secret_env`, and the http address of its hook in either `hermes` or "
                    "`openclaw`."
                )


@dataclass(frozen=True, slots=True)
class Config:
    timezone: str | None = None
    judge: str = "embedded"
    model_dir: str | None = None
    agents: Names = ()
    """User accounts that are really machines."""
    accounts: Mapping[str, Account] = field(default_factory=dict)
    owners: Mapping[str, Names] = field(default_factory=dict)
    """Whose room is whose."""
    markers: Markers = field(default_factory=Markers)
    llm: Llm = field(default_factory=Llm)
    thresholds: Thresholds = field(default_factory=Thresholds)
    policy: Policy = field(default_factory=Policy)
    """What `gate` enforces."""
    bot: BotSettings = field(default_factory=BotSettings)

    def __post_init__(self) -> None:
        _check_path("model_dir", self.model_dir or "")


def _check_path(key: str, path: str) -> None:
    if re.search(r"[\b\t\n\f\r]", path):
        cause = r"in double quotes, \t is a tab, \n a new line, and \b, \f and \r are no letters either"
        raise ValueError(f"`{key}` is not the path that was typed: {cause}. {_BACKSLASHES}")


def _is_address(text: str) -> bool:
    try:
        return bool(_ADDRESS.fullmatch(text)) and urlsplit(text).port != 0
    except ValueError:  # the port is no number, or out of range
        return False


def load_config(path: Path) -> Config:
    return load_toml(path, Config) if path.exists() else Config()


def load_toml(path: Path, shape: type[T]) -> T:
    """A TOML file as a dataclass, whose annotations say which keys and values are allowed."""
    text = read_text(path)
    try:
        settings = tomllib.loads(text)
        if shape is Config:
            _check_places(settings, Config, "")
        loaded: T = _convert(settings, shape, "")
    except tomllib.TOMLDecodeError as error:
        raise AuditError(f"{path} is not valid TOML: {error}. {_syntax_hint(str(error), text)}") from None
    except (ValueError, RecursionError) as error:
        raise AuditError(f"{path}: {error}") from None
    return loaded


def _syntax_hint(error: str, text: str) -> str:
    """How to mend the line that the parser stopped at."""
    number = re.search(r"at line (\d+)", error)
    line = text.split("\n")[int(number[1]) - 1 if number else -1]
    if error.startswith(("Unescaped '\\'", "Invalid hex")) or line.rstrip(" ,]\r").endswith('\\"'):
        return _BACKSLASHES
    if error.startswith(("Cannot overwrite", "Cannot declare")):
        return "Each setting and each [table] may stand only once."
    if re.search(r"(?:^|[=\[,.])\s*[“”„‘’]", line):
        return 'Settings look like `key = "text"`, with straight quotes.'
    if (bare := _BARE_NAME.match(line)) and not re.fullmatch(r"[\w.-]+|'.*'", name := bare[1] or bare[2], re.ASCII):
        return f'A name with more than a to z, digits and dashes needs quotes, as in `"{name}"`.'
    return 'Settings look like `key = "text"`.'


@contextmanager
def editing(path: Path) -> Iterator[MutableMapping[str, Any]]:
    """Change some settings, and keep the owner's others and their comments."""
    import tomlkit

    document = tomlkit.parse(read_text(path) if path.exists() else "")
    yield document
    write_text(path, tomlkit.dumps(document))


def save_choice(path: Path, account: str, chats: Sequence[int], timezone: str) -> None:
    """Record what `login` asked."""
    import tomlkit

    with editing(path) as settings:
        settings["timezone"] = timezone
        settings.setdefault("accounts", tomlkit.table(is_super_table=True))[account] = {"chats": list(chats)}


def save_judge(path: Path, judge: str) -> None:
    with editing(path) as settings:
        settings["judge"] = judge


def zone_named(name: str) -> ZoneInfo:
    """Raises ValueError with a suggestion, since only the caller knows where the name came from."""
    try:
        return ZoneInfo(name)
    except (KeyError, ValueError, OSError):
        hint = nearest(name, available_timezones()) or " Use a name such as Europe/Berlin or UTC."
        raise ValueError(f"{name!r} is not a time zone.{hint}") from None


def _convert(value: Any, shape: Any, key: str) -> Any:
    origin = get_origin(shape)
    if _is_table(shape):
        if not isinstance(value, dict):
            raise ValueError(f"`{key}` must be a table, opened by a line `[{key}]`.")
        return _table(value, shape, f"{key}." if key else "")
    if origin is tuple:
        items = value if isinstance(value, list) else [value]
        return tuple(_convert(item, get_args(shape)[0], key) for item in items)
    allowed = get_args(shape) if origin is UnionType else (shape,)
    if type(value) not in allowed and not (type(value) is int and float in allowed):
        wanted = {str: "text in quotes", int: "a whole number", float: "a number", bool: "true or false"}
        raise ValueError(f"`{key}` must be {' or '.join(wanted[t] for t in allowed if t in wanted)}, not {value!r}.")
    if type(value) in (int, float) and str not in allowed and not 0 <= value < 1e9:
        raise ValueError(f"`{key}` must be between 0 and a billion, not {value!r}.")
    return value


def _is_table(shape: Any) -> bool:
    return is_dataclass(shape) or get_origin(shape) is Mapping


def misplaced(key: str, table: str) -> str:
    """What to say if the key is another table's setting. A line added at the file's end falls into its last table."""
    homes = {"": Config} | get_type_hints(Config)
    places = " or ".join(_place(home) for home, shape in homes.items() if key in _settings_of(shape))
    rule = "A [table] holds every line down to the next one."
    return places and f"`{key}` stands {_place(table)}, but belongs {places} in audit.toml. {rule}"


def _check_places(table: dict[str, Any], shape: Any, name: str) -> None:
    """An owner may have any name, so none is refused."""
    for key, value in table.items():
        if isinstance(value, dict):
            inner = get_type_hints(shape).get(key) if is_dataclass(shape) else get_args(shape)[1]
            if _is_table(inner):
                _check_places(value, inner, f"{name}.{key}" if name else key)
        elif name != "owners" and key not in _settings_of(shape) and (problem := misplaced(key, name)):
            raise ValueError(problem)


@cache
def _settings_of(shape: Any) -> set[str]:
    """The keys of a table that take a value, and not another table."""
    return {key for key, it in get_type_hints(shape).items() if not _is_table(it)} if is_dataclass(shape) else set()


def _place(table: str) -> str:
    return f"under [{table}]" if table else "at the top"


def _table(table: dict[str, Any], shape: Any, prefix: str) -> Any:
    if get_origin(shape) is Mapping:
        return {key: _convert(value, get_args(shape)[1], prefix + key) for key, value in table.items()}
    shapes = get_type_hints(shape)
    for key in table.keys() - shapes.keys():
        hint = nearest(key, shapes) or f" Known here: {', '.join(known.name for known in fields(shape))}."
        raise ValueError(f"`{prefix}{key}` is not a setting.{hint}")
    return shape(**{key: _convert(value, shapes[key], prefix + key) for key, value in table.items()})
