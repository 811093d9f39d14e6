"""`volume --owner`, the table of all owners, and the names that select rooms."""

import json

import pytest

from audit.model.history import Reach, Sender, Topic
from audit.model.time import DAY, HOUR
from tests.browser import DESKTOP, PHONE, browser, opened  # noqa: F401
from tests.export import exports
from tests.fleet import CHAT, CLIENT, MONEY, OPS, OWNER, SHOP, START, hermes

DIGEST = hermes("Order digest", "Nine orders were paid.")
DOWN, UP = (hermes("Till", text, "a" * 12) for text in ("The till is down.", "All of today's sales were booked."))


@pytest.fixture
def volume(fleet, cli, home):
    home.mkdir()
    (home / "audit.toml").write_text('[owners]\nMe = "Ops"\n"Bob Baker" = "Money"\n"Ann Archer" = "Shop"\n')

    def run(*options):
        fleet.save()
        result = cli("volume", *options)
        assert result.exit_code == 0, result.output
        return json.loads(result.stdout) if "--json" in options else " ".join(result.stdout.split())

    return run


def test_an_owner_selects_their_rooms_even_where_no_person_wrote(fleet, volume, home):
    for room in (OPS, MONEY, SHOP):
        fleet.post(DAY, DIGEST, "fyi", room=room)
    document = volume("--owner", "ann", "--json")
    assert [it["title"] for it in document["rooms"]] == ["Shop"]
    assert ([it["name"] for it in document["owners"]], document["coverage"]["messages"]) == (["Ann Archer"], 1)
    (home / "audit.toml").write_text('[owners]\nAnn = "Fleet"\n')
    assert {it["title"] for it in volume("--owner", "Ann", "--json")["rooms"]} == {"Ops", "Money", "Shop"}


@pytest.mark.parametrize(
    ("options", "words"),
    [
        (("--owner", "Cleo"), "Name one of them: Me, Bob Baker and Ann Archer"),
        (("--owner", "er"), "2 owners are called"),
        (("--owner", "Ann", "--owner", "Bob"), "both 'Ann' and 'Bob'"),
        (("--owner", "Ann", "--room", "Money"), "No room is called 'Money'"),
        (("--room", "Fleet"), "use --chat Fleet, or name one of its rooms: Ops, Money and Shop"),
        (("--room", "flee"), "use --chat Fleet"),
        (("--room", "op"), "--room 'Fleet / Ops'; --room 'Fleet / Shop'"),
    ],
)
def test_a_name_that_selects_no_one_thing_says_what_would(fleet, volume, cli, options, words):
    fleet.save()
    result = cli("volume", *options)
    assert (result.exit_code, words in result.stderr) == (2, True), result.stderr


@pytest.mark.parametrize("name", ["mon", "Fleet / Money", "fleet/money"])
def test_a_room_by_a_part_of_its_name_or_as_the_page_prints_it(volume, name):
    assert [it["title"] for it in volume("--room", name, "--json")["rooms"]] == ["Money"]


def test_owners_are_compared_worst_first_against_the_period_before(fleet, workspace, volume):
    with workspace.archive() as archive:
        archive.senders.put([Sender(3, "Bob Baker", "human")], "sample")
    fleet.repeat(range(0, 90 * HOUR, HOUR), DIGEST, "fyi", room=OPS)
    fleet.repeat([-DAY, DAY, 2 * DAY], DIGEST, "fyi", room=MONEY)
    fleet.post(3 * DAY, "Hello?", sender=3, room=MONEY)
    fleet.post(3 * DAY, DOWN, "act", room=SHOP)
    fleet.post(4 * DAY, "Is it down?", sender=CLIENT, room=SHOP)
    shown = volume()
    assert "Of 3 owners, Ann Archer is worst off, with 1 open fault and 1 unanswered message." in shown
    assert "Ann Archer 1 1 0 1 0 1 1 Bob Baker 1 2 1 1 0 1 0 Me 1 90 0 0 0 0 0" in shown


