"""Rulings on the move: the export, the copy beside the archive, and the docket."""

import json

import pytest

from audit.archive.database import rulings_copy
from audit.commands.rule.exchange import EXPORT_KEY
from audit.home.workspace import Workspace
from audit.model.time import DAY, HOUR
from tests.fleet import OWNER, START, Fleet, hermes, link

TOKEN = "ghp_" + "a1B2" * 9


@pytest.fixture
def docket(cli):
    def run(*args):
        result = cli("docket", "--offline", *args, now=START + DAY)
        assert result.exit_code == 0, result.output
        return [json.loads(line) for line in result.stdout.splitlines()]

    return run


@pytest.fixture
def written(tmp_path):
    def write(*lines):
        path = tmp_path / "lines.jsonl"
        path.write_text("".join(f"{line if isinstance(line, str) else json.dumps(line)}\n" for line in lines))
        return path

    return write


def words(audit):
    return [(judged.grade, judged.judge) for judged in audit.cards]


def test_an_export_applies_on_a_machine_that_holds_other_cards(fleet, cli, rule, home, tmp_path):
    fleet.post(0, "Disk /data is 81% full", "watch")
    rule(fleet.audit(DAY).conditions[0].id, "fyi")
    rule("--export", tmp_path / "mine.jsonl")
    elsewhere = Fleet(Workspace(home, "elsewhere"))

    taken = cli("--account", "elsewhere", "rule", "--from", tmp_path / "mine.jsonl")
    elsewhere.post(9 * DAY, "Queue is empty", "fyi")
    elsewhere.post(10 * DAY, "Disk /data is 82% full", "watch")
    elsewhere.post(11 * DAY, "Disk /data is 99% full", "act")

    assert "1 will apply once" in taken.stdout
    assert words(elsewhere.audit()) == [("fyi", "embedded"), ("fyi", "owner"), ("act", "embedded")]


def test_the_copy_survives_a_lost_archive_and_restores_the_owners_rank(fleet, cli, rule, workspace):
    backup, queue = fleet.post(0, "Backup failed", "act"), fleet.post(0, "Payments queue is stuck", "act")
    fleet.save(DAY)
    rule(link(backup), "watch")
    rule(link(backup), "--accept")
    rule("--undo", "r2")
    copy = rulings_copy(workspace.archive_path)

    workspace.archive_path.write_bytes(b"not a database" * 100)
    assert str(copy) in cli("rule", "--list").stderr
    workspace.archive_path.unlink()
    fleet.save(DAY)
    rule(link(queue), "fyi")

    assert "lacks 1 earlier ruling" in cli("rule", "--list").stderr
    assert [(len(it["added"]), it["known"]) for it in (rule("--from", copy), rule("--from", copy))] == [(1, 1), (0, 2)]
    assert words(fleet.audit(DAY)) == [("watch", "owner"), ("fyi", "owner")]
    assert (len(copy.read_text().splitlines()), copy.stat().st_mode & 0o777) == (2, 0o600)


def test_an_export_cannot_replace_the_copy_or_the_archive(fleet, cli, workspace):
    fleet.save()
    for path in (workspace.archive_path, rulings_copy(workspace.archive_path)):
        assert cli("rule", "--export", path).exit_code == cli("docket", "--output", path).exit_code == 2


def test_the_docket_holds_the_doubtful_cases_with_their_replies_masked(fleet, cli, docket):
    card = fleet.post(0, hermes("a", f"🚨 Push refused for {TOKEN}", "a" * 12), "watch", or_else=["act"])
    fleet.post(HOUR, f"I replaced {TOKEN}", sender=OWNER, reply_to=card)
    fleet.post(0, hermes("b", "All is well", "b" * 12), "fyi")
    fleet.save(DAY)

    [line] = docket()

    assert (line["grade"], line["so_far"]["verdict"], line["count"]) == (None, "unsure", 1)
    assert [(it["from"], it["text"]) for it in line["replies"]] == [("owner", "I replaced [secret]")]
    assert TOKEN not in json.dumps(line)
    assert "rule --from" in line["task"]
    assert len(docket("--all")) == 2
    assert json.loads(cli("docket", "--offline", "--json").stdout)["dossiers"] == [line]


