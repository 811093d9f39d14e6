"""`volume`, as the owner runs it."""

import csv
import json

import pytest

from audit.model.history import Reach, Sender
from audit.model.time import DAY, HOUR
from tests.fleet import BOT, CHAT, CLIENT, MONEY, OPS, OTHER_BOT, OWNER, SHOP, START, hermes, link

DIGEST = hermes("Order digest", "Nine orders were paid.")


@pytest.fixture
def volume(fleet, cli):
    def run(*options):
        fleet.save()
        return json.loads(cli("volume", "--json", *options).stdout)

    return run


def shout(fleet, times, *, start=0, room=SHOP, text=DIGEST, **options):
    return fleet.repeat(range(start, start + times * HOUR, HOUR), text, "fyi", room=room, **options)


def say(fleet, at, text="Is the shop open?", *, sender=CLIENT, room=SHOP, **fields):
    return fleet.post(at, text, sender=sender, room=room, **fields)


@pytest.mark.parametrize(("bots", "person", "raised"), [(19, 1, False), (20, 1, True), (21, 7, True), (23, 8, False)])
def test_outshouting_needs_20_messages_and_three_times_as_many(fleet, volume, bots, person, raised):
    shout(fleet, bots)
    for day in range(person):
        say(fleet, (5 + day) * DAY)
    assert [finding["kind"] for finding in volume()["findings"]] == ["outshouting"] * raised


def test_the_finding_gives_the_ratio_the_jobs_and_what_nobody_answered(fleet, volume, cli):
    shout(fleet, 30)
    shout(fleet, 10, start=2 * DAY, text=hermes("Stock sync", "Stock matches.", "ba9876543210"))
    ignored = say(fleet, 5 * DAY, "Can we open pre-orders?")
    say(fleet, 9 * DAY, "Yes.", sender=OWNER, reply_to=say(fleet, 7 * DAY))
    (finding,) = volume()["findings"]
    assert (finding["topic_id"], finding["ratio"], finding["message_ids"]) == (SHOP, 20, [ignored])
    assert finding["jobs"] == [{"name": "Order digest (Bot)", "cards": 30}, {"name": "Stock sync (Bot)", "cards": 10}]
    shown = cli("volume").stdout
    assert "bots sent 40 messages and Client sent 2 (20 to 1)" in shown.splitlines()[1]
    assert "Can we open pre-orders?" in shown
    assert link(ignored, SHOP) in shown
    assert "Whether other people read these messages is not visible" in shown


def test_what_counts_as_an_answer(fleet, volume):
    card = fleet.post(0, DIGEST, "fyi", room=SHOP)
    say(fleet, DAY, reactions={"👍": 1})
    say(fleet, 3 * DAY)
    say(fleet, 3 * DAY + HOUR, "It is.", sender=OWNER)
    say(fleet, 6 * DAY + 30, "It opens at nine.", sender=BOT, reply_to=say(fleet, 6 * DAY))
    talked_past = say(fleet, 9 * DAY)
    say(fleet, 9 * DAY + HOUR, "Noted.", sender=OWNER, reply_to=card)
    asked = say(fleet, 12 * DAY)
    fleet.post(12 * DAY + 60, DIGEST, "fyi", room=SHOP)
    asked_again = say(fleet, 14 * DAY, "Anyone?", reply_to=asked)
    say(fleet, 21 * DAY, "Sorry, yes.", sender=OWNER, reply_to=say(fleet, 19 * DAY))
    (client,) = volume("--until", "2026-11-21")["rooms"][0]["people"]
    assert [it["message_id"] for it in client["unanswered"]] == [talked_past, asked, asked_again]


def test_a_client_who_gave_up_writing_is_found_and_has_no_ratio(fleet, volume):
    say(fleet, -200 * DAY)
    shout(fleet, 25)
    shout(fleet, 25, room=OPS)
    document = volume()
    assert [room["title"] for room in document["rooms"]] == ["Shop"]
    (finding,) = document["findings"]
    assert (finding["ratio"], finding["person_messages"]) == (None, 0)
    assert "last written on 15 Apr 2026" in finding["summary"]


def test_members_are_in_every_topic_but_that_of_another_client(fleet, workspace, volume):
    with workspace.archive() as archive:
        archive.senders.put([Sender(3, "Rival", "human"), Sender(4, "Lurker", "human")], "sample")
        archive.chats.set_members(CHAT, [OWNER, CLIENT, 3, 4, BOT])
    say(fleet, DAY)
    say(fleet, DAY, sender=3, room=MONEY)
    people = {room["title"]: {it["name"] for it in room["people"]} for room in volume()["rooms"]}
    assert people == {"Shop": {"Client", "Lurker"}, "Money": {"Rival", "Lurker"}, "Ops": {"Client", "Rival", "Lurker"}}


