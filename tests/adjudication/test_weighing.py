"""A doubtful reading beside the cards before it, and which faults we would bet on."""

import random

import pytest

from audit.model.cards import READERS
from audit.model.time import DAY, HOUR, MINUTE
from tests.fleet import START, hermes, link
from tests.rulings.test_rule import merge_all, only

ROUND = "Checked the {} queue and the mirror: no errors, nothing failed.\nThe spool is {}% full."
NAMES = ("print", "mail", "upload", "billing", "search")
TIMEOUT = "⚠️ Cron 'sync' failed: the provider closed the connection"


def healthy_rounds(fleet, number=30):
    for hour in range(number):
        fleet.post(hour * HOUR, hermes("rounds", ROUND.format(NAMES[hour % 5], 40 + hour % 5)), "fyi")


def standing(audit):
    """Of the newest card: its grade, whether that is sure, and which list its condition is on."""
    newest = audit.cards[-1]
    [condition] = [it for it in audit.conditions if newest in it.cards]
    return newest.grade, newest.sure, "needs" if condition.needs_owner else "doubt" if condition.in_doubt else None


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("No errors: checked the mirror and the mail queue.", ("fyi", True, None)),
        ("Checked the mail queue and the mirror twice: no errors seen.", ("fyi", False, "doubt")),
        ("The mirror was wiped overnight.\nChecked the mail queue: no errors.", ("act", False, "doubt")),
        (ROUND.format("mail", 47), ("fyi", False, "doubt")),
        (ROUND.format("mail", 97), ("act", False, "doubt")),
        (ROUND.format("mail", 3), ("act", False, "doubt")),
        (ROUND.format("mail", 0), ("act", False, "doubt")),
    ],
    ids=["nothing new", "a new word or two", "a new line", "a new figure", "a worse one", "one that collapsed", "none"],
)
def test_one_doubtful_card_among_thirty_is_lowered_unless_it_says_something_new(fleet, text, expected):
    healthy_rounds(fleet)
    fleet.post(30 * HOUR, hermes("rounds", text), "act", or_else=["fyi"], danger=0.7)

    audit = fleet.audit(31 * HOUR)

    assert standing(audit) == expected
    newest = audit.cards[-1]
    assert newest.card.reading.grade == "act"
    assert (newest.judge, "30 healthy reports" in newest.reason) in (("history", True), ("embedded", False))
    assert (newest.judge == "history") == (newest.grade == "fyi")


@pytest.mark.parametrize(("doubts", "listed"), [([], "needs"), (["watch"], "doubt")], ids=["sure", "surely a fault"])
def test_no_number_of_healthy_reports_lowers_a_plain_fault(fleet, doubts, listed):
    healthy_rounds(fleet)
    fleet.post(30 * HOUR, hermes("rounds", "Checked the mail queue: the mirror failed."), "act", or_else=doubts)

    assert standing(fleet.audit(31 * HOUR))[::2] == ("act", listed)


def test_cards_that_were_only_ruled_harmless_vouch_for_no_other(fleet, cli):
    texts = [ROUND.format(name, 40) for name in NAMES]
    for hour, text in enumerate(texts):
        message = fleet.post(hour * HOUR, hermes("rounds", text), "act")
        fleet.save(DAY)
        cli("rule", link(message), "fyi", "--card", now=START + DAY)
    fleet.post(DAY, hermes("rounds", "Checked the mail queue: errors."), "act", or_else=["fyi"], danger=0.7)

    assert standing(fleet.audit(DAY + HOUR)) == ("act", False, "doubt")


@pytest.mark.parametrize(
    ("calmer", "grade"), [("I had no way to read the ledger", "act"), ("The ledger is 81% full", "watch")]
)
def test_an_outage_that_is_worded_too_calmly_once_is_still_one(fleet, cli, calmer, grade):
    for hour, text in enumerate(["The ledger is gone", "Cannot open the ledger", "There is no ledger to work on"]):
        fleet.post(hour * HOUR, hermes("books", text), "act")
    fleet.post(3 * HOUR, hermes("books", calmer), "watch", or_else=["fyi"], danger=0.2)
    merge_all(fleet, cli, 4 * HOUR)

    assert only(fleet.audit(4 * HOUR)).cards[-1].grade == grade