def test_an_agent_ranks_below_the_owner_whatever_its_line_claims(fleet, rule, docket, written):
    backup = fleet.post(0, hermes("a", "Backup failed", "a" * 12), "act")
    fleet.post(HOUR, hermes("b", "Queue is stuck", "b" * 12), "act")
    fleet.save(DAY)
    rule(link(backup), "watch")
    claims = {"grade": " FYI. ", "by": "owner", "rank": 2, "mark": "accept"}
    file = written(*(line | claims for line in docket("--all")))

    first, second = (rule("--from", file, "--by", "owner", at=at) for at in (DAY + 1, DAY + 2))

    audit = fleet.audit(DAY)
    assert (len(first["added"]), second["added"], second["known"]) == (2, [], 2)
    assert words(audit) == [("watch", "owner"), ("fyi", "agent:owner")]
    assert not any(condition.marks for condition in audit.conditions)
    assert audit.coverage.agreement["agent:owner"].rulings == 1


def test_an_exported_line_cannot_ride_in_on_a_docket(fleet, cli, rule, docket, written, workspace):
    fleet.post(0, "Backup failed", "act")
    rule(fleet.audit(DAY).conditions[0].id, "fyi")
    forged = rulings_copy(workspace.archive_path).read_text().strip()
    rule("--undo", "r1")

    assert "line 2: it is an exported" in cli("rule", "--from", written(*docket("--all"), forged)).stderr
    assert cli("rule", "--from", written(forged), "--by", "bot").exit_code == 1
    assert rule("--list")["rulings"] == []


def test_an_answer_covers_only_the_cards_that_the_docket_showed(fleet, rule, docket, written):
    fleet.post(0, "Disk /data is 81% full", "watch")
    fleet.save(DAY)
    [line] = docket("--all")
    fleet.post(2 * DAY, "Disk /data is 99% full", "act")
    fleet.audit(3 * DAY)

    rule("--from", written(line | {"grade": "fyi"}), at=3 * DAY)

    assert words(fleet.audit(3 * DAY)) == [("fyi", "agent:unnamed"), ("act", "embedded")]


def test_an_old_file_taken_again_does_not_settle_what_has_reopened(fleet, rule, docket, written):
    fleet.post(0, "Disk /data is 81% full", "watch")
    bare = {"condition": fleet.audit(DAY).conditions[0].id, "grade": "fyi"}
    rule("--from", written(bare))
    fleet.post(2 * DAY, "Disk /data is 99% full", "act")
    fleet.audit(3 * DAY)

    assert rule("--from", written(bare), at=3 * DAY)["added"] == []
    assert len(rule("--from", written(docket()[0] | {"grade": "fyi"}), at=3 * DAY)["added"]) == 1


def test_a_line_from_an_archive_with_other_ids_is_placed_by_its_link(fleet, rule, docket):
    fleet.post(0, "Backup failed", "act")
    fleet.save(DAY)
    document = {"format": 1, "dossiers": [docket("--all")[0] | {"condition": "00000000", "grade": "watch"}]}

    rule("--from", "-", "--by", "bot", input=json.dumps(document, indent=2))

    assert words(fleet.audit(DAY)) == [("watch", "agent:bot")]


@pytest.mark.parametrize(
    ("change", "said"),
    [
        ({"grade": "wach"}, "Did you mean 'watch'"),
        ({"grade": 3}, "must be text"),
        ({"grade": "act"}, "but line 1 says fyi"),
        ({"condition": "00000000", "link": None}, "No condition has the id"),
        ({"quote": "the building is on fire"}, "not in the cards"),
        ({"last": "yesterday"}, "ISO 8601"),
        ('{"grade": "act"', "not JSON"),
        ("[1]", "must be a JSON object"),
        ('{"text": "a"}', "no `grade`"),
    ],
)
def test_a_bad_line_is_named_and_nothing_is_applied(fleet, cli, rule, docket, written, change, said):
    fleet.post(0, "Backup failed", "act")
    fleet.save(DAY)
    good = docket("--all")[0] | {"grade": "fyi"}

    result = cli("rule", "--from", written(good, "", change if isinstance(change, str) else good | change))

    assert (result.exit_code, "line 3" in result.stderr, said in result.stderr) == (1, True, True), result.stderr
    assert rule("--list")["rulings"] == []


@pytest.mark.parametrize("damage", [{"grade": "loud"}, {"at": 10**30}, {"seen": [{"digest": "?", "template": ""}]}])
def test_a_damaged_export_is_refused(fleet, cli, rule, written, workspace, damage):
    fleet.post(0, "Backup failed", "act")
    rule(fleet.audit(DAY).conditions[0].id, "fyi")
    [(key, record)] = json.loads(rulings_copy(workspace.archive_path).read_text()).items()

    result = cli("rule", "--from", written({key: record | damage}))

    assert (result.exit_code, "line 1" in result.stderr) == (1, True)


