"""`rule`: the owner's word, how long it lasts and when it reopens."""

import pytest

from audit.archive.answers import answers_of
from audit.model.audit import Agreement
from audit.model.cards import Reading
from audit.model.time import DAY, HOUR
from tests.fleet import CHAT, START, hermes, link

DISK = "🚨 Disk /data is {}% full"


def grades(audit):
    return [judged.grade for judged in audit.cards]


def only(audit):
    [condition] = audit.conditions
    return condition


def merge_all(fleet, cli, until):
    """Whether two wordings are one condition is not these tests' question."""
    ids = [condition.id for condition in fleet.audit(until).conditions]
    if len(ids) > 1:
        assert cli("merge", *ids).exit_code == 0


def test_a_ruling_outranks_the_judge_on_past_and_future_cards(fleet, rule):
    fleet.post(0, DISK.format(81), "act")
    made = rule(only(fleet.audit(DAY)).id[:5], "FYI", "--note", "scratch disk")["ruling"]
    fleet.post(2 * DAY, DISK.format(82), "act")

    audit = fleet.audit(3 * DAY)

    assert (made["id"], made["by"], made["state"]) == ("r1", "owner", "in force")
    assert grades(audit) == ["fyi", "fyi"]
    assert (only(audit).verdict, only(audit).lead.judge, only(audit).reopened) == ("overstated", "owner", False)
    assert "You ruled it fyi: scratch disk." in only(audit).reason


def test_a_link_names_a_card_that_no_report_has_read_however_old(fleet, rule):
    old = fleet.post(0, "Backup failed", "act")
    fleet.save(400 * DAY)
    rule(link(old), "watch", at=400 * DAY)
    fleet.post(401 * DAY, "Backup failed", "act")

    assert grades(fleet.audit(402 * DAY)) == ["watch"]


@pytest.mark.parametrize(
    ("ruled_on", "later", "reopens"),
    [
        (("Disk /data is 81% full", "watch"), ("Disk /data is 99% full", "act"), True),
        (("Disk /data is 81% full", "act"), ("Disk /data is 99% full", "act"), True),
        (("Disk /data is 81% full", "act"), ("Usage of /data has reached 99%", "act"), True),
        (("Disk /data is 81% full", "act"), ("The disk /data is still 82% full", "act"), False),
        (("Disk /data is 81% full", "act"), ("Disk /data has 82% unreadable sectors", "act"), True),
        (("Disk /data is 81% full", "watch"), ("Disk /data is full and writes fail", "act"), True),
        (("CPU 97%, disk 81% used", "act"), ("Now disk at 99% with CPU fine", "act"), True),
        (("Disk /data has 40 GB free", "watch"), ("Only 2 GB left on /data", "watch"), True),
        (("Disk /data has 40 GB free", "watch"), ("Disk /data has 90 GB free", "watch"), False),
    ],
)
def test_a_ruling_reopens_only_when_things_get_worse(fleet, cli, rule, ruled_on, later, reopens):
    fleet.post(0, *ruled_on)
    rule(only(fleet.audit(DAY)).id, "fyi")
    fleet.post(2 * DAY, *later)
    merge_all(fleet, cli, 3 * DAY)

    audit = fleet.audit(3 * DAY)

    assert grades(audit) == ["fyi", later[1] if reopens else "fyi"]
    assert only(audit).reopened == reopens
    assert rule("--list")["rulings"][0]["state"] == ("reopened" if reopens else "in force")


def test_ruling_again_settles_a_reopened_condition(fleet, rule):
    first = fleet.post(0, DISK.format(81), "watch")
    fleet.save(DAY)
    rule(link(first), "fyi")
    fleet.post(2 * DAY, DISK.format(99), "act")
    rule(only(fleet.audit(3 * DAY)).id, "watch", at=3 * DAY)

    assert (grades(fleet.audit(3 * DAY)), only(fleet.audit(3 * DAY)).reopened) == (["watch", "watch"], False)
    assert [it["state"] for it in rule("--list")["rulings"]] == ["superseded", "in force"]


def test_a_routine_report_does_not_reopen_as_its_figures_grow(fleet, rule):
    fleet.post(0, "Digest: 12 orders", "fyi")
    rule(only(fleet.audit(DAY)).id, "fyi", "--wanted")
    fleet.post(2 * DAY, "Digest: 90 orders", "fyi")

    condition = only(fleet.audit(3 * DAY))

    assert (condition.marks, condition.reopened) == ({"wanted"}, False)