@pytest.mark.parametrize(("doubts", "grade"), [(["act"], "watch"), ([], "fyi")])
def test_saying_that_a_run_failed_tips_a_doubt_and_nothing_else(fleet, doubts, grade):
    text = "⚠️ Cron 'sync' failed: here is what I had planned for today"
    fleet.post(0, hermes("sync", text), "fyi", or_else=doubts, danger=0.1)

    assert standing(fleet.audit(HOUR))[0] == grade


@pytest.mark.parametrize(
    ("times", "expected"),
    [
        ([0], ("watch", True, None)),
        (range(0, 30 * MINUTE, MINUTE), ("watch", True, None)),
        (range(0, 3 * HOUR, HOUR), ("act", False, "doubt")),
        (range(0, 6 * HOUR, HOUR), ("act", False, "needs")),
    ],
    ids=["once", "one brief outage", "three times", "hour after hour"],
)
def test_each_run_that_fails_again_counts_against_its_healing(fleet, times, expected):
    fleet.repeat(times, hermes("sync", TIMEOUT), "watch", danger=0.01)

    assert standing(fleet.audit(times[-1] + MINUTE)) == expected


@pytest.mark.parametrize("pause", [HOUR, 7 * DAY], ids=["hourly", "weekly"])
def test_a_failure_that_may_pass_is_a_bet_once_the_next_run_fails_too(fleet, pause):
    fleet.repeat([0, pause], hermes("sync", TIMEOUT), "act", or_else=["watch"], danger=0.45)

    assert standing(fleet.audit(pause + HOUR)) == ("act", False, "needs")


@pytest.mark.parametrize(
    ("text", "grade", "doubts", "danger", "expected"),
    [
        ("Nothing came from the bank", "act", [], 0.8, "needs"),
        ("Nothing came from the bank", "act", ["fyi"], 0.7, "doubt"),
        (TIMEOUT, "act", ["watch"], 0.45, "doubt"),
        (TIMEOUT, "act", ["watch"], 0.65, "needs"),
        ("Nothing came from the bank", "watch", [], 0.3, "doubt"),
        ("Nothing came from the bank", "watch", [], 0.1, None),
    ],
)
def test_what_is_listed_and_what_is_in_doubt(fleet, text, grade, doubts, danger, expected):
    fleet.post(0, hermes("sync", text), grade, or_else=doubts, danger=danger)

    assert standing(fleet.audit(HOUR))[2] == expected


ROUNDUP = "Here is the evening round-up of the shop, the mail and the calendar, in the usual order. " * 3
ASIDE, OTHER = f"{ROUNDUP}\nThe label printer is gone.", f"{ROUNDUP}\nNo parcel could be booked with the courier."


@pytest.mark.parametrize(
    ("text", "danger", "expected"),
    [(ASIDE, 0.8, "doubt"), (ASIDE, 0.95, "needs"), (f"🚨 CRITICAL\n{ASIDE}", 0.8, "needs")],
    ids=["barely sure", "very sure", "its sender agrees"],
)
@pytest.mark.parametrize("reader", READERS)
def test_one_long_report_is_a_bet_only_on_strong_evidence(fleet, reader, text, danger, expected):
    fleet.reader = reader
    fleet.post(0, hermes("shop", text), "act", danger=danger)

    audit = fleet.audit(HOUR)

    assert standing(audit) == ("act", True, expected)
    assert audit.cards[0].judge == reader
    assert ("no other run" in audit.conditions[0].reason) == (expected == "doubt")
    assert ("Read it and decide" in audit.conditions[0].next_step) == (expected == "doubt")


