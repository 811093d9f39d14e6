"""The buttons. After a kill Telegram offers a press again, so each does the same however often it comes."""

from dataclasses import replace
from zlib import crc32

from telegram import CallbackQuery

from audit.commands.ask.answer import Answer, ask
from audit.commands.bot.courier import Courier
from audit.commands.bot.draft import LONGEST_TEXT, Attachment, Button, Draft, Styled, size_of
from audit.commands.bot.handoff import agent_for, hand_over
from audit.commands.bot.memory import FixRequest
from audit.commands.bot.scene import Standing
from audit.commands.gate.held import dismiss, lift_dismissals
from audit.commands.replay.brief_view import render_brief
from audit.commands.replay.briefs import brief_on
from audit.commands.rule.book import Book
from audit.commands.rule.view import confirmation
from audit.delivery.decisions import Dismissal
from audit.delivery.step import Rules, step
from audit.errors import AuditError
from audit.model.cards import Card, Grade
from audit.model.conditions import Ruling

_OUT_OF_DATE = "That message is out of date. /now shows what needs you."
_GRADES: dict[Grade, str] = {"act": "Worth waking me", "watch": "Can wait", "fyi": "Noise"}


def ruling_buttons(card: Card) -> list[Button]:
    """They name the very words that were shown, since a card can be edited before one is pressed."""
    if card.wording.status == "resolved":
        return []
    place = f"{card.chat_id}:{card.message_ids[0]}:{_checksum(card)}"
    return [Button(label, f"rule:{grade}:{place}") for grade, label in _GRADES.items()]


