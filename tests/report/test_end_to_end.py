"""`report` and `ask` through the real Telethon client, the loopback server and the real judge."""

import json
import stat

import pytest

import audit
from audit.model.time import DAY, HOUR
from tests.fleet import hermes
from tests.telegram.world import rich

OUTAGE = hermes("backup", "The backup did not run. The last good snapshot is 9 days old.")
ROUTINE = hermes("sales", "🚨 CRITICAL: Daily sales report: 14 orders, revenue $1,200.", "5" * 12)


@pytest.fixture
def forum(telegram):
    """250 topics with one routine card each. The last is never opened, and also holds an outage in a rich message."""
    world = telegram.world
    bot, chat = world.bot("Hermes"), world.forum("Fleet")
    topics = [chat.topic(f"Topic {number}") for number in range(250)]
    for topic in topics:
        card = topic.post(bot, ROUTINE, at=world.now - 2 * DAY)
        if topic is not topics[-1]:
            topic.read(card)
    topics[0].post(world.owner, "why so loud?", at=world.now - DAY)
    topics[-1].post(bot, "", rich_message=rich(OUTAGE), at=world.now - 3 * HOUR)
    return chat, topics


def link_to(chat, message):
    return f"https://t.me/c/{chat.entity.id}/{message.id}"


def test_report_counts_a_large_forum_exactly_and_writes_nothing_to_telegram(telegram, forum, cli, home):
    result = cli("report", "--json")

    document = json.loads(result.stdout)
    assert result.exit_code == 0
    assert document["identity"] == {"source": "account", "user_id": telegram.world.owner.id, "is_bot": False}
    assert [document["coverage"][key] for key in ("rooms", "messages", "cards", "graded")] == [251, 252, 251, 251]
    assert (document["urgency"]["critical"], document["urgency"]["unearned"]) == (250, 250)
    assert document["unread"]["total"] == document["unread"]["loudest"][0]["unread"] == 2
    loudest = document["rooms"][0]
    assert (loudest["title"], loudest["never_opened"], loudest["cards"]) == ("Topic 249", True, 2)
    assert [(it["count"], it["verdict"]) for it in document["conditions"]] == [(1, "understated"), (250, "overstated")]
    assert {"unanswered", "muted-alarm"} <= {finding["kind"] for finding in document["findings"]}
    assert telegram.writes == []

    written = sorted((home / "reports").iterdir())
    assert [(path.suffix, stat.S_IMODE(path.stat().st_mode)) for path in written] == [(".json", 0o600), (".md", 0o600)]
    assert json.loads(written[0].read_text()) == document


def test_the_summary_leads_with_the_answer_and_fits_two_screens(telegram, forum, cli):
    lines = cli("report").stdout.splitlines()

    assert lines[1].startswith("250 of 251 cards were framed critical; 0 earned it")
    assert lines.index("Needs you now") < lines.index("Overstated") < lines.index("Coverage") < len(lines) < 70


def test_ask_fetches_a_message_of_any_age(telegram, cli):
    chat = telegram.world.forum("Fleet")
    old = chat.topic("Ops").post(telegram.world.bot("Hermes"), OUTAGE, at=telegram.world.now - 400 * DAY)

    result = cli("ask", link_to(chat, old), "--json")

    card = json.loads(result.stdout)["card"]
    assert (result.exit_code, card["message_ids"], card["verdict"]) == (0, [old.id], "understated")
    assert telegram.writes == []


def test_an_offline_window_that_was_never_pulled_is_a_gap(telegram, cli):
    room, bot = telegram.world.forum("Fleet").topic("Ops"), telegram.world.bot("Hermes")
    for hours_ago in range(600, 0, -1):
        room.post(bot, ROUTINE, at=telegram.world.now - hours_ago * HOUR)
    cli("pull", "--since", "2d")

    held, wider = cli("report", "--offline", "--since", "2d"), cli("report", "--offline")
    stale = cli("report", "--offline", "--since", "4d", now=telegram.world.now + 3 * DAY)

    assert [it.exit_code for it in (held, wider, stale)] == [0, 3, 3]
    assert "archived only from" in wider.stdout
    assert "last pulled" in stale.stdout


def test_the_library_gives_the_same_audit_as_frames(telegram, forum, cli, home):
    result = audit.run(home=home, chats="Fleet")

    assert result.document["urgency"] == json.loads(cli("report", "--json").stdout)["urgency"]
    assert result.cards.groupby("verdict").size().to_dict() == {"overstated": 250, "understated": 1}
    assert result.rooms["unread"].sum() == 2
    assert audit.run(home=home, offline=True, rooms=["General"]).cards.query("grade == 'act'").empty
