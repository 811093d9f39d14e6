"""The judges that this machine has, and what each costs and sends. Looking for them sends nothing of the owner's."""

import shutil
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from audit.errors import AuditError
from audit.home.workspace import Workspace
from audit.judge.deep import DeepCache
from audit.judge.llm.endpoint import COMMAND, PROVIDERS, Endpoint, NamedLlm, endpoint_of, own_url
from audit.judge.llm.program import PRESETS
from audit.model.cards import DEEP, EMBEDDED
from audit.text.phrases import listing

ANY_MODEL = "MODEL"
_TOKENS = "About 380,000 tokens for 1,000 distinct cards, and then only for new ones"
_CARDS = "Card text and remarks near faults, with secrets masked,"
_WITH_TOOLS = ("codex", "gemini", "hermes")
_SECONDS_TO_LIST = 3


class Offer(NamedTuple):
    name: str
    """As `--judge` takes it. Where it ends in ANY_MODEL, the owner names one."""
    what: str
    costs: str
    sends: str


class Offers(NamedTuple):
    found: list[Offer]
    notes: list[str]
    """On what is here and cannot be offered."""


def find_offers(workspace: Workspace) -> Offers:
    offers = Offers([*_local(workspace), *_programs(workspace)], [])
    for provider in PROVIDERS:
        llm = NamedLlm(provider, ANY_MODEL)
        if workspace.setting(llm.key_variable) or _is_served_here(workspace, llm):
            try:
                offers.found.extend(_served(endpoint_of(workspace, llm)))
            except AuditError as error:
                offers.notes.append(f"Not offered: {provider}. {error}")
    if unsafe := [name for name in _WITH_TOOLS if shutil.which(name)]:
        offers.notes.append(f"Not offered: {listing(unsafe)}. A card could give orders to tools that stay switched on.")
    return offers


def _local(workspace: Workspace) -> Iterator[Offer]:
    yield Offer(EMBEDDED, "The small model that comes with forum-audit.", "Nothing.", "Nothing.")
    cache = DeepCache(workspace.model_dir)
    download = f", after a download of {size / 1e9:.1f} GB" if (size := cache.download_bytes) else ""
    costs = f"CPU time, and {cache.disk_bytes / 1e9:.1f} GB of disk{download}."
    yield Offer(DEEP, "A larger local model rereads the small one's alarms and doubts.", costs, "Nothing.")


def _programs(workspace: Workspace) -> Iterator[Offer]:
    programs = {f"{COMMAND}:{name}": (path, "with its tools off") for name in PRESETS if (path := shutil.which(name))}
    if own := workspace.config.llm.command:
        programs[COMMAND] = own[0], "as `command` under [llm] runs it"
    for name, (program, how) in programs.items():
        what = f"{program} reads and groups every card, {how}."
        yield Offer(name, what, f"{_TOKENS}, on that program's account.", f"{_CARDS} to wherever it sends prompts.")


def _is_served_here(workspace: Workspace, llm: NamedLlm) -> bool:
    """`url` under [llm] names no provider. Most servers speak OpenAI's protocol."""
    if llm.provider == "openai":
        return bool(own_url(workspace, llm))
    has_ollama = llm.provider == "ollama" and shutil.which("ollama")
    return bool(has_ollama or workspace.setting(f"{llm.provider.upper()}_BASE_URL"))


def _served(endpoint: Endpoint) -> Iterator[Offer]:
    provider = endpoint.llm.provider
    for model in _installed_models(endpoint) if provider == "ollama" else [ANY_MODEL]:
        onward = ", and from there to Ollama's cloud" if provider == "ollama" and model.endswith("cloud") else ""
        paid = ", at the provider's price" if endpoint.key or onward else ""
        what = f"{'A model that you name' if model == ANY_MODEL else model} reads and groups every card."
        yield Offer(f"{provider}:{model}", what, f"{_TOKENS}{paid}.", f"{_CARDS} to {endpoint.place}{onward}.")


def _installed_models(endpoint: Endpoint) -> list[str]:
    import openai

    # A server can send anything at all, and the client fails on it in many ways.
    with (
        suppress(Exception),
        openai.DefaultHttpxClient(follow_redirects=False, trust_env=not endpoint.is_direct) as http,
    ):
        client = openai.OpenAI(base_url=endpoint.url, api_key=endpoint.key or "none", max_retries=0, http_client=http)
        listed = client.models.list(timeout=_SECONDS_TO_LIST).data
        if models := sorted(it.id for it in listed if "embed" not in it.id):
            return models
    raise AuditError(f"{endpoint.place} lists no model. Start it with `ollama serve`, and pull one.")
