"""Which conditions to ask an LLM about, and keeping its answers as rulings so that none is asked twice."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from audit.adjudication.dossier import dossier_of
from audit.adjudication.extent import Extent
from audit.adjudication.history import HISTORY
from audit.adjudication.llm.usage import hold_sitting
from audit.adjudication.new_ruling import at_issue, ruling_on
from audit.adjudication.rulings import has_outgrown
from audit.adjudication.verdicts import Evidence, adjudicate
from audit.archive import Archive
from audit.home.workspace import Workspace
from audit.judge.llm.endpoint import NamedLlm
from audit.model.audit import Gap, LlmUsage
from audit.model.conditions import AGENT, OWNER, Condition, Ruling

if TYPE_CHECKING:
    from audit.adjudication.llm.client import LlmAnswer

_CONTENTS = "up to five cards of each, its source's name, counts, times and replies"


def consult(
    workspace: Workspace, archive: Archive, llm: NamedLlm, evidence: Evidence, only: str | None
) -> tuple[LlmUsage, list[Gap]]:
    """Store the LLM's answer on each condition that it has not graded, or that has got worse since."""
    store, factor = archive.rulings, evidence.thresholds.worse_factor
    others = {id: [it for it in rulings if it.rank] for id, rulings in evidence.rulings.items()}
    never, again = list[Condition](), list[Condition]()
    for condition in adjudicate(replace(evidence, rulings=others)).conditions:
        # With no embedded model there are no conditions yet for an answer to hold on to.
        if only in (None, condition.id) and condition.lead.card.wording.condition:
            earlier = [it for it in evidence.rulings.get(condition.id, ()) if it.by == llm.by]
            outlived = [it for it in earlier if _raised_by_history(condition) and not it.knew_history]
            store.remove(it for it in outlived if it.grade != "act")
            if _is_open(condition, [it for it in earlier if it.grade == "act" or it not in outlived], factor):
                (again if earlier else never).append(condition)
    conditions = sorted(never, key=lambda condition: condition.verdict != "unsure") + again

    def keep(place: int, answer: "LlmAnswer") -> None:
        condition = conditions[place]
        cards = at_issue([judged.card for judged in condition.cards])
        ruling = ruling_on(store, cards, factor, workspace.now(), llm.by, answer.grade)
        said = replace(ruling, headline=answer.headline, quote=answer.quote, next_step=answer.next_step)
        store.add(replace(said, knew_history=_raised_by_history(condition)))
        archive.commit()

    dossiers = [dossier_of(condition, archive, evidence.window, factor) for condition in conditions]
    return hold_sitting(workspace, llm, dossiers, keep, noun="condition", contents=_CONTENTS)


def _raised_by_history(condition: Condition) -> bool:
    return any(judged.judge == HISTORY for judged in condition.cards)


def _is_open(condition: Condition, answers: Sequence[Ruling], factor: float) -> bool:
    """Whether it has a card that neither the owner, an agent nor an earlier answer speaks for."""
    extents = [Extent(answer, factor) for answer in answers]
    wordings = {card.wording.id for card in at_issue([judged.card for judged in condition.cards])}
    return any(
        all(has_outgrown(judged, extent) for extent in extents)
        for judged in condition.cards
        if judged.card.wording.id in wordings
        and not (judged.judge or "").startswith((OWNER, AGENT))
        and (judged.grade != "resolved" or condition.grade == "resolved")
    )
