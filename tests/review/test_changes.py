"""What the review opens with: the changes to make, and the alarms that were missed."""

from audit.model.time import DAY, HOUR, MINUTE
from tests.fleet import MONEY, OPS, OWNER, hermes


def job(fleet, name, cards, grade="fyi", *, body="All is well.", every=DAY, start=12 * HOUR, **options):
    text = hermes(name, body, name.encode().hex().ljust(12, "0")[:12])
    return fleet.repeat(range(start, start + cards * every, every), text, grade, **options)


def changes(document):
    return [(it["source"], it["remedy"], it["undeserved"]["sounding"]) for it in document["review"]["changes"]]


def test_the_five_that_remove_the_most_come_first(fleet, review):
    for cards, name in enumerate("ABCDEF", 1):
        job(fleet, name, cards)
    document = review()
    assert changes(document) == [(f"{name} (Bot)", "digest", 6 - place) for place, name in enumerate("FEDCB")]
    assert "5 changes would remove 20 of the 21 undeserved interruptions" in document["headline"]


def test_muted_soundless_wanted_and_unsure_cards_are_counted_apart(fleet, review, cli):
    fleet.room(MONEY, muted=True)
    job(fleet, "Loud", 2)
    job(fleet, "Hazy", 3, body="Something is odd.", or_else=["act"])
    job(fleet, "Quiet", 4, silent=True)
    job(fleet, "Muted", 5, room=MONEY)
    job(fleet, "Wanted", 6)
    (wanted,) = (it["id"] for it in review()["conditions"] if it["count"] == 6)
    assert cli("rule", wanted, "--wanted").exit_code == 0
    document = review()
    assert document["review"]["undeserved"] == {"sounding": 2, "unsure": 3, "soundless": 4, "muted": 5, "wanted": 6}
    assert changes(document) == [("Loud (Bot)", "digest", 2)]


def test_a_real_alarm_is_never_silenced_only_repeated_less(fleet, review):
    job(fleet, "Pay", 12, "act", body="Payouts have stopped.", every=10 * MINUTE)
    job(fleet, "Disk", 4, "watch", body="The disk is filling.", every=HOUR)
    job(fleet, "Watch", 3, body="Nothing to report.", trait="silence")
    assert changes(review()) == [("Pay (Bot)", "remind", 10), ("Disk (Bot)", "defer", 4), ("Watch (Bot)", "hush", 3)]


def test_missed_alarms_are_the_quiet_and_the_unanswered(fleet, review):
    job(fleet, "Quiet", 1, "act", body="Payouts have stopped.")
    job(fleet, "Loud", 1, "act", body="🚨 CRITICAL: the key has leaked.")
    job(fleet, "Hazy", 1, "act", body="Something is odd.", or_else=["fyi"])
    (seen,) = job(fleet, "Seen", 1, "act", body="🚨 CRITICAL: the site is down.")
    fleet.post(13 * HOUR, "On it", sender=OWNER, reply_to=seen)
    document = review()
    source = {it["id"]: it["source"] for it in document["conditions"]}
    named = {key: [source[id] for id in document["review"][key]] for key in ("missed", "maybe_missed", "acted_on")}
    assert named == {
        "missed": ["Quiet (Bot)", "Loud (Bot)"],
        "maybe_missed": ["Hazy (Bot)"],
        "acted_on": ["Seen (Bot)"],
    }
    critical, _ = document["review"]["responses"]
    assert (critical["claimed"], critical["cards"], critical["replied"]) == ("critical", 2, 1)


def test_reference_points(fleet, review):
    job(fleet, "Wolf", 11, body="🚨 CRITICAL: all is well.", every=50)
    job(fleet, "Ten", 10, every=50, start=5 * DAY)
    for hour, name in enumerate(("One", "Two", "Three")):
        job(
            fleet,
            name,
            1,
            "act",
            body=f"🚨 CRITICAL: site {name} is down.",
            start=29 * DAY + (hour - 2) * HOUR // 4 - 60,
        )
    job(fleet, "Late", 1, "act", body="Payouts have stopped.", start=30 * DAY - HOUR)
    assert review()["review"]["references"] == {
        "broken": ["Wolf (Bot)"],
        "alerting": 4,
        "shifts": 60,
        "overloaded_shifts": 1,
        "alarms": 14,
        "floods": 1,
        "peak": 11,
        "episodes": 4,
        "stale_episodes": 3,
    }


def test_an_alarm_that_healed_unread_was_missed(fleet, review):
    fleet.room(MONEY, read_up_to=0)
    for room, name in ((OPS, "Blog"), (MONEY, "Till")):
        fleet.post(HOUR, f"[{name}] [🔴 Down] connection refused", "act", room=room)
        fleet.post(2 * HOUR, f"[{name}] [✅ Up] 200 - OK", "resolved", room=room)
    document = review()
    assert [it["source"] for it in document["conditions"] if it["id"] in document["review"]["missed"]] == ["Till (Bot)"]
