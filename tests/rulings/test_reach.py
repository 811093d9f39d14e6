"""A lowering grade reaches the cards that were shown and those like them, and no others."""

import json
import random

import pytest

from audit.archive.database import rulings_copy
from audit.model.time import DAY, HOUR
from tests.fleet import START, hermes, link
from tests.rulings.test_rule import grades, merge_all, only

HEALTHY = "🚨 Collateral check\nWe use {}% of the credit line.\nAll stops are in place."
BREACH = "🚨 Collateral check\nThe broker starts selling in an hour, and my own orders were refused."
SKIPPED = "Tape export: FAILED, no drive attached\nMail relay: healthy\n{}"
RAID = "The RAID array has lost two disks and data is being corrupted."


def word_on(audit, message_id):
    [judged] = [it for it in audit.cards if message_id in it.card.message_ids]
    return judged.grade, judged.judge


def test_a_word_on_a_healthy_report_leaves_the_breach_beside_it(fleet, cli, rule):
    healthy, *_ = (fleet.post(day * DAY, hermes("risk", HEALTHY.format(20 + day)), "fyi") for day in range(4))
    breach = fleet.post(5 * DAY, hermes("risk", BREACH), "act")
    merge_all(fleet, cli, 6 * DAY)

    said = cli("rule", link(healthy), "fyi", now=START + 6 * DAY).stdout

    audit = fleet.audit(6 * DAY)
    assert (word_on(audit, breach), only(audit).needs_owner) == (("act", "embedded"), True)
    assert "It covers 4 cards" in said
    assert "Held back 1 card" in said
    assert link(breach) in said
    [listed] = rule("--list")["rulings"]
    assert (listed["covered"], [it["message_ids"] for it in listed["held_back"]]) == (4, [[breach]])


@pytest.mark.parametrize("word", ["fyi", "watch", "--accept"])
@pytest.mark.parametrize(
    ("later", "reached"),
    [
        (SKIPPED.format(RAID), False),
        (f"{RAID}\n{SKIPPED.format('')}", False),
        (SKIPPED.format("The weekly newsletter went out as planned."), True),
        (SKIPPED.format("").replace("FAILED", "**still failed**"), True),
    ],
    ids=["below the known line", "above it", "a harmless line", "other markup"],
)
def test_a_new_line_is_read_even_where_a_known_false_alarm_weighs_most(fleet, cli, rule, word, later, reached):
    fleet.post(0, hermes("health", SKIPPED.format("")), "act")
    rule(only(fleet.audit(DAY)).id, word)
    fleet.post(2 * DAY, hermes("health", later), "act")
    merge_all(fleet, cli, 3 * DAY)

    condition = only(fleet.audit(3 * DAY))

    assert (condition.needs_owner, condition.reopened) == (not reached, not reached)


def test_a_short_line_is_known_only_under_its_own_heading(fleet, cli, rule):
    fleet.post(0, "down\nstaging cluster west\ndown\nproduction cluster west\nup", "act")
    rule(only(fleet.audit(DAY)).id, "fyi")
    swapped = fleet.post(2 * DAY, "down\nstaging cluster west\nup\nproduction cluster west\ndown", "act")
    merge_all(fleet, cli, 3 * DAY)

    assert word_on(fleet.audit(3 * DAY), swapped) == ("act", "embedded")


def test_an_accepted_risk_may_be_reworded(fleet, cli, rule):
    fleet.post(0, "The calendar token has expired, so I could not sync.", "act")
    rule(only(fleet.audit(DAY)).id, "--accept")
    fleet.post(2 * DAY, "Sync failed again: calendar authorisation expired.", "act")
    merge_all(fleet, cli, 3 * DAY)

    assert not only(fleet.audit(3 * DAY)).needs_owner


def test_an_accepted_risk_does_not_hide_an_earlier_alarm_that_is_still_open(fleet, cli, rule):
    fleet.post(0, RAID, "act")
    known = fleet.post(HOUR, "Tape export failed", "act")
    merge_all(fleet, cli, DAY)

    assert [it["quote"] for it in rule(link(known), "--accept")["ruling"]["held_back"]] == [RAID]
    assert only(fleet.audit(DAY)).needs_owner


def test_an_id_covers_rewordings_of_the_card_that_leads_and_all_covers_the_rest(fleet, cli, rule):
    fleet.post(0, RAID, "act")
    fleet.post(HOUR, "Could not push: repository not found", "act")
    fleet.post(2 * HOUR, "The push failed, as that repository was not found", "act")
    merge_all(fleet, cli, DAY)
    id = only(fleet.audit(DAY)).id

    rule(id, "watch")
    assert grades(fleet.audit(DAY)) == ["act", "watch", "watch"]
    assert rule(id, "fyi", "--all")["ruling"]["held_back"] == []
    assert grades(fleet.audit(DAY)) == ["fyi"] * 3


def test_a_doubt_about_new_words_outlives_a_ruling(fleet, cli, rule):
    fleet.post(0, hermes("notes", "Nothing much happened today."), "fyi", or_else=["act"])
    rule(only(fleet.audit(DAY)).id, "fyi")
    fleet.post(2 * DAY, hermes("notes", "I could not reach any of the customers."), "fyi", or_else=["act"])
    merge_all(fleet, cli, 3 * DAY)

    condition = only(fleet.audit(3 * DAY))

    assert (condition.in_doubt, condition.reopened) == (True, False)


