"""One round with an LLM: saying what goes where, asking, and accounting for it."""

from collections import Counter
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from audit.adjudication.dossier import Dossier
from audit.errors import AuditError
from audit.home.workspace import Workspace
from audit.judge.llm.endpoint import NamedLlm, endpoint_of
from audit.model.audit import Gap, LlmUsage
from audit.text.phrases import count

if TYPE_CHECKING:
    from audit.adjudication.llm.client import LlmAnswer

    pass

_MOST_REASONS = 3


def hold_sitting(
    workspace: Workspace,
    llm: NamedLlm,
    dossiers: Sequence[Dossier],
    keep: "Callable[[int, LlmAnswer], None]",
    *,
    noun: str,
    contents: str,
) -> tuple[LlmUsage, list[Gap]]:
    """Each dossier is about one `noun` and holds `contents`. Whatever goes wrong is a gap, never an error."""
    if not dossiers:
        return LlmUsage(llm.by), []
    try:
        endpoint = endpoint_of(workspace, llm)
    except AuditError as error:
        return LlmUsage(llm.by, fell_back=len(dossiers)), [_gap(llm, noun, len(dossiers), [str(error)] * len(dossiers))]

    from audit.adjudication.llm.batch import Batch

    settings, progress = workspace.config.llm, workspace.progress
    sent = count(min(len(dossiers), settings.max_calls), noun)
    progress.note(f"Sending {sent} to {llm} at {endpoint.place}: {contents}, with secrets masked.")
    batch = Batch(endpoint, settings, progress)
    batch.run(dossiers, keep)
    usage = LlmUsage(llm.by, batch.answered, len(batch.failures), batch.calls, batch.input_tokens, batch.output_tokens)
    progress.note(usage_note(usage, noun))
    return usage, [_gap(llm, noun, len(dossiers), batch.failures)] if batch.failures else []


def usage_note(usage: LlmUsage, noun: str = "condition") -> str:
    return (
        f"{usage.judge} graded {count(usage.answered, noun)} in {count(usage.calls, 'call')}, "
        f"using {usage.input_tokens:,} tokens in and {usage.output_tokens:,} out."
    )


def _gap(llm: NamedLlm, noun: str, asked: int, failures: Sequence[str]) -> Gap:
    reasons = " ".join(reason for reason, _ in Counter(failures).most_common(_MOST_REASONS))
    lost = f"{len(failures):,} of {count(asked, noun)}"
    return Gap(None, f"{llm} did not grade {lost}, so the embedded judge's grade stands. {reasons}")
