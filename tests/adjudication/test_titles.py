"""Titles, quotes and movements say what happened."""

import pytest

from audit.model.time import HOUR
from tests.fleet import hermes

AUDIT = "## Audit\n\nThe .env file is world-readable.\n\nEverything else passed: SSH is key-only."
TABLE = "| Check | State |\n|---|---|\n| **mailer** | ❌ `mail.service` is inactive |"
ALERT = "Alerts Firing:\nLabels:\n - alertname = CpuBusy\nAnnotations:\n - summary = CPU is at 72%\nSource: http://x"
NETDATA = "🔴 db-1 is critical - disk usage\ndisk_space._var\nSpace used = 97%\nShare of the volume that is taken"
GATEWAY = 'I wrote the reminders. The gateway said:\n\n{"status": 402, "detail": "The balance is 0."}'
INBOX = "**Inbox**\nFour customers asked about opening hours.\nI've replied to each of them."
REFUSED = "RuntimeError: Error code: 402 - {'error': {'message': 'No credit is left', 'code': 402}, 'user': 'u'}"


@pytest.mark.parametrize(
    ("text", "grade", "line", "title", "quote"),
    [
        (
            hermes("scan", AUDIT),
            "watch",
            4,
            "scan: The .env file is world-readable.",
            "The .env file is world-readable.",
        ),
        (
            hermes("scan", AUDIT),
            "watch",
            0,
            "scan: The .env file is world-readable.",
            "The .env file is world-readable.",
        ),
        (AUDIT, "watch", 2, "Audit: The .env file is world-readable.", "The .env file is world-readable."),
        (hermes("health", TABLE), "act", 0, "health: mailer: ❌ mail.service is inactive", TABLE.split("\n")[2]),
        (ALERT, "fyi", 0, "CpuBusy: CPU is at 72%", "CPU is at 72%"),
        (ALERT, "act", 0, "CpuBusy: CPU is at 72%", "CPU is at 72%"),
        (NETDATA, "act", 3, "disk usage: Space used = 97%", "Space used = 97%"),
        (GATEWAY, "act", 0, "The gateway said: The balance is 0.", GATEWAY.split("\n")[0]),
        (INBOX, "fyi", 2, "Inbox: Four customers asked about opening hours.", INBOX.split("\n")[1]),
        (
            "Three backups are corrupt\nThey cannot be restored.",
            "act",
            1,
            "Three backups are corrupt. They cannot be restored.",
            "They cannot be restored.",
        ),
        ("Web is fine.\nThe rest is not healthy.", "act", 1, "The rest is not healthy.", "The rest is not healthy."),
        (
            "Web is up.\nEverything else is fine, but mail is down.",
            "act",
            1,
            "Everything else is fine, but mail is down.",
            None,
        ),
        (hermes("sync", REFUSED), "act", 0, "sync: 402 No credit is left", REFUSED),
        (
            hermes("sync", "1. **Cause:** the token expired"),
            "act",
            0,
            "sync: Cause: the token expired",
            "**Cause:** the token expired",
        ),
        (
            "🚨 CRITICAL: SEV-2 resolved. No request was lost.",
            "resolved",
            0,
            "SEV-2 resolved. No request was lost.",
            None,
        ),
        ("🚨 CRITICAL: ---", "fyi", 0, None, None),
    ],
)
def test_a_title_and_a_quote(fleet, text, grade, line, title, quote):
    fleet.post(0, text, grade, line=line)

    [condition] = fleet.audit().conditions

    assert condition.title == (title or condition.title) != ""
    assert condition.quote == (quote or condition.title)
    assert condition.quote in text


def test_a_long_title_ends_with_a_sentence(fleet):
    first = "The live payment key for the shop is readable in a public repository, and it still works."
    fleet.post(0, f"{first} Anyone at all can issue refunds with it until somebody revokes it.", "act")

    assert fleet.audit().conditions[0].title == first