def test_a_room_without_people_is_shown_only_when_named(fleet, volume):
    shout(fleet, 25, room=OPS)
    assert volume()["rooms"] == []
    assert "--room" in volume()["headline"]
    named = volume("--room", "Ops")
    assert [(room["title"], room["messages"]) for room in named["rooms"]] == [("Ops", 25)]
    assert named["findings"] == []


def test_the_period_before_is_compared_only_if_it_is_all_held(fleet, workspace, volume, cli):
    shout(fleet, 4, start=-10 * DAY)
    shout(fleet, 6)
    say(fleet, -DAY, "Hello")
    (room,) = volume()["rooms"]
    assert room["previous"]["totals"] == {"bots": 4, "people": 1, "unknown": 0}
    assert room["jobs"] == [{"name": "Order digest (Bot)", "cards": 6, "previous_cards": 4}]
    assert room["senders"][0]["characters"] == 6 * len(DIGEST)

    with workspace.archive() as archive:
        archive.chats.set_reach(CHAT, Reach(START - 10 * DAY, START + 30 * DAY))
    result = cli("volume", "--json")
    assert result.exit_code == 0
    assert json.loads(result.stdout)["rooms"][0]["previous"] is None
    assert "Not compared with the period before" in result.stdout


def test_audit_toml_says_whose_room_is_whose_and_who_is_an_agent(fleet, home, volume):
    home.mkdir()
    (home / "audit.toml").write_text('agents = ["Client"]\n[owners]\nMe = ["Ops", "money", "Opps"]\nAll = "Fleet"\n')
    shout(fleet, 3, room=OPS)
    shout(fleet, 4, room=MONEY, sender=OTHER_BOT)
    shout(fleet, 5, sender=CLIENT)
    document = volume()
    assert [(it["name"], it["totals"]["bots"]) for it in document["owners"]] == [("Me", 7), ("All", 12)]
    assert document["rooms"] == []
    assert any("'Opps'. Did you mean 'Ops'" in note for note in document["coverage"]["notes"])


def test_csv_cells_are_never_formulas(fleet, home, volume):
    shout(fleet, 2, text=hermes("=HYPERLINK(1), мир", "Done."))
    say(fleet, DAY, "Hello")
    volume("--csv")

    def rows(table):
        (path,) = home.glob(f"reports/volume-*-{table}.csv")
        return list(csv.DictReader(path.read_text("utf-8-sig").splitlines()))

    assert [(it["chat_id"], it["job"]) for it in rows("jobs")] == [(str(CHAT), "'=HYPERLINK(1), мир (Bot)")]
    assert [(it["sender"], it["card"], it["human"]) for it in rows("senders")] == [
        ("Bot", "2", "0"),
        ("Client", "0", "1"),
    ]


def test_brief_leaves_out_the_tables(fleet, volume, cli):
    shout(fleet, 25)
    say(fleet, 5 * DAY)
    assert "rooms" not in volume("--brief")
    assert "Characters" not in cli("volume", "--brief").stdout


def test_rooms_carry_their_forums_name_and_empty_ones_are_left_off_the_page(fleet, workspace, cli):
    with workspace.archive() as archive:
        archive.chats.set_members(CHAT, [OWNER, CLIENT])
    shout(fleet, 2)
    fleet.save()
    shown = cli("volume").stdout
    assert ("Fleet / Shop" in shown, "Money" in shown) == (True, False)
    assert "Fleet / Money" in cli("volume", "--room", "Money").stdout


def test_through_the_account(telegram, cli):
    world = telegram.world
    bot, client, group = world.bot("Hermes"), world.person("Cleo"), world.supergroup("Cleo and us")
    group.members += [bot, client]
    for days_ago in (45, *range(25, 0, -1)):
        group.post(bot, DIGEST, at=world.now - days_ago * DAY)
    result = cli("volume", "--chat", "Cleo and us", "--json")
    document = json.loads(result.stdout)
    assert (result.exit_code, document["identity"]["is_bot"], telegram.writes) == (0, False, [])
    assert [(it["topic_id"], it["messages"], it["previous"]["messages"]) for it in document["rooms"]] == [(None, 25, 1)]
    assert "Cleo sent none" in document["findings"][0]["summary"]
    assert "Rooms: Cleo and us" in cli("volume", "--chat", "Cleo and us", "--share").stdout
