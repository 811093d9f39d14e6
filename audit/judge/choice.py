"""Which judge the owner named."""

import re
from dataclasses import dataclass

from audit.errors import AuditError, UsageError, nearest
from audit.home.workspace import Workspace
from audit.judge.deep import DeepCache, SecondReader
from audit.judge.lazy import LazyJudge
from audit.judge.llm.endpoint import COMMAND, PROVIDERS, NamedLlm
from audit.model.cards import DEEP, READERS


@dataclass(frozen=True, slots=True)
class Judges:
    """Who reads the cards."""

    embedded: LazyJudge
    llm: NamedLlm | None = None
    deep: SecondReader | None = None


def judges_named(workspace: Workspace, given: str | None) -> Judges:
    """By `--judge`, else by `audit.toml`. A key in the environment names nothing."""
    name = (given or workspace.config.judge).strip()
    embedded = LazyJudge(workspace.model_dir, workspace.progress)
    if name.casefold() == DEEP:
        return Judges(embedded, deep=SecondReader(DeepCache(workspace.model_dir), workspace.progress))
    if name.casefold() in READERS:
        return Judges(embedded)
    provider, _, model = name.partition(":")
    provider, model = provider.strip().casefold(), model.strip()
    if provider == COMMAND and re.fullmatch(r"[!-~]*", model):
        return Judges(embedded, NamedLlm(provider, model))
    if provider in PROVIDERS and re.fullmatch(r"[!-~]+", model):
        return Judges(embedded, NamedLlm(provider, model))
    hint = "" if provider in PROVIDERS else nearest(provider, [*PROVIDERS, *READERS, COMMAND])
    problem = (
        f"{name!r} is not a judge.{hint} Use `embedded`, `deep`, `command`, "
        f"or PROVIDER:MODEL with one of {', '.join(PROVIDERS)}."
    )
    raise UsageError(problem) if given else AuditError(f"Correct `judge` in {workspace.config_path}: {problem}")