@pytest.mark.parametrize("mark", ["accept", "wanted", "expect-silence"])
def test_a_mark_lapses_when_things_get_worse(fleet, rule, mark):
    fleet.post(0, DISK.format(81), "act")
    rule(only(fleet.audit(DAY)).id, f"--{mark}")
    before = only(fleet.audit(DAY))
    fleet.post(2 * DAY, DISK.format(99), "act")

    after = only(fleet.audit(3 * DAY))

    assert (before.marks, before.needs_owner) == ({mark}, mark != "accept")
    assert (after.marks, after.needs_owner, after.reopened) == (set(), True, True)


def test_fixed_closes_the_episode_before_the_next_pull_and_until_it_fires_again(fleet, rule):
    fleet.post(0, "Backup failed", "act")
    rule(only(fleet.audit(HOUR)).id, "--fixed", at=DAY)
    assert [episode.ending for episode in only(fleet.audit(HOUR)).episodes] == ["fixed"]

    fleet.post(2 * HOUR, "Backup failed", "act")  # sent before the fix, and pulled after it
    assert not only(fleet.audit(DAY + HOUR)).needs_owner

    fleet.post(2 * DAY, "Backup failed", "act")
    assert only(fleet.audit(2 * DAY + HOUR)).needs_owner


def test_a_ruling_never_regrades_a_recovery(fleet, cli, rule):
    fleet.post(0, "[api] [🔴 Down] timeout", "watch")
    up = fleet.post(HOUR, "[api] [✅ Up] 200 - OK")
    fleet.save(DAY)

    rule(link(up), "act")

    assert grades(fleet.audit(DAY)) == ["act", "resolved"]
    assert "--fixed" in cli("rule", link(up), "resolved").stderr


def test_the_owner_overrules_a_fault_that_was_misread_as_resolved(fleet, cli, rule):
    fleet.post(0, "Sync is failing", "watch")
    misread = fleet.post(HOUR, "Sync recovered nothing", "resolved")
    fleet.post(2 * HOUR, "Sync is healthy again", "resolved")
    merge_all(fleet, cli, DAY)

    by_id = cli("rule", only(fleet.audit(DAY)).id, "act", now=START + DAY)
    assert grades(fleet.audit(DAY)) == ["act", "resolved", "resolved"]
    assert "by its link" in by_id.stderr

    rule(link(misread), "act")
    assert grades(fleet.audit(DAY)) == ["act", "act", "resolved"]


def test_an_id_overrules_a_misreading_that_is_a_condition_of_its_own(fleet, rule):
    fleet.post(0, "Restore recovered 0 files", "resolved")
    rule(only(fleet.audit(DAY)).id, "act")

    assert only(fleet.audit(DAY)).needs_owner


def test_each_side_keeps_its_ruling_through_a_merge_and_a_split(fleet, cli, rule):
    backup = fleet.post(0, "Backup failed", "act")
    mirror = fleet.post(HOUR, "Payments mirror is stale", "act")
    fleet.save(DAY)
    rule(link(backup), "watch")
    rule(link(mirror), "fyi")

    merge_all(fleet, cli, DAY)
    assert grades(fleet.audit(DAY)) == ["watch", "fyi"]

    rule(link(backup), "fyi")
    assert cli("split", only(fleet.audit(DAY)).id, "mirror").exit_code == 0
    assert [condition.grade for condition in fleet.audit(DAY).conditions] == ["fyi", "fyi"]


def test_a_backfill_neither_orphans_nor_reopens_a_ruling(fleet, rule):
    fleet.post(5 * DAY, DISK.format(81), "watch")
    rule(only(fleet.audit(6 * DAY)).id, "fyi", at=6 * DAY)
    fleet.post(0, DISK.format(99), "act")
    fleet.post(DAY, DISK.format(80), "watch")

    audit = fleet.audit(6 * DAY)

    assert (grades(audit), only(audit).reopened) == (["act", "fyi", "fyi"], False)


def change(fleet, message_id, **fields):
    fleet._messages[:] = [it._replace(**fields) if it.id == message_id else it for it in fleet._messages]


@pytest.mark.parametrize("fields", [{"deleted": True}, {"text": ""}, {"text": "Digest: all is well"}])
def test_a_ruling_outlives_its_anchor(fleet, rule, fields):
    first, anchor = fleet.repeat([0, HOUR], "Backup failed", "act")
    fleet.post(2 * HOUR, "Digest: all is well", "fyi")
    fleet.save(DAY)
    rule(link(anchor), "watch")
    change(fleet, anchor, **fields)

    cards = fleet.audit(DAY).cards

    assert (cards[0].card.message_ids, cards[0].grade) == ((first,), "watch")
    assert cards[-1].judge == "embedded"


