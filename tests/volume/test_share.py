"""`volume --share` writes what is safe to hand to a client, and nothing else."""

import pytest

from audit.model.history import Chat, Reach, Sender, Topic
from audit.model.time import DAY, HOUR
from tests.browser import PHONE, browser, opened  # noqa: F401
from tests.fleet import CHAT, CLIENT, MONEY, OPS, OTHER_BOT, OWNER, SHOP, START, hermes, link

RIVAL, LURKER = 3, 4
EVERYTHING = ("--include", "incidents", "--include", "fixes", "--include", "change")


@pytest.fixture
def forum(fleet, workspace, home):
    """Two clients in one forum. Everything that must not reach the first is called "secret"."""
    with workspace.archive() as archive:
        archive.senders.put(
            [Sender(RIVAL, "Secret Rival", "human"), Sender(LURKER, "Secret Lurker", "human")], "sample"
        )
        archive.chats.set_members(CHAT, [OWNER, CLIENT, RIVAL, LURKER])
    (home / "audit.toml").write_text('[owners]\n"Secret nickname" = ["Shop", "Secret room"]\n')
    fleet.repeat(range(0, 25 * HOUR, HOUR), hermes("Secret job", "Secret takings."), "fyi", room=SHOP)
    fleet.post(5 * DAY, "Secret question?", sender=CLIENT, room=SHOP)
    fleet.save()
    return fleet


def share(cli, home, *options):
    result = cli("volume", "--share", *(options or ("--room", "Shop")))
    (path,) = (home / "reports").iterdir()
    brief = path.read_text()
    path.unlink()
    assert "secret" not in path.name.casefold()
    return result.stdout, brief


def test_it_holds_names_and_counts_only(forum, cli, home):
    printed, brief = share(cli, home)
    assert "Bots sent 25 messages and people 1." in brief
    assert "Rooms: Shop\n  People: Client\n  Bots: Bot\n" in printed
    for word in ("secret", "outshout", "unread", "t.me", "money", "fleet", str(home).casefold()):
        assert word not in brief.casefold()


@pytest.mark.parametrize("options", [(), ("--owner", "secret nickname", *EVERYTHING)])
def test_nothing_that_happens_in_other_rooms_changes_a_byte(forum, cli, home, options):
    forum.post(3 * DAY, hermes("Till", "The till is down.", "aaaaaaaaaaaa"), "act", room=SHOP)
    forum.save()
    _, before = share(cli, home, *options)
    forum.repeat(range(-9 * DAY, 9 * DAY, DAY), "🚨 CRITICAL: payroll failed", "act", room=MONEY, sender=OTHER_BOT)
    forum.repeat([-DAY, DAY], hermes("Secret job", "Secret takings."), "fyi", room=MONEY)
    for sender in (RIVAL, CLIENT, OWNER):
        forum.post(6 * DAY, "Hello", sender=sender, room=MONEY)
    forum.save()
    assert share(cli, home, *options)[1] == before


@pytest.mark.parametrize("options", [(), ("--chat", "Fleet")])
def test_a_forum_needs_its_rooms_named(forum, cli, home, options):
    result = cli("volume", "--share", *options)
    assert (result.exit_code, "--room" in result.stderr) == (2, True)
    assert not list(home.glob("reports/*"))


@pytest.mark.parametrize(
    ("option", "words"),
    [("incidents", "The till is down"), ("fixes", "The cache was cold"), ("change", "routine reports of Secret job")],
)
def test_each_addition_comes_only_when_asked_for(forum, cli, home, option, words):
    forum.post(3 * DAY, hermes("Till", "The till is down.", "a" * 12), "act", room=SHOP)
    forum.post(4 * DAY, hermes("Oven", "Perhaps the oven is off.", "c" * 12), "watch", or_else=["act"], room=SHOP)
    days = range(DAY, 30 * DAY, DAY)
    noise = forum.repeat(days[:4], hermes("Sync", "The cache was cold.", "b" * 12), "watch", room=SHOP)
    forum.repeat(days[4::3], hermes("Sync", "All of the records were copied over.", "b" * 12), "fyi", room=SHOP)
    forum.save()
    assert cli("rule", link(noise[0], SHOP), "--fixed", "--note", "My own note", now=START + 5 * DAY - 1).exit_code == 0

    assert words not in share(cli, home)[1]
    printed, brief = share(cli, home, "--room", "Shop", "--include", option)
    assert words in brief
    assert words in printed
    assert sum(heading in brief for heading in ("Incidents", "Fixes that held", "Proposed change")) == 1
    for private in ("Secret question", "My own note", "t.me", "unanswered", "oven is off"):
        assert private.casefold() not in brief.casefold()