class Press:
    def __init__(self, courier: Courier, query: CallbackQuery) -> None:
        self._courier, self._query = courier, query
        self._workspace, self._memory = courier.workspace, courier.memory
        self._message_id = query.message.message_id if query.message else None

    def act(self) -> None:
        self._memory.behind = True
        match (self._query.data or "").split(":"):
            case ["fix", *key] if standing := self._standing(":".join(key)):
                self._fix(standing)
            case ["dismiss", *key] if standing := self._standing(":".join(key)):
                self._toast(self._dismiss(standing))
            case ["reopen", *key] if standing := self._standing(":".join(key)):
                self._reopen(standing)
                self._toast("Reopened.")
            case ["show", *key] if standing := self._standing(":".join(key)):
                self._toast("")
                self._courier.tell(standing, sound=False)
            case ["dismiss-all"] if standings := self._on_board():
                for standing in standings:
                    self._dismiss(standing)
                self._toast("Dismissed. One that gets worse will still tell you.")
            case ["reopen-all"] if standings := self._on_board():
                for standing in (it for it in standings if it.status == "dismissed"):
                    self._reopen(standing)
                self._toast("Reopened.")
            case ["rule", word, chat, message, checksum] if grade := next((it for it in _GRADES if it == word), None):
                self._rule(grade, int(chat), int(message), checksum)
            case ["undo", id, at]:
                self._undo(int(id), int(at))
            case _:
                self._toast(_OUT_OF_DATE)

    def _toast(self, text: str) -> None:
        self._courier.api.toast(self._query, text)

    def _standing(self, key: str) -> Standing | None:
        """A button of an earlier alarm must not act on the present one."""
        post = self._memory.posts.get(key)
        return self._courier.scene.standing(post) if post and post.is_latest else None

    def _on_board(self) -> list[Standing]:
        keys = (key for it in self._memory.boards if it.message_id == self._message_id for key in it.posts)
        return list(filter(None, map(self._standing, keys)))

    # A card's buttons

    def _dismiss(self, standing: Standing) -> str:
        post = standing.post
        if post.has_grown:  # the owner dismissed it as it was
            return "Not dismissed: it has just got worse."
        if standing.needs_owner:
            self._hush(standing)
            post.dismissed, post.reopened, post.owed = True, False, None
        return "Dismissed. It will tell you if it gets worse."

    def _reopen(self, standing: Standing) -> None:
        if standing.status == "lowered":
            self._add_ruling(standing.lead.card, "act")
        self._hush(standing, undo=True)
        standing.post.dismissed = False
        standing.post.reopened |= standing.status == "recovered" or "accept" in standing.condition.marks

    def _hush(self, standing: Standing, *, undo: bool = False) -> None:
        self._step(Dismissal(standing.condition.id, undo))
        with self._courier.trying("tell the gate of a dismissal"):
            if undo:
                lift_dismissals(self._workspace, (it.card for it in standing.condition.cards))
            else:
                dismiss(self._workspace, standing.condition)

    def _step(self, event: Dismissal) -> None:
        watch = self._memory.watch
        step(watch.delivery, event, self._workspace.now(), Rules.ladder(self._workspace.thresholds))
        watch.rests_until = 0

    def _fix(self, standing: Standing) -> None:
        post, workspace = standing.post, self._workspace
        if post.fix and post.fix.taken:
            return self._toast(f"The brief was already sent to {post.fix.agent or 'you'}.")
        if not standing.needs_owner:
            return self._toast("It no longer needs you. Reopen it first.")
        with workspace.archive() as archive:
            agent = agent_for(workspace, archive, standing.lead.card.room)
        self._toast(f"Sending the brief to {agent}." if agent else "Writing the brief.")
        brief = self._brief(standing)
        post.fix = FixRequest(at=workspace.now(), agent=agent)
        self._courier.save()
        if agent:
            hand_over(workspace, agent, brief, f"forum-audit-{self._courier.api.id}-{post.condition}-{post.since}")
        else:
            self._courier.say(_to_paste(brief, post.condition), reply_to=post.message_id)
        post.fix.taken = True
        if not post.has_grown:  # it is answered, and rests as a dismissed one would
            self._step(Dismissal(post.condition))
            post.owed = None
        if track := self._memory.watch.delivery.tracks.get(post.condition):
            track.fix_asked = True
        return None

    def _brief(self, standing: Standing) -> str:
        query = replace(self._courier.query, offline=True)
        answer = ask(self._workspace, query, standing.condition.id, in_haste=False)
        if not isinstance(answer, Answer):
            raise AuditError(_OUT_OF_DATE)
        brief, audit = brief_on(self._workspace, query, answer)
        return self._workspace.addressed(render_brief(brief, audit.window))

    # An answer's buttons

    def _rule(self, grade: Grade, chat_id: int, message_id: int, checksum: str) -> None:
        with self._workspace.archive() as archive:
            card = next((it for it in archive.cards.in_message(chat_id, message_id) if _checksum(it) == checksum), None)
        if not card:
            return self._toast("That card has changed since, or was erased. Send it again.")
        self._toast(f"Ruled {grade}.")
        ruling, words = self._add_ruling(card, grade)
        first, *rest = words.splitlines()
        lines = [Styled(first, "b"), *(Styled(self._courier.worded(it)) for it in rest)]
        draft = Draft(lines, [[Button("Undo", f"undo:{ruling.id}:{ruling.at}")]])
        self._courier.say(draft, reply_to=self._message_id)
        return None

    def _add_ruling(self, card: Card, grade: Grade) -> tuple[Ruling, str]:
        with self._workspace.archive() as archive:
            book = Book(self._workspace, archive)
            draft, last = book.draft([card], grade, None), book.rulings()[-1:]
            made = last if last and replace(last[0], id=None, at=draft.at) == draft else book.add([draft])
            self._courier.look_again()
            return made[0], confirmation(book.listing(made)[0], self._workspace)

    def _undo(self, id: int, at: int) -> None:
        with self._workspace.archive() as archive:
            book = Book(self._workspace, archive)
            book.remove([it for it in book.rulings() if (it.id, it.at) == (id, at)])
        self._courier.look_again()
        self._toast("Undone.")
        if self._message_id:
            self._courier.api.edit(self._courier.owner, self._message_id, Draft([Styled(f"Ruling r{id} was undone.")]))


def _to_paste(brief: str, condition: str) -> Draft:
    """A tap copies a code block. A brief that does not fit in one comes whole, as a file."""
    ask = Styled("Paste this to the agent that owns the room:")
    if size_of(brief) < LONGEST_TEXT - 100:
        return Draft([ask, Styled(brief.strip(), "pre")])
    return Draft([ask], attachment=Attachment(f"fix-{condition}.md", brief))


def _checksum(card: Card) -> str:
    return f"{crc32(card.text.encode()):x}"
