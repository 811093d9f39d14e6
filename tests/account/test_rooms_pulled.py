"""Which chats and rooms a pull stores, and their read state."""

import pytest
from telethon import types

from audit.errors import UsageError
from audit.model.history import GENERAL, NO_TOPIC, Chat, Identity, Reach


def marks(workspace):
    with workspace.archive() as archive:
        return archive.watermarks.latest()


def chats(workspace):
    with workspace.archive() as archive:
        return {chat.title: chat for chat in archive.chats.all().values()}


def test_a_forum_of_250_topics_is_stored_whole_with_no_write(telegram, world, workspace, pull, stored):
    bot, forum = world.bot("Hermes"), world.forum("Fleet")
    forum.archived = forum.general.hidden = True
    topics = [forum.topic(f"Room {number}", closed=number == 7) for number in range(249)]
    posts = {topic.post(bot, f"In {topic.title}").id: topic.id for topic in [*topics, forum.general]}

    result = pull()

    assert result.identity == Identity("account", world.owner.id, False, "Olive Owner")
    assert {id: message.topic_id for id, message in stored(forum).items()} == posts
    with workspace.archive() as archive:
        held = archive.chats.topics()
    assert len(held) == len(marks(workspace)) == 250
    assert held[forum.id, GENERAL].hidden
    assert [topic.title for topic in held.values() if topic.closed] == ["Room 7"]
    assert telegram.writes == []


def test_a_long_chat_list_with_a_community_in_it_is_read_to_the_end(telegram, world, workspace, pull):
    telegram.odd_dialogs.append(types.DialogCommunity(5, types.PeerNotifySettings()))
    for number in range(230):
        world.channel(f"News {number}").post(None, "Hello", at=world.now - number // 3)
    pull()
    assert len(chats(workspace)) == 230


def test_only_forums_are_pulled_unless_named_and_a_person_is_not_even_listed(world, workspace, pull, stored):
    bot, friend = world.bot("Hermes"), world.person("Fran")
    bot_chat, private, group = world.private(bot), world.private(friend), world.group("Family")
    last = bot_chat.post(bot, "Done")
    private.post(friend, "Dinner?")
    group.post(friend, "Hello")

    assert pull().chats == ()
    assert chats(workspace).keys() == {"Hermes", "Family"}
    assert chats(workspace)["Hermes"].active_at == last.date.timestamp()

    pull("Fran", "Hermes")
    assert [len(stored(chat)) for chat in (private, bot_chat, group)] == [1, 1, 0]


def test_a_mistyped_chat_gets_the_nearest_match(world, pull):
    world.forum("Fleet")
    with pytest.raises(UsageError, match="Did you mean 'Fleet'"):
        pull("Flet")


def test_an_imported_chat_stays_imported_until_it_is_named(world, workspace, pull):
    group = world.group("Family")
    with workspace.archive() as archive:
        archive.chats.put(Chat(group.id, "Family", "group", False, "export"))
        archive.chats.put(Chat(-99, "Elsewhere", "group", False, "export"))

    assert pull().chats == ()
    assert chats(workspace)["Family"].origin == "export"
    assert [it.chat.title for it in pull("Family", "Elsewhere").chats] == ["Family"]
    assert chats(workspace)["Family"].origin == "account"


def test_a_chat_with_a_bot_has_topics_and_a_general_that_may_not_be_listed(world, workspace, pull, stored):
    bot = world.bot("Hermes", bot_forum_view=True)
    chat = world.private(bot)
    topic = chat.topic("Backups")
    inside = topic.post(bot, "In a topic")
    inside.reply_to = types.MessageReplyHeader(reply_to_msg_id=topic.id, reply_to_top_id=topic.id)
    outside = chat.post(bot, "In none")
    chat.read()
    del chat.topics[GENERAL]

    pull()

    assert {id: (it.topic_id, it.reply_to, it.sender_id) for id, it in stored(chat).items()} == {
        inside.id: (topic.id, None, bot.id),
        outside.id: (GENERAL, None, bot.id),
    }
    assert marks(workspace)[chat.id, GENERAL].read_up_to == outside.id


def test_every_pull_keeps_a_dated_watermark(world, workspace, pull):
    bot, forum = world.bot("Hermes"), world.forum("Fleet")
    ops, first_pull = forum.topic("Ops"), world.now
    first, _ = ops.post(bot, "One"), ops.post(bot, "Two")
    pull()
    world.now += 60
    ops.read(first)
    pull()

    with workspace.archive() as archive:
        history = [mark for mark in archive.watermarks.history(0) if mark.room.topic_id == ops.id]
    assert [(it.first_seen, it.read_up_to, it.server_unread, it.never_opened) for it in history] == [
        (first_pull, 0, 2, True),
        (first_pull + 60, first.id, 1, False),
    ]


@pytest.mark.parametrize(
    ("topic", "chat", "default", "muted"),
    [
        (None, None, False, False),
        (None, None, True, True),
        (None, 3600, False, True),
        (None, -3600, True, False),
        ("zero", 3600, True, False),
        (3600, "zero", False, True),
    ],
)
def test_mute_resolves_topic_then_chat_then_default(world, workspace, pull, topic, chat, default, muted):
    forum = world.forum("Fleet")
    for room, setting in ((forum.general, topic), (forum, chat)):
        if setting is not None:
            room.mute(0 if setting == "zero" else world.now + setting)
    world.muted_by_default = {"Chats"} if default else {"Users", "Broadcasts"}
    pull()
    assert marks(workspace)[forum.id, GENERAL].muted is muted


def test_members_are_stored_for_small_groups_only(world, workspace, pull):
    quiet = world.person("Quinn")
    forum, group, crowd = world.forum("Fleet"), world.group("Family"), world.forum("Crowd")
    forum.members.append(quiet)
    group.members.append(quiet)
    crowd.members += [world.person(f"Fan {number}") for number in range(250)]

    pull("Fleet", "Family", "Crowd")

    with workspace.archive() as archive:
        assert archive.chats.members(forum.id) == archive.chats.members(group.id) == {world.owner.id, quiet.id}
        assert archive.chats.members(crowd.id) == set()
        assert {it.name: it.kind for it in archive.senders.all().values()} == {"Olive Owner": "owner", "Quinn": "human"}


def test_optional_facts_that_telegram_refuses_become_unknown(telegram, world, workspace, pull):
    world.forum("Fleet")
    group = world.group("Family")
    for name in ("account.GetNotifySettings", "channels.GetParticipants", "messages.GetFullChat"):
        telegram.fail(name, "CHAT_ADMIN_REQUIRED")

    result = pull("Fleet", "Family")

    assert [it.reach for it in result.chats] == [Reach(0, world.now)] * 2
    assert marks(workspace)[group.id, NO_TOPIC].muted is None


def test_messages_move_to_general_when_a_group_turns_topics_on(world, pull, stored):
    bot, chat = world.bot("Hermes"), world.supergroup("Fleet")
    for number in range(450):
        chat.post(bot, f"Card {number}")
    pull("Fleet")
    chat.entity.forum = True
    pull("Fleet")
    assert {message.topic_id for message in stored(chat).values()} == {GENERAL}