def test_a_fault_in_two_rooms_is_told_in_the_shared_rooms_own_words(forum, cli, home):
    forum.post(3 * DAY, hermes("Till", "The till is down, and 12 orders are lost.", "a" * 12), "act", room=SHOP)
    forum.post(4 * DAY, hermes("Till", "The till is down, and 777 orders are lost.", "a" * 12), "act", room=MONEY)
    forum.save()
    _, brief = share(cli, home, "--room", "Shop", *EVERYTHING)
    assert ("12 orders" in brief, "777" in brief) == (True, False)


def test_an_owners_whole_forum_is_shared_unless_another_has_a_room_in_it(forum, cli, home):
    (home / "audit.toml").write_text('[owners]\nAnn = "Fleet"\n')
    assert "Rooms: Fleet / Shop\n" in share(cli, home, "--owner", "Ann")[0]
    (home / "audit.toml").write_text('[owners]\nAnn = "Fleet"\nBob = "Money"\n')
    refused = cli("volume", "--owner", "Ann", "--share")
    assert (refused.exit_code, "Fleet / Money is Bob's" in refused.stderr) == (2, True)
    assert not list(home.glob("reports/*"))


@pytest.mark.parametrize(
    ("option", "part", "whole"), [("--room", "Sho", "Fleet / Shop"), ("--owner", "nick", "nickname")]
)
def test_a_part_of_a_name_is_not_enough_to_share(forum, cli, option, part, whole):
    assert cli("volume", option, part).exit_code == 0
    refused = cli("volume", option, part, "--share")
    assert (refused.exit_code, whole in refused.stderr, "in full" in refused.stderr) == (2, True, True)


def test_include_needs_share(forum, cli):
    result = cli("volume", "--room", "Shop", "--include", "fixes")
    assert (result.exit_code, "Add --share" in result.stderr) == (2, True)


def test_a_name_stays_text(forum, workspace, cli, home):
    with workspace.archive() as archive:
        archive.senders.put([Sender(CLIENT, "<b>Ann</b> & \x1b[2JCo", "human")], "sample")
    printed, brief = share(cli, home)
    assert "&lt;b&gt;Ann&lt;/b&gt; &amp; " in brief
    assert "\x1b" not in printed + brief


def test_the_brief_for_a_client_is_one_page(browser, sample, cli, home):  # noqa: F811
    cli("volume", "--room", "Acme Shop", "--room", "Acme Planning", "--share")
    with opened(browser, next(home.glob("reports/*.html")), PHONE) as page:
        assert page.locator("h2").all_inner_texts() == ["Acme Shop", "Acme Planning"]
        assert page.pdf(format="A4").count(b"/Type /Page\n") == 1


def test_a_room_that_may_be_anothers_is_not_shared_with_its_forum(forum, workspace, cli, home):
    with workspace.archive() as archive:
        archive.chats.put(Chat(CHAT - 1, "Other", "supergroup", True, "sample"))
        archive.chats.set_reach(CHAT - 1, Reach(0, START + 30 * DAY))
        archive.chats.put_topics([Topic(CHAT - 1, 2, "Money")])
    (home / "audit.toml").write_text('[owners]\nAnn = "Fleet"\nBob = "Money"\n')
    refused = cli("volume", "--owner", "Ann", "--share")
    assert (refused.exit_code, "Fleet / Money is Bob's" in refused.stderr) == (2, True)
    (home / "audit.toml").write_text('[owners]\nAnn = "Fleet"\nBob = "Other / Money"\n')
    assert cli("volume", "--owner", "Ann", "--share").exit_code == 0


@pytest.mark.parametrize(
    ("titles", "said"), [({MONEY: "Takings"}, "No room is called 'Money'"), ({OPS: "Money"}, "2 rooms are called")]
)
def test_a_forum_is_not_shared_while_anothers_room_cannot_be_found(forum, workspace, cli, home, titles, said):
    (home / "audit.toml").write_text('[owners]\nAnn = "Fleet"\nBob = "Money"\n')
    with workspace.archive() as archive:
        archive.chats.put_topics(Topic(CHAT, id, title) for id, title in titles.items())

    refused = cli("volume", "--owner", "Ann", "--share")

    assert (refused.exit_code, "Bob's" in refused.stderr, said in refused.stderr) == (2, True, True)
    assert not list(home.glob("reports/*"))
    assert "Shop\n" in share(cli, home, "--owner", "Ann", "--room", "Shop")[0]
    (home / "audit.toml").write_text('[owners]\nAnn = "Shop"\nBob = "Money"\n')
    assert "Rooms: Shop\n" in share(cli, home, "--owner", "Ann")[0]


def test_the_operator_is_told_of_a_room_that_the_brief_lacks(forum, cli):
    result = cli("volume", "--owner", "Secret nickname", "--share")
    assert (result.exit_code, "No room is called 'Secret room'" in result.stderr) == (0, True)


def test_a_room_that_is_not_the_owners_is_not_said_to_be_missing(forum, cli):
    result = cli("volume", "--owner", "Secret nickname", "--room", "Money", "--share")
    assert (result.exit_code, "Only the rooms of Secret nickname" in result.stderr) == (2, True)
