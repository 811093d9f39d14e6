"""Which LLM the owner named, and where it is."""

import re
from dataclasses import dataclass, field
from hashlib import sha256
from urllib.parse import urlsplit

from audit.errors import AuditError
from audit.home.workspace import Workspace
from audit.model.conditions import LLM

COMMAND = "command"
PROVIDERS = {
    "openai": "https://api.openai.com/v1",
    "anthropic": "https://api.anthropic.com",
    "openrouter": "https://openrouter.ai/api/v1",
    "ollama": "http://localhost:11434/v1",
}
_THIS_MACHINE = re.compile(r"localhost|127(\.\d+){3}|0\.0\.0\.0|::1?")


@dataclass(frozen=True, slots=True)
class NamedLlm:
    provider: str
    model: str
    """For a program: nothing, `PRESET` or `PRESET:MODEL`."""

    @property
    def is_program(self) -> bool:
        return self.provider == COMMAND

    @property
    def by(self) -> str:
        """How its grades are signed."""
        return f"{LLM}{self}"

    @property
    def key_variable(self) -> str:
        return f"{self.provider.upper()}_API_KEY"

    def __str__(self) -> str:
        return f"{self.provider}:{self.model}" if self.model else self.provider


@dataclass(frozen=True, slots=True)
class Endpoint:
    llm: NamedLlm
    url: str = field(repr=False)
    key: str | None = field(repr=False)

    @property
    def place(self) -> str:
        """The URL without the login or query that it may hold."""
        parts = urlsplit(self.url)
        return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path}"

    @property
    def is_direct(self) -> bool:
        """Through the environment's proxy, cards for a server on this machine would leave it, unencrypted."""
        parts = urlsplit(self.url)
        return parts.scheme == "http" and bool(_THIS_MACHINE.fullmatch(parts.hostname or ""))


def own_url(workspace: Workspace, llm: NamedLlm) -> str | None:
    return workspace.config.llm.url or workspace.setting(f"{llm.provider.upper()}_BASE_URL")


def identity_of(workspace: Workspace, llm: NamedLlm) -> str:
    """The same name at another address, or for another program, may be another model. Either may hold a secret."""
    program = None if llm.model else workspace.config.llm.command
    behind = program if llm.is_program else own_url(workspace, llm)
    return f"{llm} {sha256(repr(behind).encode()).hexdigest()[:12]}" if behind else str(llm)


def endpoint_of(workspace: Workspace, llm: NamedLlm) -> Endpoint:
    """A server of the owner's own may need no key."""
    variable = f"{llm.provider.upper()}_BASE_URL"
    own = own_url(workspace, llm)
    url = (own or PROVIDERS[llm.provider]).strip().rstrip("/")
    if not _is_url(url):
        setting = "`url` under [llm] in audit.toml" if workspace.config.llm.url else variable
        raise AuditError(f"{setting} is not a URL such as http://localhost:8080/v1. Correct it.")
    if llm.provider == "anthropic":
        url = url.removesuffix("/v1")  # its client adds that
    elif llm.provider == "ollama" and not urlsplit(url).path:
        url += "/v1"
    key = workspace.setting(llm.key_variable)
    if not (key or own or llm.provider == "ollama"):
        raise AuditError(f"There is no key. Set {llm.key_variable} in the environment or in {workspace.env_path}.")
    if key and not re.fullmatch(r"[!-~]+", key):
        raise AuditError(f"{llm.key_variable} holds a space or an odd character. Paste the key again.")
    return Endpoint(llm, url, key)


def _is_url(url: str) -> bool:
    try:
        parts = urlsplit(url)
        return parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0 and url.isprintable()
    except ValueError:
        return False
