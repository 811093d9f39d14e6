"""`volume --share` writes what is safe to hand to a client, and nothing else."""

import pytest

from audit.model.history import Sender
from audit.model.time import DAY, HOUR
from tests.browser import PHONE, browser, opened  # noqa: F401
from tests.fleet import CHAT, CLIENT, MONEY, OTHER_BOT, OWNER, SHOP, hermes

RIVAL, LURKER = 3, 4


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


def share(cli, home):
    result = cli("volume", "--room", "Shop", "--share")
    (path,) = (home / "reports").iterdir()
    return result.stdout, path.read_text()


def test_it_holds_names_and_counts_only(forum, cli, home):
    printed, brief = share(cli, home)
    assert "Bots sent 25 messages and people 1." in brief
    assert "Rooms: Shop\n  People: Client\n  Bots: Bot\n" in printed
    for word in ("secret", "outshout", "unread", "t.me", "money", "fleet", str(home).casefold()):
        assert word not in brief.casefold()


def test_nothing_that_happens_in_other_rooms_changes_a_byte(forum, cli, home):
    _, before = share(cli, home)
    forum.repeat(range(-9 * DAY, 9 * DAY, DAY), "🚨 CRITICAL: payroll failed", "act", room=MONEY, sender=OTHER_BOT)
    forum.repeat([-DAY, DAY], hermes("Secret job", "Secret takings."), "fyi", room=MONEY)
    for sender in (RIVAL, CLIENT, OWNER):
        forum.post(6 * DAY, "Hello", sender=sender, room=MONEY)
    forum.save()
    assert share(cli, home)[1] == before


@pytest.mark.parametrize("options", [(), ("--chat", "Fleet")])
def test_a_forum_needs_its_rooms_named(forum, cli, home, options):
    result = cli("volume", "--share", *options)
    assert (result.exit_code, "--room" in result.stderr) == (2, True)
    assert not list(home.glob("reports/*"))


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