def test_an_agents_grade_leaves_failures_from_before_its_docket(fleet, cli, rule):
    earlier = fleet.post(0, hermes("sync", "Sync aborted: the customer table was dropped"), "act")
    shown = fleet.post(10 * DAY, hermes("sync", "Sync aborted: a test record was malformed"), "act")
    merge_all(fleet, cli, 11 * DAY)
    line = json.loads(cli("docket", "--offline", "--all", "--since", "2026-11-08", now=START + 11 * DAY).stdout)

    rule("--from", "-", "--by", "bot", input=json.dumps(line | {"grade": "fyi"}), at=11 * DAY)

    audit = fleet.audit(11 * DAY)
    assert (word_on(audit, earlier), word_on(audit, shown)) == (("act", "embedded"), ("fyi", "agent:bot"))


@pytest.mark.parametrize(("beside", "after"), [("fyi", "act"), ("act", "fyi")], ids=["reports", "rewordings"])
def test_a_ruling_of_format_1_is_not_trusted_with_an_outage_among_reports(fleet, cli, rule, workspace, beside, after):
    fleet.post(0, hermes("risk", HEALTHY.format(20)), beside)
    breach = fleet.post(HOUR, hermes("risk", BREACH), "act")
    merge_all(fleet, cli, DAY)
    rule(only(fleet.audit(DAY)).id, "fyi", "--all")
    lines = map(json.loads, rulings_copy(workspace.archive_path).read_text().splitlines())
    old = next(line for line in lines if "forum_audit_ruling" in line)
    del old["forum_audit_ruling"]["covers"]
    rule("--undo", "r1")

    rule("--from", "-", input=json.dumps(old))

    assert word_on(fleet.audit(DAY), breach)[0] == after


def test_undo_takes_a_line_of_format_1_out_of_the_copy(fleet, rule, workspace):
    fleet.post(0, "Backup failed", "act")
    rule(only(fleet.audit(DAY)).id, "watch")
    copy = rulings_copy(workspace.archive_path)
    old = json.loads(copy.read_text())
    del old["forum_audit_ruling"]["covers"]
    rule("--undo", "r1")
    copy.write_text(json.dumps(old))

    rule("--undo", rule("--from", copy)["added"][0]["id"])

    assert copy.read_text() == ""


def test_act_on_a_fault_does_not_spread_to_the_jobs_next_success(fleet, cli, rule):
    fault = fleet.post(0, hermes("sync", "Sync was slow"), "watch")
    fleet.post(HOUR, hermes("sync", "All 12 tables are up to date"), "fyi")
    merge_all(fleet, cli, DAY)

    rule(link(fault), "act")

    assert (grades(fleet.audit(DAY)), only(fleet.audit(DAY)).needs_owner) == (["act", "fyi"], False)


def test_one_card_is_ruled_alone(fleet, cli, rule):
    _, drill, _ = fleet.repeat([0, HOUR, 2 * HOUR], "Database is down", "act")
    id = only(fleet.audit(DAY)).id

    assert rule(link(drill), "fyi", "--card")["ruling"]["covered"] == 1
    assert grades(fleet.audit(DAY)) == ["act", "fyi", "act"]
    assert "takes the link" in cli("rule", id, "fyi", "--card").stderr
    assert "is for a condition" in cli("rule", link(drill), "--fixed", "--card").stderr


def test_several_conditions_are_ruled_at_once_or_not_at_all(fleet, cli, rule):
    for job in "abc":
        fleet.post(0, hermes(job, "Halted", job * 12), "act")
    first, second, third = (condition.id for condition in fleet.audit(DAY).conditions)

    assert cli("rule", first, "00000000", "fyi").exit_code == 2
    assert rule("--list")["rulings"] == []
    assert [it["condition"] for it in rule(first, second, first, "fyi")["rulings"]] == [first, second]
    assert len(rule(second, third, "--accept")["rulings"]) == 2
    assert not any(condition.needs_owner for condition in fleet.audit(DAY).conditions)


KINDS = (
    "Upload to the mirror timed out after {} seconds",
    "The payment provider refused {} charges",
    "Disk /data is {}% full",
    "Somebody logged in as root from an unknown network",
    "The certificate was revoked",
    "Replica is {} transactions behind",
)


@pytest.mark.parametrize("seed", range(8))
def test_no_ruling_on_other_cards_lowers_a_new_kind_of_fault(fleet, cli, rule, seed):
    dice = random.Random(seed)
    new_kind, *kinds = dice.sample(KINDS, 4)
    tail = dice.choice(["", "\nChecked 4 hosts.", "\nNext run in an hour."])

    def post(at, kind, *grades):
        return fleet.post(at, hermes("checks", kind.format(dice.randint(50, 99)) + tail), dice.choice(grades))

    known = [post(DAY + hour * HOUR, dice.choice(kinds), "act", "watch", "fyi") for hour in range(8)]
    merge_all(fleet, cli, 2 * DAY)
    id = only(fleet.audit(2 * DAY)).id
    rule(id, dice.choice(["fyi", "watch", "--accept"]), *dice.choice([(), ("--all",)]), at=2 * DAY)
    rule("--from", "-", input=json.dumps({"condition": id, "grade": "fyi"}), at=2 * DAY)
    fault = post(dice.choice([0, DAY + 9 * HOUR, 3 * DAY]), new_kind, "act")  # backfilled, pulled late, or later
    merge_all(fleet, cli, 4 * DAY)
    for message in dice.sample(known, 3):
        rule(link(message), dice.choice(["fyi", "watch", "--accept"]), at=4 * DAY)

    audit = fleet.audit(4 * DAY)

    assert word_on(audit, fault) == ("act", "embedded")
    if fault in (id for it in only(audit).episodes[-1].firings for id in it.card.message_ids):
        assert only(audit).needs_owner or only(audit).episodes[-1].healed
