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


def test_each_change_to_one_job_says_which_cards_it_means_and_spares_its_alarms(fleet, cli):
    job(fleet, "Pay", 9)
    job(fleet, "Pay", 4, "watch", body="The disk is filling.", every=HOUR, start=12 * DAY)
    job(fleet, "Pay", 4, "act", body="Payouts have stopped.", every=MINUTE, start=20 * DAY)
    fleet.save()
    shown = " ".join(cli("review", "--month", "2026-11", now=1_800_000_000).stdout.split())
    assert "as one daily digest, and still report faults at once." in shown
    assert "4 fewer Pay: The disk is filling." in shown
    assert "3 fewer Payouts have stopped." in shown


def test_critical_cards_in_doubt_are_not_called_unearned(fleet, review, home):
    job(fleet, "Hazy", 3, "act", body="🚨 CRITICAL: something is odd.", or_else=["fyi"])
    assert review()["review"]["figures"]["earned_share"] is None
    job(fleet, "Wolf", 1, body="🚨 CRITICAL: all is well.")
    assert review()["review"]["figures"]["earned_share"] == 0
    assert "0% (0 of 4, 3 unsure)" in next(home.glob("reports/*.md")).read_text()


def test_brief_names_an_open_alarm_that_is_not_new(fleet, cli):
    job(fleet, "Pay", 40, "act", body="Payouts have stopped.", start=-10 * DAY)
    fleet.save()
    shown = " ".join(cli("review", "--month", "2026-11", "--brief", now=1_800_000_000).stdout.split())
    assert "Real alarms that were easy to miss • Payouts have stopped." in shown


def test_a_daily_rate_can_be_worked_out_from_its_basis(fleet, review, home):
    job(fleet, "Digest", 10, every=HOUR)
    review(until=2 * DAY + 12 * HOUR)
    assert "<b>4.0</b><small>10 in 2.5 days" in next(home.glob("reports/*.html")).read_text()


def test_only_empty_cards_are_credited_to_sending_nothing(fleet, review):
    job(fleet, "Journal", 4, body="Today I wondered about summaries.", trait="chatter")
    job(fleet, "Journal", 1, body="(No response generated)", trait="silence", start=9 * DAY)
    job(fleet, "Inbox", 1, body="Two letters came.")
    job(fleet, "Inbox", 3, body="No letters came.", trait="silence", start=2 * DAY)
    assert changes(review()) == [
        ("Journal (Bot)", "digest", 4),
        ("Inbox (Bot)", "hush", 3),
        ("Journal (Bot)", "hush", 1),
        ("Inbox (Bot)", "digest", 1),
    ]


def test_fewer_reminders_are_not_credited_with_recoveries(fleet, review):
    fleet.repeat(range(0, 3 * MINUTE, MINUTE), "[Till] [🔴 Down] connection refused", "act")
    fleet.post(5 * MINUTE, "[Till] [✅ Up] 200 - OK", "resolved")
    assert changes(review()) == [("Till (Bot)", "remind", 2)]


def test_an_error_that_jobs_share_is_one_change(fleet, review, home):
    for name in ("Mail", "News", "Shop"):
        job(fleet, name, 4, "act", body="The provider refused the key.", every=MINUTE)
    job(fleet, "Pay", 3, "act", body="Payouts have stopped.", every=MINUTE)
    shared, other = review()["review"]["changes"]
    assert (len(shared["conditions"]), shared["undeserved"]["sounding"], other["source"]) == (3, 9, "Pay (Bot)")
    assert "Mail, News and Shop: The provider refused the key." in next(home.glob("reports/*.md")).read_text()
