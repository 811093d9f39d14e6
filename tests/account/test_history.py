"""Pulls that build on each other, and what they cost."""

import random
from dataclasses import replace

import pytest

from audit.errors import AuditError
from audit.home.query import Query
from audit.model.history import Message, Reach
from audit.progress import Progress
from audit.sources import account
from audit.sources.account import connection
from audit.text.links import Link
from tests.account.pulled import DAY, HISTORY, clean_pull, contents, fill


@pytest.fixture
def forum(world):
    forum = world.forum("Fleet")
    for title in ("Ops", "Builds"):
        forum.topic(title)
    return forum


@pytest.mark.parametrize("messages", [0, 1, 99, 100, 101, 1250])
def test_n_messages_cost_at_most_n_over_100_plus_3_history_requests(telegram, forum, pull, stored, messages):
    fill(forum, messages)
    pull(days=500)
    assert telegram.log.count(HISTORY) <= messages / 100 + 3

    fill(forum, 400, days=0)
    pull()
    telegram.log.clear()
    fill(forum, messages, days=0)
    assert pull().chats[0].new_messages == messages
    assert telegram.log.count(HISTORY) <= messages / 100 + 3
    assert stored(forum).keys() == forum.messages.keys()


def test_nothing_new_costs_13_requests_in_all(telegram, forum, pull):
    fill(forum, 1000)
    pull()
    telegram.log.clear()
    pull()
    assert (len(telegram.log), telegram.log.count(HISTORY)) == (13, 3)


def test_an_earlier_window_widens_backwards_and_skips_what_is_held(telegram, world, forum, pull, stored):
    fill(forum, 2000, days=100)
    assert pull(days=80).chats[0].reach == Reach(world.now - 80 * DAY, world.now)
    assert len(stored(forum)) == 1600
    telegram.log.clear()

    assert pull(days=90).chats[0].new_messages == 200
    assert telegram.log.count(HISTORY) == 3 + 3
    assert pull(days=1).chats[0].reach.since == world.now - 90 * DAY
    assert pull(days=500).chats[0].reach.since == 0


def test_a_long_pause_leaves_a_gap_that_the_reach_admits_and_a_wider_pull_fills(world, forum, pull, stored):
    fill(forum, 400)
    pull(days=500)
    world.now += 60 * DAY
    fill(forum, 600, days=59)

    assert pull().chats[0].reach.since == world.now - 30 * DAY
    assert pull(days=70).chats[0].reach.since == 0
    assert stored(forum).keys() == forum.messages.keys()


def test_recent_edits_reactions_and_deletions_are_noticed_and_older_ones_are_not(workspace, forum, pull, stored):
    cards = fill(forum, 600)
    pull()
    forum.edit(cards[-250], "Fixed")
    forum.react(cards[-150])
    forum.delete(cards[-1], cards[-101], cards[0])
    pull()

    held = stored(forum)
    assert held[cards[-250].id].text == "Fixed"
    assert held[cards[-150].id].owner_reacted
    assert [message.text for message in held.values() if message.deleted] == ["Card 499", "Card 599"]
    with workspace.archive() as archive:
        assert sum(tally.unread for tally in archive.messages.tally(Query().window(workspace))) == 598


def test_a_pull_replaces_an_import_of_the_same_message(workspace, forum, pull, stored):
    (card,) = fill(forum, 1)
    with workspace.archive() as archive:
        archive.messages.put([Message(forum.id, card.id, -1, int(card.date.timestamp()), 5, "Exported")], "export")
    pull()
    assert [(it.text, it.topic_id) for it in stored(forum).values()] == [("Card 0", 1)]


def test_erased_messages_can_be_pulled_again(telegram, world, workspace, forum, pull):
    fill(forum, 900)
    pull()
    with workspace.archive() as archive:
        archive._db.execute("DELETE FROM messages WHERE at < ?", (world.now - 15 * DAY,))
    pull()
    assert contents(workspace) == clean_pull(telegram, workspace)


@pytest.mark.parametrize("seed", range(8))
def test_pulling_in_pieces_equals_pulling_at_once(telegram, world, workspace, forum, pull, seed):
    chance = random.Random(seed)
    cards = fill(forum, 900, days=40)
    unsent = {card.id: forum.messages.pop(card.id) for card in cards}
    while unsent:
        for id in list(unsent)[: chance.randint(1, 400)]:
            forum.messages[id] = unsent.pop(id)
        telegram.page_size = chance.randint(30, 100)
        if chance.random() < 0.5:
            telegram.fail(HISTORY, "FLOOD_WAIT_9000", after=chance.randint(0, 3))
        pull(days=chance.randint(1, 30))
    while pull().problems:
        pass
    assert contents(workspace) == clean_pull(telegram, workspace)


def test_pages_are_paced_and_the_wait_is_shown(monkeypatch, workspace, forum):
    class Notes(Progress, list):
        note = list.append

    async def no_sleep(seconds):
        pass

    fill(forum, 450)
    workspace.config_path.write_text("[thresholds]\npages_per_30_seconds = 4\n")
    monkeypatch.setattr(connection, "sleep", no_sleep)
    workspace = replace(workspace, progress=Notes())
    with workspace.archive() as archive:
        account.pull(workspace, archive, Query(), 0)
    assert [note.endswith("s to stay under Telegram's rate limit.") for note in workspace.progress] == [True, True]


@pytest.mark.parametrize("page_size", [100, 7])
def test_a_linked_message_of_any_age_is_fetched_without_moving_the_cursor(
    telegram, workspace, forum, pull, stored, page_size
):
    cards = fill(forum, 1000, days=100)
    pull(days=10)
    before = contents(workspace)
    telegram.page_size = page_size

    with workspace.archive() as archive:
        account.fetch_around(workspace, archive, Link(str(forum.id), None, cards[200].id))

    assert {cards[199].id, cards[200].id} <= stored(forum).keys()
    assert all(contents(workspace)[table] == before[table] for table in ("spans", "chats"))
    telegram.page_size = 100
    pull(days=100)
    assert contents(workspace) == clean_pull(telegram, workspace, days=100)


def test_a_link_into_a_chat_that_is_private_now_says_so(workspace, forum):
    forum.forbidden = True
    with workspace.archive() as archive, pytest.raises(AuditError, match=r"Fleet.*private now"):
        account.fetch_around(workspace, archive, Link(str(forum.id), None, 5))