def test_how_long_each_fault_waited_and_what_the_client_asked_meanwhile(fleet, volume):
    question = "Is the till broken? " + "Customers are queueing out of the door. " * 12 + "Please ring me."
    first = fleet.post(2 * DAY, DOWN, "act", room=SHOP)
    fleet.post(2 * DAY + HOUR, question, sender=CLIENT, room=SHOP, reply_to=first)
    fleet.post(2 * DAY + 30 * HOUR, "On it.", sender=OWNER, room=SHOP, reply_to=first)
    fleet.post(4 * DAY, UP, "fyi", room=SHOP)
    fleet.post(9 * DAY, "Could we add gift cards?", sender=CLIENT, room=SHOP)
    fleet.post(28 * DAY, DOWN, "act", room=SHOP)
    fleet.post(20 * DAY, hermes("Payroll", "Payroll failed.", "b" * 12), "act", room=MONEY)

    (room,) = volume("--owner", "Ann", "--json")["rooms"]
    waits = [(it["open"], it["answered"], it["unanswered_seconds"]) for it in room["faults"]]
    assert waits == [(False, True, 30 * HOUR), (True, False, 2 * DAY)]
    assert [it["open_faults"] for it in room["people"][0]["unanswered"]] == [[room["faults"][0]["condition"]], []]
    shown = volume("--owner", "Ann")
    assert f"“{question}” Open at the time: The till is down." in shown
    assert "2 messages went unanswered. 2 real faults, 1 still open." in shown
    assert "Answered after 30 h." in shown
    assert "Unanswered for 48 h so far." in shown
    assert "What to change • fix The till is down." in shown
    assert "Payroll" not in shown


def test_a_doubtful_fault_is_listed_apart_and_a_reaction_has_no_time(fleet, volume):
    fleet.post(29 * DAY, hermes("Oven", "The oven may be off.", "c" * 12), "watch", or_else=["act"], room=SHOP)
    fleet.post(28 * DAY, DOWN, "act", room=SHOP, reactions={"👀": 1}, owner_reacted=True)
    faults = volume("--owner", "Ann", "--json")["rooms"][0]["faults"]
    assert [(it["sure"], it["answered"], it["unanswered_seconds"]) for it in faults] == [
        (True, True, None),
        (False, False, DAY),
    ]
    assert "May be faults • The oven" in volume("--owner", "Ann")


def test_a_job_stuck_in_a_loop_is_never_sent_to_a_digest(fleet, volume):
    fleet.repeat(range(DAY, DAY + 1000, 10), hermes("Restock", "Order 7 was placed."), "fyi", room=SHOP)
    fleet.post(2 * DAY, "What is all this?", sender=CLIENT, room=SHOP)
    shown = volume("--owner", "Ann")
    assert ("Restock (Bot) got stuck in a loop" in shown, "digest" in shown) == (True, False)


def test_week_by_week_and_a_week_that_is_not_held_is_unknown(fleet, workspace, volume, cli):
    fleet.repeat([HOUR, DAY, 8 * DAY - 1, 8 * DAY], DIGEST, "fyi", room=SHOP)  # 1 November is a Sunday
    fleet.post(9 * DAY, "Hello", sender=CLIENT, room=SHOP)
    assert "1 Nov 1 0 2 to 8 Nov 2 0 9 to 15 Nov 1 1 16 to 22 Nov 0 0" in volume("--owner", "Ann")
    with workspace.archive() as archive:
        archive.chats.set_reach(CHAT, Reach(START + 8 * DAY, START + 30 * DAY))
    weeks = json.loads(cli("volume", "--owner", "Ann", "--json").stdout)["rooms"][0]["weeks"]
    assert [it["sent"] and it["sent"]["messages"] for it in weeks] == [None, None, 2, 0, 0, 0]


def test_the_operators_page_on_a_phone(browser, fleet, volume, home):  # noqa: F811
    fleet.repeat(range(0, 90 * HOUR, HOUR), DIGEST, "fyi", room=SHOP)
    fleet.post(5 * DAY, "<script>alert(1)</script> & so on", sender=CLIENT, room=SHOP)
    volume("--owner", "Ann")
    with opened(browser, next(home.glob("reports/volume-*.html")), PHONE) as page:
        text = page.locator("main").inner_text()
        assert "“<script>alert(1)</script> & so on”" in text
        assert "Move the routine reports of Order digest (Bot) into one daily digest" in text


def test_the_screen_has_the_senders_of_named_rooms_only(fleet, volume, home):
    fleet.post(DAY, DIGEST, "fyi", room=SHOP)
    fleet.post(DAY, "Hello", sender=CLIENT, room=SHOP)
    assert "Characters" not in volume() + volume("--owner", "Ann")
    assert all("| Client (person) | 1 |" in path.read_text() for path in home.glob("reports/*.md"))
    assert "Client (person) 1" in volume("--room", "Shop")


