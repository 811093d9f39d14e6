"""What the owner sends: a command, a link, a forwarded card or words from one. Each gets its command's own page."""

from collections.abc import Collection
from dataclasses import replace
from difflib import SequenceMatcher
from operator import itemgetter

import telegram

from audit.cards.formats.forum_audit import BOT_SIGNATURE
from audit.commands.ask.answer import Answer, Matches, NoSuchCard, about_message, ask
from audit.commands.ask.overview import overview
from audit.commands.ask.overview_view import overview_page
from audit.commands.ask.view import answer_page, matches_page, pasted_page
from audit.commands.bot.courier import Courier
from audit.commands.bot.draft import Attachment, Button, Draft, Styled, plain
from audit.commands.bot.pages import page_lines
from audit.commands.bot.presses import ruling_buttons
from audit.commands.grade import grade_loose
from audit.errors import AuditError, UsageError
from audit.home.scope import find_owner
from audit.judge.choice import judges_named
from audit.model.history import CHANNEL_OFFSET, Message
from audit.pipeline import Auditor, auditing
from audit.render.page import Page
from audit.text.links import parse_link
from audit.text.phrases import clip
from audit.text.secrets import cause_of, mask_secrets

HELP = plain(
    "I tell you what needs you, and nothing else with sound, so you can mute the loud rooms.",
    "Forward a card, or send its link, its id or words from it, and I say whether its urgency was right.",
    "/now: what needs you, and what came overnight",
    "/review [MONTH]: the alarm-fatigue review, as a file",
    "/volume [NAME]: who fills an owner's rooms, or one room",
)
_OWN = plain("That is my own message, and those are never graded. To act on an alarm, use the buttons on its card.")
_WORDS_IN_A_CARD = 5
_SAME_TEXT = 0.8


class OwnerQuestion:
    def __init__(self, courier: Courier, message: telegram.Message) -> None:
        self._courier, self._message, self._workspace = courier, message, courier.workspace
        self._text = (message.text or message.caption or "").strip()
        # While pulls fail, an answer from the archive is better than none.
        self._query = replace(courier.query, offline=courier.query.offline or bool(courier.problem))

    def answer(self) -> None:
        try:
            draft = self._draft()
        except AuditError as error:  # what was not found may only be missing from the archive
            draft = plain(self._courier.worded(clip(cause_of(error), 1000)))
        if self._courier.problem and draft not in (HELP, _OWN):
            draft = draft._replace(
                lines=[Styled("The last pull failed, so this may be out of date.", "i"), *draft.lines]
            )
        self._courier.say(draft, reply_to=self._message.message_id)

    def _draft(self) -> Draft:
        message, text = self._message, self._text
        if text.endswith(BOT_SIGNATURE):
            return _OWN
        if message.forward_origin:
            return self._forwarded(message.forward_origin)
        if text.startswith("/"):
            word, *rest = text.split()
            return self._command(word.partition("@")[0].lower(), " ".join(rest))
        if (other := message.external_reply) and other.chat and other.message_id:
            return self._about(_link(other.chat.id, other.message_id))
        if (replied := message.reply_to_message) and (replied.text or "").endswith(BOT_SIGNATURE) and " " in text:
            return plain("A reply does not stop reminders. Press Dismiss on the card.")
        return self._typed(text) if text else HELP

    def _command(self, command: str, argument: str) -> Draft:
        match command:
            case "/now":
                return Draft(self._lines(overview_page(overview(self._workspace, self._query))))
            case "/review":
                return self._review(argument or None)
            case "/volume":
                return self._volume(argument.strip("\"'“”„"))
        return HELP

    def _review(self, month: str | None) -> Draft:
        from audit.commands.review.month import run_review  # loads the charts' library
        from audit.commands.review.page import screen_page
        from audit.commands.review.web import render_review

        review = run_review(self._workspace, self._query, month)
        window = review.audit.window
        html = render_review(review, self._workspace.addressed)
        file = Attachment(f"review-{window.local(window.since):%Y-%m}.html", html)
        return Draft(self._lines(replace(screen_page(review), sections=())), attachment=file)

    def _volume(self, name: str) -> Draft:
        from audit.commands.volume.check import VolumeQuery, run_volume
        from audit.commands.volume.page import volume_page

        try:
            asked = VolumeQuery(self._query, find_owner(self._workspace.config.owners, name) if name else None)
        except UsageError:
            asked = VolumeQuery(replace(self._query, rooms=(name,)))
        return Draft(self._lines(volume_page(run_volume(self._workspace, asked), brief=True)))

    def _typed(self, text: str) -> Draft:
        """A short question around a link asks about the link. A pasted card may hold one too, and is itself meant."""
        words = text.split()
        links = [word for word in (it.rstrip(".,?!") for it in words) if (to := parse_link(word)) and to.message_id]
        if len(links) == 1 and len(words) <= 2 * _WORDS_IN_A_CARD:
            return self._about(links[0])
        try:
            return self._about(text)
        except NoSuchCard:
            if len(words) < _WORDS_IN_A_CARD:
                raise
        return self._pasted()

    def _forwarded(self, origin: telegram.MessageOrigin) -> Draft:
        with auditing(self._workspace, self._query) as auditor:
            original = self._original(auditor, origin)
            found = about_message(auditor, original) if original else None
        return self._answered(found) if found else self._pasted()

    def _original(self, auditor: Auditor, origin: telegram.MessageOrigin) -> Message | None:
        """A forward names no chat or message, so it is known by its second, its text and, unless hidden, its sender."""
        at, words = int(origin.date.timestamp()), self._text.split()
        sender = origin.sender_user.id if isinstance(origin, telegram.MessageOriginUser) else None
        then = (it for chat_id in auditor.scope.chats for it in auditor.archive.messages.between(chat_id, at, at + 1))
        # The two APIs do not spell a formatted text quite alike.
        alike = [
            (SequenceMatcher(None, it.text.split(), words, autojunk=False).ratio(), it)
            for it in then
            if sender in (None, it.sender_id)
        ]
        likeness, best = max(alike, key=itemgetter(0), default=(0, None))
        return best if likeness >= _SAME_TEXT else None

    def _pasted(self) -> Draft:
        if not self._text:
            return plain("That message has no text to grade.")
        found, gaps = grade_loose(self._workspace, [self._text], judges_named(self._workspace, self._query.judge))
        lines = self._lines(pasted_page(found[self._text], mask_secrets(self._text))) if found else []
        return Draft(
            [
                *lines,
                Styled("It was found in no audited chat, so there is nothing to rule on."),
                *(Styled(self._courier.worded(it.reason)) for it in gaps),
            ]
        )

    def _about(self, question: str) -> Draft:
        found = ask(self._workspace, self._query, question)
        return Draft(self._lines(matches_page(found))) if isinstance(found, Matches) else self._answered(found)

    def _answered(self, answer: Answer) -> Draft:
        post = self._courier.memory.post_on(answer.condition.id)
        rows = [ruling_buttons(answer.judged.card), [Button("Show its card", f"show:{post.key}")] if post else []]
        return Draft(self._lines(answer_page(answer), without={"Disagree"}), [row for row in rows if row])

    def _lines(self, page: Page, without: Collection[str] = ()) -> list[Styled]:
        return page_lines(page.reworded(self._courier.worded), without)


def _link(chat_id: int, message_id: int) -> str:
    return f"https://t.me/c/{CHANNEL_OFFSET - chat_id}/{message_id}"