@pytest.mark.parametrize(
    ("cards", "line", "state", "moved"),
    [
        ([f"The text to +{phone} was refused" for phone in (15550100123, 15550100987)], 0, "moving", None),
        ([f"Photos: {mb} MB copied\nThe archive failed" for mb in (330, 294)], 1, "moving", None),
        ([f"Photos: {mb} MB copied\n{n} files are corrupt" for mb, n in ((10, 8), (900, 9))], 1, "moving", ("8", "9")),
        (
            ["The till is down, and 12 orders are stuck", "The till is still down, and 40 orders are stuck"],
            0,
            "moving",
            ("12", "40"),
        ),
        (
            ["The till is down, and its disk is 91% full", "The till is still down, and the disk is now 99% full"],
            0,
            "moving",
            ("91%", "99%"),
        ),
        (
            ["The till is down, and its battery is at 100%", "The till is down, and its disk is at 55%"],
            0,
            "moving",
            None,
        ),
        (
            ["The till is down, and 12 orders are stuck", "The till is down, and 40 orders are refunded"],
            0,
            "moving",
            None,
        ),
        (
            ["The till is down, and 12 orders are stuck", "The till is down for 7 shops, and orders are stuck"],
            0,
            "moving",
            None,
        ),
        (
            ["The till is down, and 12 orders are stuck", "The till is still down, and 12 orders are stuck"],
            0,
            "frozen",
            None,
        ),
    ],
)
def test_a_movement_is_of_a_figure_in_the_deciding_line(fleet, cards, line, state, moved):
    for hour, card in enumerate(cards):
        fleet.post(hour * HOUR, hermes("shop", card), "act", line=line)

    [condition] = fleet.audit(until=2 * HOUR).conditions

    movement = condition.movement
    assert (condition.state, movement and (movement.start, movement.end)) == (state, moved)


@pytest.mark.parametrize(
    "error",
    [
        '`{"ok": false, "error": {"type": "auth", "message": "token revoked", "hint": "sign in"}}`',
        '{\n  "ok": false,\n  "error": {\n    "message": "token revoked"\n  }\n}\nI gave up.',
        '{"error": "{\\n  \\"ok\\": false,\\n  \\"message\\": \\"token revoked\\",\\n  \\"code\\": 7}"}',
    ],
    ids=["in a sentence", "over several lines", "inside a string"],
)
def test_a_title_gives_the_message_of_an_error_in_json(fleet, error):
    fleet.post(0, hermes("sync", f"The upload was refused: {error}"), "act")

    assert fleet.audit().conditions[0].title == "sync: The upload was refused: token revoked"


@pytest.mark.parametrize(
    ("line", "title"),
    [
        ('The API said: {"message": "ok"}, but no order was saved.', "The API said: ok, but no order was saved."),
        ("It said: {'error': {'message': 'No credit'}, 'user': 'u-1", "It said: No credit"),
        ('It said: {"message": "No such {table}, sorry"} twice', "It said: No such {table}, sorry twice"),
        (r'It said: {"detail": "No model \"big\", or none for you"}', 'It said: No model "big", or none for you'),
        ('Upload refused — `{"message": "token revoked"}`', "Upload refused — token revoked"),
    ],
    ids=["words after it", "cut short", "braces in the message", "quotes in the message", "after a dash"],
)
def test_a_message_takes_the_place_of_its_json_and_of_nothing_else(fleet, line, title):
    fleet.post(0, line, "act")

    assert fleet.audit().conditions[0].title == title


@pytest.mark.parametrize("line", ['The upload was refused: {"code": 7}', "The template {name} was not filled in"])
def test_braces_that_hold_no_message_stay(fleet, line):
    fleet.post(0, hermes("sync", f'{line}\n{{"message": "of something else"}}'), "act")

    assert fleet.audit().conditions[0].title == f"sync: {line}"


def test_a_doubt_names_each_grade_that_it_could_be(fleet):
    fleet.post(0, "Two rows look odd.", "watch", or_else=["act", "fyi"])

    assert "the judge cannot tell if it is act, watch or fyi." in fleet.audit().conditions[0].reason
