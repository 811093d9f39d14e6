"""What is stored of one message."""

import pytest
from telethon import types as t

from audit.model.history import GENERAL, Message
from tests.telegram.world import date, rich


@pytest.fixture
def bot(world):
    return world.bot("Hermes")


@pytest.fixture
def forum(world):
    return world.forum("Fleet")


def plain(text):
    return t.TextPlain(text)


def words(text):
    return t.TextWithEntities(text, [])


def test_a_message_keeps_its_sender_reply_reactions_edit_and_flags(world, bot, forum, pull, stored):
    ops = forum.topic("Ops")
    question = ops.post(world.owner, "Status?")
    flags = {"silent": True, "mentioned": True, "fwd_from": t.MessageFwdHeader(date(1)), "media": t.MessageMediaPhoto()}
    card = ops.post(bot, "Draft", at=world.now - 9, reply_to=question, **flags)
    forum.edit(card, "**Disk** full 🔥", at=world.now - 5)
    forum.react(card, "👀")
    pull()

    held = stored(forum)
    assert held[card.id] == Message(
        *(forum.id, card.id, ops.id, world.now - 9, bot.id, "**Disk** full 🔥", question.id),
        forwarded=True,
        outgoing=False,
        silent=True,
        mentioned=True,
        edited_at=world.now - 5,
        media="photo",
        reactions={"👀": 1},
        owner_reacted=True,
    )
    assert (held[question.id].reply_to, held[question.id].outgoing) == (None, True)


@pytest.mark.parametrize(
    ("header", "topic_id", "reply_to"),
    [
        (t.MessageReplyHeader(reply_to_msg_id=40, reply_to_top_id=30), GENERAL, 40),
        (t.MessageReplyHeader(forum_topic=True, reply_to_msg_id=30, reply_to_top_id=30), 30, None),
        (t.MessageReplyHeader(forum_topic=True, reply_to_msg_id=40, reply_to_top_id=30), 30, 40),
        (t.MessageReplyHeader(reply_to_msg_id=40, reply_to_peer_id=t.PeerChannel(9)), GENERAL, None),
        (t.MessageReplyStoryHeader(t.PeerUser(9), 1), GENERAL, None),
    ],
    ids=["thread in General", "post in a topic", "reply in a topic", "quote of another chat", "reply to a story"],
)
def test_the_reply_header_gives_the_topic_and_the_parent(bot, forum, pull, stored, header, topic_id, reply_to):
    forum.post(bot, "Hello").reply_to = header
    pull()
    (message,) = stored(forum).values()
    assert (message.topic_id, message.reply_to) == (topic_id, reply_to)


def test_rich_messages_polls_and_checklists_become_text(bot, forum, pull, stored):
    row = t.PageTableRow([t.PageTableCell(text=plain("db1")), t.PageTableCell(text=plain("97%"))])
    blocks = [
        t.PageBlockHeading1(t.TextConcat([t.TextCustomEmoji(1, "🚨"), plain(" "), t.TextBold(plain("CRITICAL"))])),
        t.PageBlockDivider(),
        t.PageBlockDetails([t.PageBlockList([t.PageListItemText(t.TextUrl(plain("log"), "x", 0))])], plain("More")),
        t.PageBlockTable(t.TextEmpty(), [row]),
        t.PageBlockList([t.PageListItemText(plain("Retry"), True, True), t.PageListItemText(plain("Call"), True)]),
    ]
    poll = t.Poll(1, words("Roll back?"), [t.PollAnswer(words("Yes"), b"0")], 0)
    forum.post(bot, rich_message=t.RichMessage(blocks, [], []))
    forum.post(bot, media=t.MessageMediaPoll(poll, t.PollResults()))
    todo = t.TodoList(words("Release"), [t.TodoItem(1, words("Tag")), t.TodoItem(2, words("Ship"))])
    forum.post(bot, media=t.MessageMediaToDo(todo, [t.TodoCompletion(1, t.PeerUser(bot.id), date(1))]))
    pull()
    texts = [message.text for message in stored(forum).values()]
    assert texts == [
        "🚨 CRITICAL\nMore\nlog\ndb1 | 97%\n[x] Retry\n[ ] Call",
        "Roll back?\nYes",
        "Release\n[x] Tag\n[ ] Ship",
    ]


def test_the_rest_of_a_long_rich_message_is_asked_for_until_it_is_held(telegram, bot, forum, pull, stored):
    card = forum.post(bot, rich_message=rich("Start", part=True))
    forum.whole_rich_messages[card.id] = rich("Start", "End")
    telegram.fail("messages.GetRichMessage", "MESSAGE_ID_INVALID")

    texts = [pull() and stored(forum)[card.id].text for _ in range(3)]

    assert texts == ["Start", "Start\nEnd", "Start\nEnd"]
    assert telegram.log.count("messages.GetRichMessage") == 2


def test_senders_are_the_owner_people_bots_or_unknown(world, workspace, bot, forum, pull, stored):
    for sender in (world.owner, world.person("Fran"), bot, world.channel("News"), world.person(None, deleted=True)):
        forum.post(sender, "Hello")
    forum.post(None, "From an anonymous admin")
    pull()

    with workspace.archive() as archive:
        senders = archive.senders.all()
    kinds = [senders[message.sender_id].kind for message in stored(forum).values()]
    assert kinds == ["owner", "human", "bot", "unknown", "unknown", "unknown"]


def test_a_reaction_is_the_owners_only_where_telegram_says_so(bot, forum, pull, stored):
    others, unknown = forum.post(bot, "One"), forum.post(bot, "Two")
    for message in (others, unknown):
        forum.react(message, by_owner=False)
    unknown.reactions.min = True
    pull()
    assert [message.owner_reacted for message in stored(forum).values()] == [False, None]
