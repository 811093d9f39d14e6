import json

import pytest

from audit.model.history import Reach
from audit.model.time import DAY, HOUR
from tests.fleet import CHAT, OPS, SHOP, START, hermes, link

NOISE, DONE = hermes("Sync", "The cache was cold and is slow."), hermes("Sync", "Copied all records.")
OTHER = hermes("Sync", "The bank rejects our password.")
FIX = 10 * DAY


@pytest.fixture
def verify(fleet, run):
    """Noise every six hours until the fix, on 11 November."""
    first, *_ = fleet.repeat(range(0, FIX, 6 * HOUR), NOISE, "watch")
    return lambda until=20 * DAY: run("verify", link(first), "--fixed-at", "2026-11-11", until=until)


def keep_running(fleet, until=20 * DAY):
    fleet.repeat(range(3 * HOUR, until, 6 * HOUR), DONE, "fyi")


def test_held(fleet, verify):
    keep_running(fleet)
    document = verify()
    assert document["answer"] == "held"
    assert document["before"] == {"deliveries": 40, "runs_with_it": 40, "runs": 80, "share": 0.5}
    assert document["after"] == {"deliveries": 0, "runs_with_it": 0, "runs": 40, "share": 0}
    assert [day["deliveries"] for day in document["by_day"]] == [4] * 10 + [0] * 10
    assert document["real_alarms"]["still_arrive"] is None


def test_relapsed_and_when(fleet, verify):
    keep_running(fleet)
    fleet.post(15 * DAY, NOISE, "watch")
    document = verify()
    assert (document["answer"], document["relapsed_at"]) == ("relapsed", "2026-11-16T00:00:00+00:00")


@pytest.mark.parametrize(("text", "grade"), [(OTHER, "act"), (hermes("Sync", "Nothing new, so [SILENT] it is"), "fyi")])
def test_replaced_by_another_fault_or_by_a_leak(fleet, verify, text, grade):
    keep_running(fleet)
    fleet.post(12 * DAY, text, grade)
    document = verify()
    assert (document["answer"], len(document["replaced_by"])) == ("replaced", 1)


def test_an_older_fault_is_no_replacement_and_shows_that_alarms_still_arrive(fleet, verify):
    keep_running(fleet)
    fleet.repeat([DAY + HOUR, 12 * DAY], OTHER, "act")
    document = verify()
    assert (document["answer"], document["real_alarms"]) == ("held", {"before": 1, "after": 1, "still_arrive": True})


def test_too_soon_for_its_cadence(fleet, verify):
    keep_running(fleet, FIX + 10 * HOUR)
    document = verify(FIX + 10 * HOUR)
    assert (document["answer"], document["why"], document["needed_seconds"]) == ("cannot-tell", "too-soon", 18 * HOUR)


@pytest.mark.parametrize("last_run", [FIX, FIX + 2 * DAY])
def test_a_source_that_went_silent_proves_nothing(fleet, verify, last_run):
    keep_running(fleet, last_run)
    document = verify()
    assert (document["answer"], document["why"]) == ("cannot-tell", "source-silent")


def test_a_recovery_notice_is_no_relapse(fleet, run):
    first, *_ = fleet.repeat([0, HOUR], "[Shop] [🔴 Down] connection refused", "act")
    fleet.post(3 * HOUR, "[Shop] [✅ Up] 200 - OK")
    assert run("verify", link(first), "--fixed-at", "2026-11-01 02:00", until=5 * DAY)["answer"] == "held"


def test_dropping_a_false_banner_is_a_fix(fleet, run):
    first, *_ = fleet.repeat([0, DAY], hermes("Sync", "🚨 CRITICAL: Copied all records."), "fyi")
    fleet.repeat([3 * DAY, 4 * DAY], DONE, "fyi")
    document = run("verify", link(first), "--fixed-at", "2026-11-03")
    assert (document["answer"], document["why"]) == ("held", "reframed")


def test_the_time_defaults_to_the_owners_word(fleet, verify, run, cli, id_of):
    keep_running(fleet)
    condition = id_of("cache", 20 * DAY)
    assert "--fixed-at" in cli("verify", condition, "--offline").output
    cli("rule", condition, "--fixed", now=START + FIX)
    document = run("verify", condition, until=20 * DAY)
    assert (document["answer"], document["fixed_at"]) == ("held", "2026-11-11T00:00:00+00:00")