def test_a_fault_posted_in_two_rooms_is_one_fault(fleet, volume, home):
    (home / "audit.toml").write_text('[owners]\nAnn = "Fleet"\n')
    for at, text, grade in ((2, DOWN, "act"), (4, UP, "fyi"), (28, DOWN, "act")):
        for room in (MONEY, SHOP):
            fleet.post(at * DAY + room, text, grade, room=room)
    shown = volume("--owner", "Ann")
    assert "2 real faults, 1 still open." in shown
    assert (shown.count("• fix"), "Fleet / Money and Fleet / Shop" in shown) == (1, True)


def test_no_open_fault_or_waiting_client_is_folded_away(fleet, volume):
    for name in "abcdef12":
        fleet.post(29 * DAY, hermes(f"Job {name}", "It is down.", name * 12), "act", room=SHOP)
    fleet.post(29 * DAY + HOUR, "Hello?", sender=CLIENT, room=SHOP)
    shown = volume("--owner", "Ann", "--brief")
    assert (shown.count("• fix"), "• answer 1 message from Client" in shown) == (8, True)


def test_in_an_export_an_owner_is_a_person_and_other_senders_are_not_dropped(cli, home, tmp_path):
    posts = [exports.post(10), exports.post(11, "Hello?", by=exports.PERSON)]
    (tmp_path / "result.json").write_text(json.dumps(exports.chat(*posts)))
    cli("import", tmp_path / "result.json", "--bot", "Night Watch")

    def shown(owner):
        (home / "audit.toml").write_text(f'[owners]\n"{owner}" = "Fleet"\n')
        cli("volume", "--owner", owner, "--share")
        (brief,) = home.glob("reports/brief-*")
        return " ".join(cli("volume").stdout.split()) + brief.rename(tmp_path / "brief").read_text()

    named, unnamed = shown("Pat Person"), shown("The shop")
    assert "Pat Person 1 1 unknown 1 unknown 1 0" in named
    assert ("<b>1</b> from people" in named, "Unknown kind" in named) == (True, False)
    assert "The shop 1 1 unknown 0 unknown 1 1 0" in unnamed
    assert "<b>1</b> from senders of unknown kind" in unnamed


def test_a_sender_of_unknown_kind_is_not_taken_for_a_person(cli, tmp_path):
    posts = [exports.post(id, "All quiet on the shop floor.") for id in range(10, 40)]
    (tmp_path / "result.json").write_text(json.dumps(exports.chat(*posts)))
    cli("import", tmp_path / "result.json")

    shown = " ".join(cli("volume").stdout.split())
    assert "No known bot outshouts anyone in Fleet" in shown
    assert "• Night Watch (may be a bot)" in shown
    assert "0 unknown 0 unknown 30 unknown" in shown


def test_the_week_before_has_seven_days_when_the_clocks_change(fleet, volume):
    fleet.repeat(range(-20 * DAY + 22 * HOUR + 1800, -7 * DAY, DAY), DIGEST, "fyi", room=SHOP)
    document = volume(
        "--owner", "Ann", "--tz", "Europe/London", "--since", "2026-10-19", "--until", "2026-10-26", "--json"
    )
    assert document["previous_window"]["since"] == "2026-10-12T00:00:00+01:00"
    assert document["owners"][0]["previous"]["bots"] == 7


def test_a_figure_stays_with_its_noun_after_a_name_in_hebrew(browser, fleet, workspace, volume, cli, home):  # noqa: F811
    (home / "audit.toml").write_text('[owners]\nAnn = "Fleet"\n')
    fleet.repeat(range(25 * DAY, 30 * DAY, DAY), DOWN, "act", room=SHOP)
    fleet.save()
    with workspace.archive() as archive:
        archive.chats.put_topics([Topic(CHAT, SHOP, "מחסן 2")])
    cli("volume", "--owner", "Ann")
    from_left_to_right = """note => {
        const text = note.firstChild, range = document.createRange();
        const left = at => (range.setStart(text, at), range.setEnd(text, at + 1), range.getBoundingClientRect().x);
        return [...text.data].map((it, at) => [left(at), it]).sort((a, b) => a[0] - b[0]).map(it => it[1]).join("");
    }"""
    with opened(browser, next(home.glob("reports/volume-*.html")), DESKTOP) as page:
        seen = page.locator("article .note", has_text="5 cards").evaluate(from_left_to_right)
    assert "Fleet / 2 ןסחמ · 5 cards" in seen.replace("\u200e", "")