@pytest.mark.parametrize(
    ("edited", "grade", "state"),
    [("Backup failed again", "watch", "in force"), ("The archive upload was refused", "act", "reopened")],
)
def test_a_ruling_follows_its_only_card_through_an_edit(fleet, rule, edited, grade, state):
    anchor = fleet.post(0, "Backup failed", "act")
    fleet.save(DAY)
    rule(link(anchor), "watch")
    fleet.post(HOUR, edited, "act")
    change(fleet, anchor, text=edited)

    assert grades(fleet.audit(DAY)) == [grade, grade]
    assert rule("--list")["rulings"][0]["state"] == state


def test_undo_takes_one_ruling_or_all_on_a_condition(fleet, cli, rule):
    fleet.post(0, "Backup failed", "act")
    id = only(fleet.audit(DAY)).id
    for word in ("--accept", "watch", "fyi"):
        rule(id, word)

    rule("--undo", "r3")
    assert grades(fleet.audit(DAY)) == ["watch"]
    assert len(rule("--undo", id)["undone"]) == 2
    assert grades(fleet.audit(DAY)) == ["act"]
    assert cli("rule", "--undo", id).exit_code == 2


def test_coverage_gives_the_judges_agreement_with_the_owner(fleet, rule):
    for job, ruled in (("a", "act"), ("b", "fyi"), ("c", "watch")):
        message = fleet.post(0, hermes(job, f"Job {job} halted", job * 12), "act")
        fleet.save(DAY)
        rule(link(message), ruled)

    coverage = fleet.audit(DAY).coverage

    assert (coverage.agreement, coverage.judges) == ({"embedded": Agreement(1, 3)}, {"owner": 3})
    assert any("embedded on 1 of 3 rulings" in note for note in coverage.notes)


@pytest.mark.parametrize("judge", ["deep", "llm:openai:small"])
def test_agreement_credits_the_judge_that_read_the_card(fleet, rule, judge):
    message = fleet.post(0, "The pump stopped", "fyi")
    fleet.audit(DAY)
    with fleet.workspace.archive() as archive:
        reading = Reading("act", 0.99, frozenset({"act"}), danger=0.99, judge=judge)
        answers_of(archive).give([(*archive.cards.in_message(CHAT, message), archive.readings.add("second", reading))])
    rule(link(message), "act")

    assert fleet.audit(DAY).coverage.agreement == {judge: Agreement(1, 1)}


@pytest.mark.parametrize(
    ("args", "status", "said"),
    [
        ([], 2, "Give one of these"),
        (["abcd"], 2, "Give a GRADE"),
        (["abcd", "urgent"], 2, "'urgent' is not one of"),
        (["abcd", "--fixed", "--accept"], 2, "Give a GRADE"),
        (["zzzz", "act"], 2, "No condition has the id"),
        (["--list", "--fixed"], 2, "goes with a CONDITION"),
        (["--list", "--by", "me"], 2, "goes with --from"),
        (["https://t.me/c/1234567890", "act"], 2, "names a chat"),
        ([link(999), "act"], 1, "not in the archive"),
        ([link(101), "act"], 1, "not a card"),
    ],
)
def test_a_mistake_is_explained(fleet, cli, args, status, said):
    fleet.post(0, "good morning", sender=2)
    fleet.save(DAY)

    result = cli("rule", *args)

    assert (result.exit_code, said in result.stderr) == (status, True), result.output


@pytest.mark.parametrize(
    ("words", "said"), [(("3fa9c1d2", "Fixed"), "Write --fixed"), (("fyi", "3fa9c1d2"), "after the CONDITION")]
)
def test_a_slip_in_the_words_gets_its_own_fix(cli, words, said):
    result = cli("rule", *words)
    assert (result.exit_code, said in result.stderr) == (2, True)


def test_a_held_back_error_in_json_is_read_out_once(fleet, cli, rule):
    error = 'The upload was refused: {{"request_id": "req_{}", "error": {{"message": "token revoked"}}}}'
    known = fleet.post(0, DISK.format(81), "watch")
    fleet.post(HOUR, error.format(1), "act")
    fleet.post(2 * HOUR, error.format(2), "act")
    cli("merge", *(it.id for it in fleet.audit().conditions))

    said = cli("rule", link(known), "fyi", now=START + DAY).stdout

    assert "Held back 2 cards" in said and said.count("“The upload was refused: token revoked”") == 1
    assert error.format(1) in [it["quote"] for it in rule("--list")["rulings"][0]["held_back"]]