def test_an_old_fix_is_compared_with_the_days_before_it(fleet, verify):
    keep_running(fleet, 90 * DAY)
    document = verify(90 * DAY)
    assert (document["answer"], document["before"]["deliveries"]) == ("held", 40)


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        (("ffffffff", "--fixed-at", "2026-11-11"), "No condition"),
        ((link(101), "--fixed-at", "2027-01-01"), "future"),
        ((link(101), "--fixed-at", "2026-11-11", "--since", "2026-11-12"), "earlier --since"),
    ],
)
def test_wrong_usage_names_the_cause(fleet, verify, cli, arguments, complaint):
    fleet.save()
    result = cli("verify", *arguments, "--offline", now=START + 30 * DAY)
    assert (result.exit_code, complaint in result.output) == (2, True)


@pytest.mark.parametrize(("text", "others"), [("The cache was cold and is slow again.", 0), ("Two rows look odd.", 1)])
def test_a_card_that_may_be_healthy_is_no_proof_of_a_relapse(fleet, verify, text, others):
    keep_running(fleet)
    fleet.post(15 * DAY, hermes("Sync", text), "watch", or_else=["fyi"])
    document = verify()
    assert (document["answer"], document["why"], document["relapsed_at"]) == ("cannot-tell", "doubtful", None)
    assert len(document["replaced_by"]) == others


def outcome(document):
    return document["answer"], document["why"]


def test_one_run_just_after_the_fix_does_not_show_that_the_job_lives(fleet, run):
    first, *_ = fleet.repeat([0, 5 * HOUR, 7 * HOUR, DAY], OTHER, "act")
    fleet.post(2 * DAY + HOUR, DONE, "fyi")
    assert outcome(run("verify", link(first), "--fixed-at", "2026-11-03")) == ("cannot-tell", "source-silent")


def test_a_burst_of_retries_is_not_the_cadence_of_a_nightly_job(fleet, run):
    fleet.repeat(range(0, 9 * DAY, DAY), DONE, "fyi")
    first, *_ = fleet.repeat([9 * DAY, 9 * DAY + 600, 9 * DAY + 1200], OTHER, "act")
    fleet.post(9 * DAY + 2 * HOUR, DONE, "fyi")
    document = run("verify", link(first), "--fixed-at", "2026-11-10 01:00", until=9 * DAY + 3 * HOUR)
    assert (document["why"], document["needed_seconds"]) == ("too-soon", 3 * DAY)


def test_a_job_that_has_only_failed_since_in_an_older_way_is_not_fixed(fleet, verify):
    fleet.repeat([DAY + HOUR, *range(FIX + HOUR, 20 * DAY, 6 * HOUR)], OTHER, "act")
    assert outcome(verify()) == ("cannot-tell", "other-fault")


def test_a_report_that_was_silenced_held_though_only_alarms_have_come_since(fleet, run):
    first, *_ = fleet.repeat(range(0, FIX, 6 * HOUR), DONE, "fyi")
    fleet.repeat([DAY + HOUR, 30 * DAY - HOUR], OTHER, "act")
    assert outcome(run("verify", link(first), "--fixed-at", "2026-11-11")) == ("held", "gone")


def test_a_relapse_may_be_in_another_condition(fleet, verify, cli, id_of):
    keep_running(fleet)
    reworded, _ = fleet.repeat([DAY + HOUR, 15 * DAY], hermes("Sync", "Slow again: cold cache."), "watch")
    cli("split", id_of("was cold", 20 * DAY), link(reworded))
    assert outcome(verify()) == ("cannot-tell", "other-fault")


def test_a_fix_did_not_surely_hold_while_its_job_is_in_doubt(fleet, verify):
    keep_running(fleet)
    fleet.post(20 * DAY - HOUR, hermes("Sync", "Copied no records."), "fyi", or_else=["act"])
    assert outcome(verify()) == ("cannot-tell", "doubtful")


@pytest.mark.parametrize("reach", [Reach(START + 15 * DAY, START + 20 * DAY), Reach(0, START + 20 * DAY, "Cut off.")])
def test_a_gap_since_the_fix_may_hide_a_relapse(fleet, verify, cli, reach):
    keep_running(fleet)
    fleet.save(20 * DAY)
    with fleet.workspace.archive() as archive:
        archive.chats.set_reach(CHAT, reach)
    result = cli("verify", link(101), "--fixed-at", "2026-11-11", "--offline", "--json", now=START + 20 * DAY)
    assert outcome(json.loads(result.stdout)) == ("cannot-tell", "gap")


