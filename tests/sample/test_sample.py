"""The sample fleet holds the story that the demo tells, whatever a judge makes of it."""

import json
import re
from collections import Counter
from datetime import datetime
from pathlib import Path
from zoneinfo import ZoneInfo

import pytest

from audit.archive import open_archive
from audit.cards import read_notices
from audit.cards.reader import read_messages
from audit.cards.wording import word
from audit.home.config import Config
from audit.model.history import Reach
from audit.model.time import Window
from audit.progress import Progress
from audit.sources.sample import SAMPLE_ZONE, load_sample

ZONE = ZoneInfo(SAMPLE_ZONE)
SINCE, UNTIL = (int(datetime(2026, month, 1, tzinfo=ZONE).timestamp()) for month in (10, 12))
TRAINING = Path(__file__).parents[2] / "training"


@pytest.fixture(scope="module")
def archive(tmp_path_factory):
    with open_archive(tmp_path_factory.mktemp("sample") / "owner.sqlite") as archive:
        load_sample(archive)
        read_messages(archive, Config(), SINCE, UNTIL, Progress())
        yield archive


@pytest.fixture(scope="module")
def cards(archive):
    return archive.cards.between(SINCE, UNTIL)


def messages_of(archive):
    return [message for chat_id in archive.chats.all() for message in archive.messages.between(chat_id, 0, 2**40)]


def room_called(archive, title):
    return next(key for key, topic in archive.chats.topics().items() if topic.title == title)


def test_it_covers_exactly_two_months(archive):
    messages = messages_of(archive)
    assert set(archive.chats.reach().values()) == {Reach(SINCE, UNTIL)}
    assert 3000 <= len(messages) <= 4500
    assert all(SINCE <= message.at < UNTIL for message in messages)
    assert len({(message.chat_id, message.topic_id) for message in messages}) == len(archive.chats.topics()) == 13
    assert archive.state.identity().source == "sample"


def test_every_load_is_the_same(archive, tmp_path):
    with open_archive(tmp_path / "again.sqlite") as again:
        load_sample(again)
        assert messages_of(again) == messages_of(archive)
        assert again.watermarks.history(0) == archive.watermarks.history(0)


def test_no_placeholder_is_left_unfilled(archive):
    assert not [it.text for it in messages_of(archive) if re.search(r"""\{(?!["'])|\[split]""", it.text)]


def test_it_is_as_long_winded_as_real_fleets_in_few_distinct_texts(cards):
    lengths = sorted(len(card.body) for card in cards)
    assert lengths[len(lengths) // 2] >= 250
    assert lengths[-len(lengths) // 20] >= 900
    assert len({card.body for card in cards if len(card.body) >= 250}) <= 80


def test_the_second_reader_holds_their_own_forum_and_their_own_read_state(archive, tmp_path):
    with open_archive(tmp_path / "robin.sqlite") as theirs:
        load_sample(theirs, "robin")
        assert [chat.title for chat in theirs.chats.all().values()] == ["Birch Dental"]
        kinds = {it.name: it.kind for it in theirs.senders.all().values()}
        assert kinds == {"Robin Specimen": "owner", "Sam Sample": "human", "Clerk": "bot", "Molar": "bot"}
        desk = room_called(archive, "Front desk")
        assert (theirs.watermarks.latest()[desk].muted, archive.watermarks.latest()[desk].muted) == (True, False)


def test_every_class_of_message_is_there_and_most_are_cards(archive):
    classes = Counter()
    for tally in archive.messages.tally(Window(SINCE, UNTIL, ZONE)):
        classes[tally.kind] += tally.messages
    assert set(classes) == {"card", "progress", "conversation", "human"}
    assert classes["card"] > 0.8 * classes.total()


def test_read_state_has_a_history_that_never_goes_back(archive):
    history = archive.watermarks.history(0)
    marks = [mark.read_up_to for mark in history if mark.room == room_called(archive, "Agent Runs")]
    assert len(marks) > 20
    assert marks == sorted(marks)
    latest = archive.watermarks.latest()
    assert {mark.last_seen for mark in latest.values()} == {UNTIL - 1}
    assert [room for room, mark in latest.items() if mark.muted] == [room_called(archive, "Backups")]
    assert [room for room, mark in latest.items() if mark.never_opened] == [room_called(archive, "Vendor Mail")]


def test_the_quiet_outage_lies_unread_in_the_loudest_room(archive, cards):
    outage = [card for card in cards if "no longer accepts my password" in card.text]
    [(loudest, _)] = Counter(card.room for card in cards).most_common(1)
    mark = archive.watermarks.latest()[loudest]
    assert {(card.room, card.claimed, mark.leaves_unread(card.message_ids[0])) for card in outage} == {
        (loudest, "routine", True)
    }


def test_the_halt_counts_up_and_nobody_answers(archive, cards):
    halts = [card for card in cards if "guardrail" in card.text]
    assert [card.occurrence for card in halts] == list(range(1, 55))
    assert not archive.messages.answered() & {(card.chat_id, card.message_ids[0]) for card in halts}


def test_the_disk_fills_is_answered_and_recovers(archive, cards):
    first, *_, worst, recovery = (card for card in cards if card.source.format == "netdata")
    assert (first.figures, worst.figures, recovery.wording.status) == ((81,), (99,), "resolved")
    assert (worst.chat_id, worst.message_ids[0]) in archive.messages.answered()


def test_it_has_split_reports_and_batches(cards):
    assert {len(card.message_ids) for card in cards if card.source.job == "Weekly review"} == {3}
    assert {card.source.format for card in cards if card.part} == {"alertmanager"}


def test_none_of_its_cards_is_in_the_training_data(cards):
    def shape(body):
        return " ".join(word(body).template.casefold().split())

    lines = [line for path in TRAINING.rglob("*.jsonl") for line in path.read_text("utf-8").split("\n") if line]
    trained = {shape(notice.body) for line in lines for notice in read_notices(json.loads(line)["text"])}
    assert len(trained) > 1000
    assert not trained & {shape(card.body) for card in cards}
