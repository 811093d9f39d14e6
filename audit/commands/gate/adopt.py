"""Making a replayed policy the gate's."""

import re
from collections.abc import Iterator, Sequence

from audit.errors import AuditError
from audit.home.policy_file import save_policy
from audit.home.workspace import Workspace
from audit.model.conditions import Condition
from audit.model.policy import Policy
from audit.text.phrases import listing

_PLAIN_WORDS = re.compile(r"[^\W\d_]+(?: [^\W\d_]+){0,5}")


def adopt_policy(workspace: Workspace, policy: Policy, conditions: Sequence[Condition]) -> Iterator[str]:
    """Save it, and say what was done. A pinned id gains words, which hold without the archive that it is from."""
    if not policy.filters:
        raise AuditError("No rule was given or found safe, so none is adopted. Try --recommend, with a longer --since.")
    by_id = {condition.id: condition for condition in conditions}
    words = {entry: _words_for(by_id[entry]) for entry in policy.never_silence if entry in by_id}
    dropped = [f"`{rule}`" for rule in workspace.config.policy.rules if rule not in policy.rules]
    save_policy(workspace.config_path, policy.never_silencing([it for own in words.values() for it in own]))
    yield f"Adopted: `forum-audit gate` now follows [policy] in {workspace.config_path}."
    if dropped:
        yield f"Unlike the policy that it replaces, it has no {listing(dropped)}."
    for id, pinned in words.items():
        yield f"For condition {id}, it never silences a source or card with {listing([f'“{it}”' for it in pinned])}."


def _words_for(condition: Condition) -> list[str]:
    """Its job's name, or else a phrase from each of its wordings. Either errs on the side of speaking."""
    if condition.source.job:
        return [condition.source.job]
    texts = (re.sub("‹.*?›", "|", template) for template in {it.card.wording.template for it in condition.cards})
    return sorted({max(_PLAIN_WORDS.findall(text), key=len, default=condition.source.sender) for text in texts})