@pytest.mark.parametrize(
    ("doubts", "danger", "gap", "expected"),
    [
        ([], 0.8, HOUR, "needs"),
        ([], 0.8, 5, "doubt"),
        (["watch"], 0.7, HOUR, "needs"),
        (["watch"], 0.5, HOUR, "doubt"),
        (["fyi"], 0.7, HOUR, "doubt"),
    ],
    ids=["two sure", "of one run", "surely faults", "that may well wait", "that may be harmless"],
)
@pytest.mark.parametrize("second", [ASIDE, OTHER], ids=["repeated", "another fault"])
def test_two_runs_bear_each_other_out(fleet, second, doubts, danger, gap, expected):
    fleet.post(0, hermes("shop", ASIDE), "act", or_else=doubts, danger=danger)
    fleet.post(gap, hermes("shop", second), "act", or_else=doubts, danger=danger)

    assert standing(fleet.audit(gap + MINUTE))[2] == expected


def test_an_alarm_from_before_a_success_bears_nothing_out(fleet):
    fleet.post(0, hermes("shop", OTHER), "act")
    fleet.post(HOUR, hermes("shop", "All parcels are booked."), "fyi")
    fleet.post(2 * HOUR, hermes("shop", ASIDE), "act", danger=0.8)

    assert standing(fleet.audit(3 * HOUR))[2] == "doubt"


def test_doubts_come_most_dangerous_first(fleet):
    for job, danger in zip("abc", (0.1, 0.35, 0.2), strict=True):
        fleet.post(0, hermes(job, f"Round {job} was odd", job * 12), "fyi", or_else=["act"], danger=danger)

    assert [it.danger for it in fleet.audit(HOUR).conditions if it.in_doubt] == [0.35, 0.2, 0.1]


@pytest.mark.parametrize(
    ("doubts", "danger", "expected"),
    [([], None, (False, False)), (["act"], 0.1, (False, True)), (["act"], 0.35, (True, False))],
)
def test_the_jobs_next_success_ends_its_fault_and_a_likely_one_puts_it_in_doubt(fleet, doubts, danger, expected):
    fleet.post(0, hermes("sync", "The customer table is gone"), "act")
    fleet.post(HOUR, hermes("sync", "Copied everything over"), "fyi", or_else=doubts, danger=danger)

    [fault] = [it for it in fleet.audit(2 * HOUR).conditions if it.grade == "act"]

    assert (fault.needs_owner, fault.in_doubt) == expected
    assert ("most likely a success" in fault.reason) == fault.in_doubt


@pytest.mark.parametrize(("doubts", "listed"), [(["fyi"], False), ([], True)])
def test_a_senders_later_report_ends_no_fault_that_names_no_job(fleet, doubts, listed):
    fleet.post(0, "Nothing came from the bank", "act", or_else=doubts, danger=0.7)
    fleet.post(HOUR, "Three articles for today", "fyi")

    first = fleet.audit(2 * HOUR).conditions[0]

    assert (first.needs_owner, first.in_doubt) == (listed, not listed)


def test_a_fault_that_returns_after_a_silence_is_borne_out_by_what_it_said_before(fleet, cli):
    fleet.repeat(range(0, 4 * HOUR, HOUR), hermes("books", "The ledger is gone"), "act")
    fleet.post(5 * DAY, hermes("books", "I had no way to read the ledger"), "act", or_else=["fyi"], danger=0.45)
    merge_all(fleet, cli, 6 * DAY)

    condition = only(fleet.audit(5 * DAY + HOUR))

    assert (condition.episodes[0].ending, condition.needs_owner) == ("stopped", True)


@pytest.mark.parametrize("seed", range(4))
def test_a_later_card_never_changes_how_an_earlier_one_was_weighed(fleet, seed):
    dice = random.Random(seed)
    healthy_rounds(fleet, 5)
    for hour in range(5, 30):
        grade, doubts, danger = dice.choice([("fyi", [], None), ("fyi", ["act"], 0.2), ("act", ["fyi"], 0.5)])
        text = f"Checked the {' and the '.join(dice.sample(NAMES, 3))} queue: no errors."
        fleet.post(hour * HOUR, hermes("rounds", text), grade, or_else=doubts, danger=danger)

    early = fleet.audit(18 * HOUR).cards
    late = fleet.audit(30 * HOUR).cards[: len(early)]

    assert any(it.weighed is not None for it in early)
    assert [(it.grade, it.plausible, it.danger) for it in early] == [(it.grade, it.plausible, it.danger) for it in late]
