"""The proxy that `TELEGRAM_PROXY` names. It is set beside the API hash, since it may hold a password."""

import re
from base64 import urlsafe_b64decode
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import unquote

# Telethon swaps this library's errors for ones that it swallows. Once loaded, it keeps its own, which say why.
import python_socks.async_.asyncio  # noqa: F401
from telethon.network import ConnectionTcpMTProxyRandomizedIntermediate

from audit.errors import AuditError
from audit.home.workspace import Workspace

PROXY = "TELEGRAM_PROXY"

# Not urlsplit: people paste passwords with `/`, `#` and `@` as they are.
_URL = re.compile(
    r"(?P<kind>socks5|http)h?://(?:(?P<user>[^:]*)(?::(?P<pass>.*))?@)?"
    r"(?P<server>[\w.-]+|\[[\da-f:]+\]):(?P<port>\d+)/?",
    re.IGNORECASE,
)
_LINK = re.compile(r"(?:tg://|(?:https?://)?t(?:elegram)?\.me/)(?P<kind>proxy|socks)/?\?(?P<query>.*)", re.IGNORECASE)
_KINDS = {"socks5": "SOCKS5", "socks": "SOCKS5", "http": "HTTP", "proxy": "MTProto"}
_FORMS = (
    "Write socks5://HOST:PORT or http://HOST:PORT, with USER:PASSWORD@ before the host if it needs them, "
    "or paste a proxy's link: tg://proxy?server=HOST&port=PORT&secret=SECRET."
)
_KEY_BYTES = 16


@dataclass(frozen=True, slots=True)
class Proxy:
    kind: str
    host: str
    port: int
    user: str = field(repr=False)
    secret: str = field(repr=False)

    def __str__(self) -> str:
        return f"the {self.kind} proxy at {self.host}:{self.port}"

    @property
    def client_options(self) -> dict[str, Any]:
        if self.kind == "MTProto":
            route = (self.host, self.port, self.secret)
            return {"connection": ConnectionTcpMTProxyRandomizedIntermediate, "proxy": route}
        return {"proxy": (self.kind, self.host, self.port, True, self.user or None, self.secret or None)}


def load(workspace: Workspace) -> Proxy | None:
    """A setting that cannot be read is an error, never a direct connection, and is never quoted back."""
    setting = workspace.setting(PROXY)
    if not setting:
        return None
    parts = {name: unquote(value) for name, value in _parts(setting).items()}
    host, port = parts.get("server", "").strip("[]"), parts.get("port", "")
    if not (_is_host(host) and re.fullmatch(r"[0-9]{1,5}", port) and 0 < int(port) < 2**16):
        raise AuditError(f"{PROXY} is not the address of a proxy. {_FORMS}")
    kind = _KINDS[parts["kind"].lower()]
    secret = _mtproto_secret(parts.get("secret", "")) if kind == "MTProto" else parts.get("pass", "")
    return Proxy(kind, host, int(port), parts.get("user", ""), secret)


def _parts(setting: str) -> dict[str, str]:
    if link := _LINK.fullmatch(setting):
        # Not parse_qsl, which would turn the `+` of a base64 secret into a space.
        return dict(re.findall(r"(\w+)=([^&]*)", link["query"]), kind=link["kind"])
    return url.groupdict("") if (url := _URL.fullmatch(setting)) else {}


def _is_host(host: str) -> bool:
    return bool(re.fullmatch(r"(?:[\w-]{1,63}\.?){1,20}+|[\da-fA-F:]+", host))


def _mtproto_secret(written: str) -> str:
    """In hexadecimal, behind the `dd` that asks for padding: Telethon cuts a bare key that begins with dd or ee."""
    try:
        key = bytes.fromhex(written) if re.fullmatch(r"[\da-fA-F]+", written) else urlsafe_b64decode(f"{written}==")
    except ValueError:
        key = b""
    if len(key) > _KEY_BYTES and key[0] == 0xEE:
        raise AuditError(
            f"{PROXY} names an MTProto proxy that poses as a web site (its secret begins with ee), which Telethon "
            "cannot speak to. Use one with a plain or dd secret, or a SOCKS5 or HTTP proxy."
        )
    if len(key) < _KEY_BYTES or key[:-_KEY_BYTES] not in (b"", b"\xdd"):
        raise AuditError(f"The secret in {PROXY} is missing or incomplete. Copy the proxy's whole link again.")
    return f"dd{key[-_KEY_BYTES:].hex()}"
