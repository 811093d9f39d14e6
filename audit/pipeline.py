"""The audit from end to end: pull, read, grade, group, adjudicate, measure."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import cache, cached_property, partial
from operator import attrgetter
from typing import TYPE_CHECKING

from audit.adjudication.agreement import agreement_notes, measure_agreement
from audit.adjudication.lines import read_lines
from audit.adjudication.verdicts import Adjudication, Evidence, adjudicate, condition_of
from audit.archive import Archive
from audit.archive.answers import answers_of
from audit.cards.reader import read_messages
from audit.conditions.grouping import group_cards
from audit.conditions.readings import grade_cards, reread_cards
from audit.delivery.episodes import bearing_on
from audit.delivery.ledger import gated_jobs
from audit.errors import AuditError
from audit.findings import Case, find_all
from audit.home.query import Query
from audit.home.workspace import Workspace
from audit.judge import ModelUnavailable
from audit.judge.choice import Judges, judges_named
from audit.judge.llm.endpoint import identity_of
from audit.measures import coverage
from audit.measures.drivers import measure_drivers
from audit.measures.export_gaps import export_gaps
from audit.measures.rooms import measure_rooms, measure_unread
from audit.measures.urgency import measure_urgency
from audit.model.audit import Audit, Gap
from audit.model.cards import DEEP, EMBEDDED, Card
from audit.model.conditions import Condition, Ruling
from audit.model.history import Identity, Scope
from audit.model.time import DAY, Window
from audit.sources import LiveSource, live_source

if TYPE_CHECKING:
    from audit.adjudication.llm.judge import LlmJudge


def run_audit(workspace: Workspace, query: Query) -> Audit:
    with auditing(workspace, query) as auditor:
        return auditor.audit()


@contextmanager
def auditing(workspace: Workspace, query: Query, since: int | None = None) -> Iterator["Auditor"]:
    """The entry for commands: the archive locked and pulled, for the query's period or one that starts at `since`."""
    with workspace.archive() as archive:
        source = live_source(workspace, archive, query)
        auditor = Auditor(workspace, archive, query, source, judges_named(workspace, query.judge))
        llm = auditor.judges.llm
        answers_of(archive).appoint((llm.by, identity_of(workspace, llm)) if llm else None)
        auditor.pull(query.window(workspace).since if since is None else since)
        yield auditor