@pytest.fixture
def unnamed(fleet, run):
    """One bot runs a backup and a news digest, and names neither."""
    first, *_ = fleet.repeat(range(0, FIX, DAY), "Nightly backup failed: the target is read-only.", "act")
    fleet.repeat(range(7 * HOUR, 30 * DAY, DAY), "Three articles for your morning coffee.", "fyi")
    return lambda: outcome(run("verify", link(first), "--fixed-at", "2026-11-11"))


def test_another_job_of_its_sender_does_not_show_that_it_lives(unnamed):
    assert unnamed() == ("cannot-tell", "source-silent")


@pytest.mark.parametrize(
    ("text", "room", "expected"),
    [
        ("The newsletter bounced for every reader.", SHOP, ("held", "gone")),
        ("Nightly backup failed: the password has expired.", OPS, ("replaced", "new-fault")),
    ],
)
def test_only_a_fault_that_may_be_its_jobs_replaces_it(fleet, unnamed, text, room, expected):
    fleet.repeat(range(FIX + DAY, 29 * DAY, DAY), "Nightly backup finished.", "fyi")
    fleet.post(29 * DAY, text, "act", room=room)
    assert unnamed() == expected


def test_a_relapse_may_be_in_another_room(fleet, unnamed, cli, id_of):
    fleet.repeat(range(FIX + DAY, 29 * DAY, DAY), "Nightly backup finished.", "fyi")
    again = fleet.post(29 * DAY, "Read-only target, so there is no backup.", "act", room=SHOP)
    cli("split", id_of("is read-only"), link(again, SHOP))
    assert unnamed() == ("replaced", "new-fault")


def test_a_leak_in_another_room_does_not_replace_an_unnamed_report(fleet, run):
    first, *_ = fleet.repeat(range(0, FIX, DAY), "Three articles for your morning coffee.", "fyi")
    fleet.repeat(range(FIX + DAY, 30 * DAY, DAY), "Nothing new, so [SILENT] it is", "fyi", room=SHOP)
    assert outcome(run("verify", link(first), "--fixed-at", "2026-11-11")) == ("held", "gone")


@pytest.mark.parametrize(("room", "expected"), [(OPS, ("replaced", "new-fault")), (SHOP, ("held", "gone"))])
def test_only_a_leak_in_its_own_room_replaces_an_unnamed_fault(fleet, unnamed, room, expected):
    fleet.repeat(range(FIX + DAY, 30 * DAY, DAY), "Nightly backup finished.", "fyi")
    fleet.post(20 * DAY + HOUR, "Nothing new, so [SILENT] it is", "fyi", room=room)
    assert unnamed() == expected


def test_a_named_job_may_leak_in_any_room(fleet, verify):
    keep_running(fleet)
    fleet.post(12 * DAY, hermes("Sync", "Nothing new, so [SILENT] it is"), "fyi", room=SHOP)
    assert outcome(verify()) == ("replaced", "new-fault")


def test_a_fix_after_the_archive_ends_is_not_said_to_be_followed_by_silence(fleet, cli):
    first, *_ = fleet.repeat(range(0, 2 * DAY, 6 * HOUR), NOISE, "watch")
    fleet.save(2 * DAY)

    output = cli("verify", link(first), "--fixed-at", "2026-11-11", "--offline", now=START + 12 * DAY).stdout

    text = " ".join(output.split())
    assert "the archive holds nothing since the fix" in text
    assert "Pull, or import a new export, after 11 Nov 18:00." in text
    assert "After Unknown" in text


def test_the_replacement_that_is_quoted_is_one_that_decided_the_answer(fleet, verify):
    keep_running(fleet)
    fleet.post(12 * DAY, hermes("Sync", "Two rows look odd."), "act", or_else=["fyi"], danger=0.5)
    fleet.post(13 * DAY, hermes("Sync", "Nothing new, so [SILENT] it is"), "fyi")

    assert "now sends cards with nothing to say: “Sync: Nothing new" in verify()["headline"]
