"""Bringing the chat up to date with the memory: sounds first, and one message stored for each one sent."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace

from audit.commands.bot import cards
from audit.commands.bot.advice import for_phone
from audit.commands.bot.api import BotApi, BotStopped, MessageGone, TryLater
from audit.commands.bot.digest import digest, released
from audit.commands.bot.draft import Draft, Styled, plain
from audit.commands.bot.memory import AlarmCard, Board, BotMemory, store
from audit.commands.bot.scene import Scene, Standing
from audit.commands.gate.held import Release, mark_released
from audit.commands.gate.summary import kept_back
from audit.commands.watch.alarms import alarms_of
from audit.commands.watch.tick import News
from audit.delivery.ladder import Ladder
from audit.errors import AuditError
from audit.home.query import Query
from audit.home.workspace import Workspace
from audit.model.thresholds import Thresholds
from audit.model.time import END_OF_TIME
from audit.pipeline import auditing
from audit.text.phrases import clip, span
from audit.text.secrets import cause_of

MOST_APART = 3
"""More alarms than this at once become one message."""


class Courier:
    def __init__(self, workspace: Workspace, query: Query, api: BotApi, memory: BotMemory, owner: int) -> None:
        self.workspace, self.query, self.api, self.memory, self.owner = workspace, query, api, memory, owner
        self.problem: str | None = None
        """Why the last pull failed, if it did."""
        self._scene: Scene | None = None
        self._releases: list[Release] = []
        self._troubles: dict[str, None] = {}
        self._told_of: dict[str, Ladder] = {}
        api.flood_until, api.on_flood = memory.flood_until, self.save

    @property
    def scene(self) -> Scene:
        if not self._scene:
            with auditing(self.workspace, replace(self.query, offline=True)) as auditor:
                audit = auditor.audit()
                self._scene = Scene(audit, alarms_of(audit, auditor.archive, self.workspace.thresholds))
        return self._scene

    def look_again(self) -> None:
        self._scene, self.memory.behind = None, True

    def take(self, news: News) -> None:
        """Store a tick's decisions together with the debts that they make."""
        memory, self.problem, self._releases = self.memory, news.problem, news.releases
        if news.audit:
            self._scene, memory.behind = Scene(news.audit, news.spotted), True
            self._scene.note(memory, news.alarms)
        if news.failure or news.recovered:
            memory.health = "failing" if news.failure else "recovered"
        if news.heartbeat:
            memory.digest_since = min(news.heartbeat.since, memory.digest_since or END_OF_TIME)
        self.save()

    def save(self) -> None:
        """A full disk must not keep an alarm from going out."""
        self.memory.flood_until = self.api.flood_until
        with self.trying("keep its records"):
            store(self.workspace, self.memory)

    @contextmanager
    def trying(self, what: str) -> Iterator[None]:
        """A failure of ours holds up nothing else, and the owner hears of it."""
        try:
            yield
        except (TryLater, BotStopped):
            raise
        except Exception as error:
            self.complain(f"The bot cannot {what}, so alarms may be missed. {clip(cause_of(error), 600)}")

    def complain(self, trouble: str) -> None:
        if trouble not in self._troubles and trouble not in self._told_of:
            self.workspace.progress.note(trouble)
        self._troubles[trouble] = None

    def say(self, draft: Draft, *, sound: bool = False, reply_to: int | None = None) -> int:
        with suppress(MessageGone):
            return self.api.send(self.owner, draft, sound=sound, reply_to=reply_to)
        return self.api.send(self.owner, draft, sound=sound)

    def worded(self, text: str) -> str:
        return for_phone(self.workspace, text)

    def explain(self, *sentences: str, sound: bool = False) -> None:
        """Sentences of our own. A card's words go through `say`, and stay."""
        self.say(plain(*map(self.worded, sentences)), sound=sound)

    def deliver(self) -> None:
        memory = self.memory
        if memory.behind and self._can_look():
            with self.trying("bring its cards up to date"):
                self._tell_owed()
                self._edit_all()
                self._tell_owed()  # an edit is how a deleted card is found
                memory.behind = any(post.owed for post in memory.posts.values())
        self._tell_health()
        with self.trying("release the gate's held cards"):
            self._release()
        if memory.digest_since is not None and self._can_look():
            with self.trying("write its digest"):
                self._send_digest(memory.digest_since)
        self._tell_troubles()

    def _can_look(self) -> bool:
        """While pulls fail, what is owed goes out from the archive. If that is what fails, the pull says so."""
        try:
            return not self.problem or bool(self.scene)
        except Exception:
            return False

    # Alarms

    def _tell_owed(self) -> None:
        owed = []
        for post in (it for it in self.memory.posts.values() if it.owed):
            standing = self.scene.standing(post)
            if standing and (standing.needs_owner or not (post.message_id or post.board)):
                owed.append(standing)
            else:  # it ended while its message waited, and an edit says so
                post.owed = None
        rank = {condition.id: place for place, condition in enumerate(self.scene.audit.conditions)}
        owed.sort(key=lambda it: (it.post.owed in ("reminder", "card"), rank[it.condition.id]))
        if len(owed) > MOST_APART:
            return self._tell_together(owed)
        for standing in owed:
            with self.trying("send a card"):
                self.tell(standing, sound=_is_loud(standing))
                standing.post.owed = None
                self.save()
        return None

    def tell(self, standing: Standing, *, sound: bool) -> None:
        """Its card, or where it has one, a reply to that."""
        post = standing.post
        if post.message_id:
            draft = cards.reminder(standing, self.scene.audit, self.workspace.now())
            with suppress(MessageGone):
                self.api.send(self.owner, draft, sound=sound, reply_to=post.message_id)
                return
        draft = self._card(standing)
        post.message_id, post.shown = self.say(draft, sound=sound), draft.checksum

    def _tell_together(self, standings: Sequence[Standing]) -> None:
        why = {it.post.key: it.post.owed for it in standings}
        draft = cards.board(standings, why, self.scene.audit)
        message_id = self.say(draft, sound=any(map(_is_loud, standings)))
        self.memory.boards.append(Board(message_id=message_id, posts=why, shown=draft.checksum))
        for standing in standings:
            standing.post.owed, standing.post.board = None, message_id
        self.save()

    def _card(self, standing: Standing) -> Draft:
        return cards.card(standing, self.scene.audit, self.memory.watch.delivery, self.workspace.thresholds)

    def _edit_all(self) -> None:
        memory, audit = self.memory, self.scene.audit
        standings = {key: it for key, post in memory.posts.items() if (it := self.scene.standing(post))}
        # What has merely grown old keeps its words.
        erased = {key for key, it in memory.posts.items() if key not in standings and it.last_at >= audit.window.since}
        for key, post in memory.posts.items():
            standing = standings.get(key)
            if post.message_id and (standing or key in erased):
                with self.trying("edit a card"):
                    if not self._edit(post, self._card(standing) if standing else cards.GONE):
                        post.message_id = None
                        _owe_again(standing)
        for board in memory.boards:
            listed = [standings[key] for key in board.posts if key in standings]
            draft = cards.board(listed, board.posts, audit) if listed else cards.GONE
            if (listed or erased.intersection(board.posts)) and not self._edit(board, draft):
                for standing in (it for it in listed if it.post.board == board.message_id):
                    standing.post.board = None
                    _owe_again(standing)
        memory.posts = {key: standing.post for key, standing in standings.items()}
        memory.boards = [it for it in memory.boards if any(it.message_id == own.board for own in memory.posts.values())]

    def _edit(self, sent: AlarmCard | Board, draft: Draft) -> bool:
        """False if the owner has deleted the message."""
        if sent.message_id and sent.shown != (checksum := draft.checksum):
            try:
                self.api.edit(self.owner, sent.message_id, draft)
            except MessageGone:
                return False
            sent.shown = checksum
            self.save()
        return True

    # Everything else

    def _tell_health(self) -> None:
        memory = self.memory
        lasted = span(self.workspace.now() - memory.watch.failing_since)
        if memory.health == "failing" and self.problem:  # one that is over by now is not worth a sound
            warning = f"⚠️ The bot's audit has been failing for {lasted}, so alarms may be missed."
            cause = self.worded(clip(self.problem, 600))
            self.say(Draft([Styled(warning, "b"), Styled(cause)]), sound=True)
        elif memory.health == "recovered":
            self.explain(f"The bot's audit is working again, after {lasted}, and has read what it missed.")
        else:
            return
        memory.health = None
        self.save()

    def _release(self) -> None:
        """The gate's own records say what is still owed."""
        while self._releases:
            batch = self._releases[: 6 if len(self._releases) > MOST_APART else 1]
            sound = any(it.lead.grade in ("act", None) for it in batch)
            self._releases = self._releases[len(batch) :]  # the next tick finds them again if this fails
            self.say(released(batch, self.workspace.now()), sound=sound)
            mark_released(self.workspace, batch)

    def _send_digest(self, since: int) -> None:
        gate, problem = list[str](), self.problem
        try:
            gate += map(self.worded, kept_back(self.workspace, since + 1, self.memory.watch.heartbeat + 1).lines())
        except AuditError as error:
            problem = problem or str(error)
        self.say(digest(self.scene, self.memory, since, gate, problem and self.worded(problem)))
        self.memory.digest_since = None
        self.save()

    def _tell_troubles(self) -> None:
        now = self.workspace.now()
        if due := [it for it in self._troubles if it not in self._told_of or self._told_of[it].is_due(now)]:
            self.explain(*(f"⚠️ {trouble}" for trouble in due), sound=True)
        for trouble in due:
            self._told_of.setdefault(trouble, Ladder(now)).climb(now, Thresholds().reminder_hours)
        self._troubles.clear()


def _is_loud(standing: Standing) -> bool:
    return standing.post.is_loud and standing.needs_owner


def _owe_again(standing: Standing | None) -> None:
    """Deleting a message does not dismiss an alarm."""
    if standing and standing.needs_owner and not standing.post.message_id:
        standing.post.owed = standing.post.owed or "card"
