"""An LLM as the judge of one archive: what the pipeline asks of it."""

from collections.abc import Callable
from dataclasses import replace

from audit.adjudication.llm.consult import consult
from audit.adjudication.llm.remarks import with_suggestions
from audit.adjudication.verdicts import Adjudication
from audit.archive import Archive
from audit.archive.answers import answers_of
from audit.judge.llm.session import LlmSession
from audit.model.audit import Gap
from audit.model.conditions import Condition
from audit.model.history import Scope
from audit.model.time import Window


class LlmJudge:
    def __init__(self, archive: Archive, session: LlmSession) -> None:
        self._archive = archive
        self.session = session

    def read(self, period: Window, scope: Scope, read_locally: Callable[[], object]) -> list[Gap]:
        """`read_locally` has the embedded judge read, which only an LLM that has not passed its exam waits for."""
        if not self.session.trusted:
            self._archive.readings.withdraw(self.session.llm.by)
            read_locally()
        return consult(self._archive, self.session, period, scope)

    def describe(self, ruled: Adjudication) -> tuple[Adjudication, list[Gap]]:
        """The verdicts in its own words, with what people's remarks suggest."""
        if not self.session.trusted:
            return ruled, []
        conditions, gaps = with_suggestions(list(map(self._described, ruled.conditions)), self._archive, self.session)
        return replace(ruled, conditions=conditions), gaps

    def _described(self, condition: Condition) -> Condition:
        """Its words explain its own grade only. Whoever has ruled since speaks for themselves."""
        lead, by = condition.lead, self.session.llm.by
        if condition.ruling or not (lead.card.reading and lead.card.reading.judge == by):
            return condition
        headline, reason, next_step = answers_of(self._archive).description(self.session.identity, lead.card)
        condition = replace(condition, title=headline or condition.title)
        if lead.judge != by:
            return condition
        if reason:
            ours = f"Framed {condition.claimed}." if lead.sure else condition.reason
            condition = replace(condition, reason=f"{ours} {reason}")
        is_open = condition.episodes and not condition.episodes[-1].healed
        return replace(condition, next_step=next_step) if next_step and is_open and lead.sure else condition