@pytest.fixture
def export(fleet, rule, tmp_path):
    """The record of the owner's one ruling, as exported."""
    fleet.post(0, "Disk /data is 81% full", "watch")
    rule(fleet.audit(DAY).conditions[0].id, "fyi", "--accept", "--note", "scratch")
    rule("--export", tmp_path / "mine.jsonl")
    return json.loads((tmp_path / "mine.jsonl").read_text())[EXPORT_KEY]


@pytest.mark.parametrize(
    "edit",
    [
        {"note": "only a scratch disk"},
        {"covers": "card"},
        {"headline": "The scratch disk is filling"},
        {"quote": "81% full"},
        {"next_step": "Empty it."},
        {"grade": "act"},
        {"grade": None},
        {"mark": None},
    ],
    ids=str,
)
def test_an_edit_to_an_export_replaces_the_ruling(export, rule, workspace, written, edit):
    edited = {EXPORT_KEY: export | edit}

    taken = [rule("--from", written(edited)) for _ in range(2)]

    assert [(len(it["added"]), it["known"]) for it in taken] == [(1, 0), (0, 1)]
    assert len(rule("--list")["rulings"]) == 1
    assert json.loads(rulings_copy(workspace.archive_path).read_text()) == edited


@pytest.mark.parametrize(
    ("edit", "said"), [({"quote": "99% full"}, "not in its cards"), ({"title": "A"}, "`headline`")]
)
def test_an_edit_that_no_report_will_show_is_named(export, cli, written, edit, said):
    assert cli("rule", "--from", written({EXPORT_KEY: export})).stderr == ""
    assert said in cli("rule", "--from", written({EXPORT_KEY: export | edit})).stderr


def test_two_rulings_of_one_second_are_not_taken_for_an_edit(export, rule, written):
    rule("--from", written({EXPORT_KEY: export}, {EXPORT_KEY: export | {"grade": None, "mark": "wanted"}}))
    assert [it["mark"] for it in rule("--list")["rulings"]] == ["accept", "wanted"]


@pytest.mark.parametrize("edit", [{"grade": "act"}, {"grade": "watch"}, {"grade": None}, {"mark": None}], ids=str)
def test_an_older_export_does_not_undo_an_edit(export, cli, rule, workspace, written, edit):
    edited = {EXPORT_KEY: export | edit | {"note": "it holds the ledger"}}
    [before] = rule("--from", written(edited))["added"]

    stale = cli("rule", "--from", written({EXPORT_KEY: export}))

    assert stale.stdout == "Took 0 new rulings.\n"
    assert f"Kept {before['id']} as " in stale.stderr
    assert f"rule {before['condition']} fyi --accept" in " ".join(stale.stderr.split())
    assert rule("--list")["rulings"] == [before]
    assert json.loads(rulings_copy(workspace.archive_path).read_text()) == edited


@pytest.mark.parametrize(
    ("edit", "said"),
    [
        ({"grade": "act", "mark": None}, "Changed “fyi, accepted risk” to “act”: Disk"),
        ({"note": ""}, "Changed `note` from 'scratch' to '': Disk"),
    ],
)
def test_what_a_file_changed_is_said(export, cli, written, edit, said):
    assert said in cli("rule", "--from", written({EXPORT_KEY: export | edit})).stderr


@pytest.mark.parametrize("held", ["old", "edited"])
@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize("edit", [{"grade": "act"}, {"grade": None}, {"mark": None}], ids=str)
def test_of_two_versions_in_one_file_the_louder_counts(export, cli, rule, workspace, written, edit, order, held):
    old, edited = {EXPORT_KEY: export}, {EXPORT_KEY: export | edit}
    if held == "edited":
        rule("--from", written(edited))

    taken = cli("rule", "--from", written(*[old, edited][::order]))

    assert "is quieter and may be older" in " ".join(taken.stderr.split())
    assert len(rule("--list")["rulings"]) == 1
    assert json.loads(rulings_copy(workspace.archive_path).read_text()) == edited


def test_a_restore_keeps_two_rulings_made_on_one_card_in_one_second(export, rule, workspace, written):
    lines = [{EXPORT_KEY: export}, {EXPORT_KEY: export | {"grade": "act", "mark": None}}]
    rule("--undo", "r1")

    rule("--from", written(*lines))

    assert list(map(json.loads, rulings_copy(workspace.archive_path).read_text().splitlines())) == lines