class Auditor:
    """Audits of one open archive, which `source` fills and `judges` read."""

    def __init__(
        self, workspace: Workspace, archive: Archive, query: Query, source: LiveSource | None, judges: Judges
    ) -> None:
        self.workspace = workspace
        self.archive = archive
        self.query = query
        self.source = source
        self.judges = judges

    @cached_property
    def _llm(self) -> "LlmJudge | None":
        if not self.judges.llm:
            return None
        from audit.adjudication.llm.judge import LlmJudge  # loads pydantic
        from audit.judge.llm.session import LlmSession

        return LlmJudge(self.archive, LlmSession(self.workspace, self.judges.llm))

    def pull(self, since: int) -> None:
        """A period, and the history before it that its verdicts rest on."""
        if self.source:
            self.source.pull(self.workspace, self.archive, self.query, self._history_from(since))

    @cached_property
    def scope(self) -> Scope:
        """Ask for it after the pull, which may bring new chats."""
        if not self.archive.chats.all():
            raise AuditError(
                f"The archive in {self.workspace.home} is empty. Run `forum-audit login` and `forum-audit pull`, "
                "or `forum-audit import FILE`."
            )
        scope = self.query.scope(self.workspace, self.archive)
        if not scope.chats:
            raise AuditError("There is no forum to audit. Name a chat with --chat; `forum-audit rooms` lists them.")
        return scope

    @cached_property
    def identity(self) -> Identity:
        origins = {chat.origin for chat in self.scope.chats.values()}
        stored = self.archive.state.identity() or Identity("export")
        return stored if stored.source in origins else Identity(min(origins), stored.user_id)

    @property
    def last_seen(self) -> int | None:
        """The last pull, or the end of the newest export."""
        reach = self.archive.chats.reach()
        return max(filter(None, (reach[chat_id].until for chat_id in self.scope.chats)), default=None)

    def window(self) -> Window:
        """The period that the query asks for. Without an account it ends, by default, where the data does."""
        return self.query.window(self.workspace, None if self.identity.source == "account" else self.last_seen)

    def prepare(self, window: Window) -> list[Gap]:
        """Bring cards, readings and conditions up to date for a window and the history before it."""
        return self.read(self.with_history(window))

    def with_history(self, window: Window) -> Window:
        return replace(window, since=self._history_from(window.since))

    def read_messages(self, period: Window) -> None:
        """Find the cards of a period, and grade none."""
        read_messages(self.archive, self.workspace.config, period.since, period.until, self.workspace.progress)

    def read(self, period: Window) -> list[Gap]:
        """Find, grade and group the cards of just this period."""
        since, until, progress = period.since, period.until, self.workspace.progress
        self.read_messages(period)
        if self.query.judge and self.query.judge.strip().casefold() == EMBEDDED:
            self.archive.readings.withdraw(DEEP)  # once paid for, they stand until the owner asks to do without
        read_locally = partial(grade_cards, self.archive, self.judges.embedded, since, until, progress)
        gaps = []
        try:
            if self._llm:
                gaps += self._llm.read(period, self.scope, read_locally)
            read_locally()
            gaps += reread_cards(self.archive, self.judges.deep, since, until, progress, self.query.deep_seconds)
            group_cards(self.archive, self.judges.embedded.embed, progress)
        except ModelUnavailable as error:
            gaps.append(Gap(None, f"Cards could not be graded. {error}"))
        return gaps

    def audit(self, window: Window | None = None, seen_by: int | None = None) -> Audit:
        """Of the query's period or another, with the read state that was known at `seen_by`."""
        window = window or self.window()
        return self.assess(window, self.prepare(window), seen_by)

    def assess(self, window: Window, gaps: list[Gap], seen_by: int | None = None) -> Audit:
        """The audit of a window as far as it has been read."""
        evidence = self._evidence(window, seen_by)
        ruled, more_gaps = self._adjudicate(evidence)
        return self._measure(evidence, ruled, gaps + more_gaps)

    def condition_of(self, card: Card, window: Window) -> tuple[Condition, list[Gap]]:
        """The verdict on one card's condition in a prepared window, from no more cards than bear on it."""
        wordings = bearing_on(card.wording, self.archive.cards.wordings().values())
        ruled, gaps = self.adjudication_of(wordings, window)
        return next(it for it in ruled.conditions if it.id == condition_of(card)), gaps

    def adjudication_of(self, wordings: Iterable[int], window: Window) -> tuple[Adjudication, list[Gap]]:
        """The verdicts on the cards of some wordings, in a prepared window."""
        return self._adjudicate(self._evidence(window, wordings=wordings))

    def as_of(self, window: Window) -> int:
        """The moment that verdicts on a window describe."""
        return min(window.until, self.last_seen or window.until)

    def _evidence(self, window: Window, seen_by: int | None = None, wordings: Iterable[int] | None = None) -> Evidence:
        return Evidence(
            cards=self.archive.cards.between(self._history_from(window.since), window.until, wordings),
            rulings=self.rulings(),
            answered=self.archive.messages.answered(),
            watermarks=self.archive.watermarks.latest(seen_by),
            window=window,
            scope=self.scope,
            as_of=self.as_of(window),
            thresholds=self.workspace.thresholds,
            meaning_of=cache(self.archive.specimens.vector),
            seen_by=seen_by,
            reading_of=cache(partial(read_lines, self.archive, self.judges.embedded)),
            markers=self.workspace.config.markers,
            is_latest=self.as_of(window) == self.last_seen,
        )

    def _adjudicate(self, evidence: Evidence) -> tuple[Adjudication, list[Gap]]:
        ruled = adjudicate(evidence)
        return self._llm.describe(ruled) if self._llm else (ruled, [])

    def rulings(self) -> dict[str, list[Ruling]]:
        """An LLM's answers count only while it is the judge."""
        llm = self._llm.session.llm.by if self._llm and not self._llm.session.failed else None
        stored = self.archive.rulings.by_condition()
        return {id: [it for it in rulings if it.rank or it.by == llm] for id, rulings in stored.items()}

    def _measure(self, evidence: Evidence, ruled: Adjudication, gaps: list[Gap]) -> Audit:
        archive, window, scope = self.archive, evidence.window, self.scope
        cards = [judged for condition in ruled.conditions for judged in condition.cards]
        cards.sort(key=attrgetter("card.at", "card.room.chat_id", "card.message_ids", "card.part"))
        tallies = [tally for tally in archive.messages.tally(window, evidence.seen_by) if tally.room in scope]
        rooms = measure_rooms(scope, tallies, cards, archive.chats.topics(), archive.senders.all(), evidence.watermarks)

        chats = archive.chats.all().values()
        reach = {id: held for id, held in archive.chats.reach().items() if id in scope.chats}
        gaps = [
            *coverage.history_gaps(scope, reach, window, self.workspace),
            *export_gaps(archive, scope, reach, window),
            *gaps,
        ]
        notes = list(coverage.short_history(scope, reach, window, self._history_from(window.since)))
        notes += coverage.blind_spots(rooms.values(), sum(it.blank for it in tallies if it.kind == "progress"))
        if not (self.query.chats or self.query.rooms):
            gaps += coverage.missing_chats(chats, self.workspace.chosen_chats)
            notes += coverage.left_out(chats, scope, window)
            notes += coverage.idle_names(self.workspace, archive)
        try:
            gated = gated_jobs(self.workspace, self._history_from(window.since), window.until)
        except AuditError as error:
            gated = []
            notes.append(f"The gate's records could not be read, so a job that it silences may look dead. {error}")
        agreement = measure_agreement(archive.rulings.by_condition())
        notes += agreement_notes(agreement)
        notes += self._llm.session.notes() if self._llm else coverage.many_doubts(cards, ruled.conditions)
        covered = coverage.measure_coverage(rooms.values(), cards, reach, gaps, notes)

        audit = Audit(
            identity=self.identity,
            window=window,
            as_of=evidence.as_of,
            coverage=replace(covered, agreement=agreement, llm=self._llm.session.usage if self._llm else None),
            urgency=measure_urgency(cards),
            unread=measure_unread(rooms.values()),
            rooms=rooms,
            conditions=tuple(ruled.conditions),
            cards=tuple(cards),
        )
        case = Case(audit, ruled, evidence.rulings, archive.talk.during(window), evidence.thresholds, gated)
        return replace(audit, drivers=measure_drivers(case.by_source), findings=find_all(case))

    def _history_from(self, since: int) -> int:
        return since - self.workspace.thresholds.history_days * DAY
