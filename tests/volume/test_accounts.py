"""Two logins in one home, each with a loopback Telegram of its own."""

import json
from types import SimpleNamespace

import pytest

from audit.home.workspace import Workspace
from audit.model.time import DAY, HOUR
from tests.telegram import Server

SAM, CLEO, BOT, FORUM = 501, 502, 503, 700


def furnish(server, me):
    """The forum that both are in, as one of them sees it; and a forum and a bot chat that are theirs alone."""
    world = server.world
    names = {SAM: "Sam", CLEO: "Cleo"}
    people = {id: world.person(name, id=id, is_self=id == me) for id, name in names.items()}
    server.user = world.owner = people[me]
    bot, forum = world.bot("Clerk", id=BOT), world.forum("Birch", id=FORUM)
    forum.members = [*people.values(), bot]
    desk = forum.topic("Front desk")
    question = desk.post(people[CLEO], "Are the texts going out?", at=world.now - 9 * DAY)
    cards = [
        desk.post(bot, "The waiting list is unchanged.", at=world.now - hours * HOUR) for hours in range(38, 0, -1)
    ]
    own = world.forum(f"{names[me]}'s own", id=FORUM + me).topic("Reports")
    private = own.post(bot, f"The diary of {names[me]} was saved.", at=world.now - HOUR)
    direct = world.private(bot)
    direct.post(bot, "Good morning.", at=world.now - HOUR)
    return SimpleNamespace(desk=desk, question=question, cards=cards, private=private, server=server)


@pytest.fixture
def logins(telegram, home):
    with Server() as second:
        second.world.now = telegram.world.now
        second.log_in(home, "cleo")
        sam, cleo = furnish(telegram, SAM), furnish(second, CLEO)
        sam.desk.read()
        cleo.desk.read(cleo.question)
        cleo.desk.mute()
        (home / "audit.toml").write_text('[owners]\nCleo = "Birch"\n')
        yield sam, cleo
        assert telegram.writes == second.writes == []


def joined(cli, *options, status=0):
    result = cli("volume", "--all-accounts", "--json", *options)
    assert result.exit_code == status, result.output
    return json.loads(result.stdout)


def desk_of(document):
    (desk,) = (room for room in document["rooms"] if room["title"] == "Front desk")
    return desk


def stored(home, account):
    return b"".join(path.read_bytes() for path in home.glob(f"sessions/{account}.*"))


def test_a_room_appears_once_with_each_readers_state_and_the_archives_stay_apart(logins, cli, home):
    document = joined(cli)
    desk = desk_of(document)
    assert desk["messages"] == document["owners"][0]["totals"]["bots"] + 1 == 39
    assert desk["readers"] == [
        {"account": "owner", "user_id": SAM, "name": "Sam", "unread": 0, "muted": False, "never_opened": False},
        {"account": "cleo", "user_id": CLEO, "name": "Cleo", "unread": 38, "muted": True, "never_opened": False},
    ]
    assert "Cleo muted Birch / Front desk and has 38 unread." in document["headline"]
    assert (document["coverage"]["messages"], document["identity"]["user_id"]) == (41, SAM)
    for account, own, other in (
        ("owner", b"diary of Sam", b"diary of Cleo"),
        ("cleo", b"diary of Cleo", b"diary of Sam"),
    ):
        assert (own in stored(home, account), other in stored(home, account)) == (True, False)


def test_without_the_option_no_other_login_is_touched(logins, cli):
    document = json.loads(cli("volume", "--json").stdout)
    assert [it["account"] for it in desk_of(document)["readers"]] == ["owner"]
    assert logins[1].server.log == []


def test_a_name_is_looked_up_over_all_logins(logins, cli):
    assert [it["account"] for it in joined(cli, "--room", "Cleo's own/Reports")["rooms"]] == ["cleo"]
    assert cli("volume", "--all-accounts", "--room", "Reports").exit_code == 2


def test_one_failed_login_is_a_gap(logins, cli):
    joined(cli)
    logins[1].server.revoke()
    document = joined(cli, status=3)
    assert [it["account"] for it in desk_of(document)["readers"]] == ["owner"]
    (gap,) = document["coverage"]["gaps"]
    assert "forum-audit --account cleo login" in gap["reason"]


def test_when_the_operators_own_login_fails_the_client_is_still_the_client(logins, cli):
    joined(cli)
    logins[0].server.revoke()
    desk = desk_of(joined(cli, "--owner", "Cleo", status=3))
    assert [(it["name"], len(it["unanswered"])) for it in desk["people"]] == [("Cleo", 1)]
    logins[1].server.revoke()
    assert cli("volume", "--all-accounts").exit_code == 1


def test_whoever_has_logged_out_is_left_out(logins, cli, home):
    joined(cli)
    Workspace(home, "cleo").session_path.unlink()
    document = joined(cli, "--offline")
    assert [it["account"] for it in desk_of(document)["readers"]] == ["owner"]
    assert "The account cleo is logged out, so its archive was left out." in document["coverage"]["notes"]


def test_two_peoples_chats_with_one_bot_are_two_rooms(logins, cli, home):
    (home / "audit.toml").write_text(f"[accounts.owner]\nchats = [{BOT}]\n[accounts.cleo]\nchats = [{BOT}]\n")
    document = joined(cli)
    assert document["coverage"]["rooms"] == 2
    assert [[it["account"] for it in room["readers"]] for room in joined(cli, "--chat", "Clerk")["rooms"]] == [
        ["owner"]
    ]


def test_only_rulings_on_shared_rooms_pass_to_another_account(logins, cli, home):
    sam = logins[0]
    joined(cli)
    for chat, message in ((FORUM, sam.cards[0]), (FORUM + SAM, sam.private)):
        assert cli("rule", f"https://t.me/c/{chat}/{message.id}", "watch").exit_code == 0
    taken = [json.loads(cli("--account", "cleo", "rule", "--from-account", "owner", "--json").stdout) for _ in "12"]
    assert [(len(it["added"]), it["known"]) for it in taken] == [(1, 0), (0, 1)]
    report = json.loads(cli("--account", "cleo", "report", "--room", "Front desk", "--json").stdout)
    assert (report["coverage"]["judges"], {it["grade"] for it in report["cards"]}) == ({"owner": 38}, {"watch"})
    assert b"diary of Sam" not in stored(home, "cleo")
    assert cli("rule", "--from-account", "nobody").exit_code == 2


def test_on_the_sample_fleet(sample, cli):
    document = joined(cli, "--owner", "robin")
    assert document["headline"].startswith("Robin Specimen muted Birch Dental / Front desk and has 38 unread.")
    assert [it["name"] for it in joined(cli)["owners"]] == ["Robin Specimen", "Alex Example", "Sam Sample"]


def test_two_accounts_are_refused_rather_than_the_last_one_taken(cli):
    result = cli("--account", "owner", "--account", "cleo", "volume")

    assert result.exit_code == 2
    assert "both 'owner' and 'cleo'. To read several, use `volume --all-accounts`." in result.stderr
