"""`merge` and `split`, and what later reports make of them."""

import json

import pytest

from audit.archive.database import rulings_copy
from audit.conditions.corrections import merge, split
from audit.home.workspace import Workspace
from audit.model.time import DAY, HOUR
from tests.fleet import MONEY, OPS, SHOP, START, Fleet, link

REFUSED, TIMEOUT = "[Shop] [🔴 Down] connection refused", "[Shop] [🔴 Down] timeout of 8000 ms"


def conditions(fleet):
    """By message id, the id of its condition."""
    return {judged.card.message_ids[0]: it.id for it in fleet.audit().conditions for judged in it.cards}


def test_a_merge_holds_for_new_wordings_of_either_part_and_old_ids_still_work(fleet, cli):
    texts = ("The bank rejected my login token.", "The printer is out of paper.", REFUSED)
    posts = [fleet.post(hour * HOUR, text, "act") for hour, text in enumerate(texts)]
    bank, printer, shop = map(conditions(fleet).get, posts)

    assert json.loads(cli("merge", printer, shop, "--json").stdout)["aliases"] == [shop]
    result = cli("merge", bank[:5].upper(), shop)
    assert f"Merged {printer} into {bank}" in result.stdout and "3 cards" in result.stdout
    assert "one condition already" in cli("merge", shop, printer).stdout

    fleet.post(5 * HOUR, "There is no paper left in the printer.", "act")
    fleet.post(6 * HOUR, TIMEOUT, "act")
    assert set(conditions(fleet).values()) == {bank}


def test_a_split_by_words_holds_for_later_cards_until_it_is_merged_back(fleet, cli):
    first, second = fleet.post(0, TIMEOUT, "act"), fleet.post(HOUR, REFUSED, "act")
    parent = conditions(fleet)[first]

    result = json.loads(cli("split", parent, "Timeout", "--json").stdout)
    child = result["split_off"]["id"]
    assert (result["condition"]["id"], result["condition"]["cards"], result["split_off"]["cards"]) == (parent, 1, 1)

    slow = fleet.post(2 * HOUR, "[Shop] [🔴 Down] read timeout", "act")
    other = fleet.post(3 * HOUR, "[Shop] [🔴 Down] bad gateway", "act")
    assert conditions(fleet) == {first: child, second: parent, slow: child, other: parent}

    cli("merge", parent, child)
    fleet.post(4 * HOUR, "[Shop] [🔴 Down] handshake timeout", "act")
    assert set(conditions(fleet).values()) == {parent}


def test_a_split_by_link_moves_the_cards_worded_like_it(fleet, cli):
    stays = fleet.post(0, REFUSED, "act")
    linked, twin = fleet.post(HOUR, TIMEOUT, "act"), fleet.post(2 * HOUR, TIMEOUT.replace("8000", "9000"), "act")
    parent = conditions(fleet)[stays]
    assert cli("split", parent, link(linked)).exit_code == 0
    after = conditions(fleet)
    assert after[linked] == after[twin] != after[stays] == parent


@pytest.mark.parametrize(
    ("words", "complaint"),
    [
        ("Shop", "none would stay"),
        ("time", "No card of"),
        ("9000", "a figure, a time or an id"),
        (" ", "Give the words"),
        (link(9999), "no card at that link"),
        (link(104), "That card belongs to"),
        ("https://t.me/c/1234567890", "names a chat, not a message"),
    ],
)
def test_a_split_that_cannot_be_made_says_why_and_changes_nothing(fleet, cli, words, complaint):
    for hour, text in enumerate((REFUSED, TIMEOUT, TIMEOUT.replace("8000", "9000"), "[Blog] [🔴 Down] timeout")):
        fleet.post(hour * HOUR, text, "act")
    before = conditions(fleet)
    result = cli("split", before[101], words)
    assert result.exit_code == 2 and complaint in result.stderr
    assert conditions(fleet) == before


def test_a_merge_with_an_unknown_id_changes_nothing(fleet, cli):
    fleet.post(0, REFUSED, "act")
    fleet.post(HOUR, "[Blog] [🔴 Down] timeout", "act")
    before = conditions(fleet)
    result = cli("merge", *before.values(), "nope")
    assert result.exit_code == 2 and "'nope' is not the id of a condition" in result.stderr
    assert conditions(fleet) == before


def in_two_rooms(fleet, text):
    return [fleet.post(n * HOUR, text, "act", room=room) for n, room in enumerate((MONEY, OPS, MONEY, OPS))]


@pytest.mark.parametrize("text", [REFUSED, "Backup failed"])
def test_a_split_by_room_holds_for_later_cards_until_it_is_merged_back(fleet, cli, text):
    money, ops, *_ = in_two_rooms(fleet, text)
    parent = conditions(fleet)[ops]
    cli("rule", parent, "watch")

    result = json.loads(cli("split", parent, "--room", "Money", "--json").stdout)
    child = result["split_off"]["id"]
    assert (result["format"], result["condition"]["cards"], result["split_off"]["cards"]) == (1, 2, 2)

    later = [fleet.post(9 * HOUR, text, "act", room=room) for room in (MONEY, OPS, SHOP)]
    assert [conditions(fleet)[id] for id in (money, ops, *later)] == [child, parent, child, parent, parent]
    assert {it.grade for it in fleet.audit().conditions} == {"watch"}

    assert json.loads(cli("merge", parent, child, "--json").stdout)["format"] == 1
    fleet.post(10 * HOUR, text, "act", room=MONEY)
    assert set(conditions(fleet).values()) == {parent}


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        (["--room", "Ops"], "none would stay"),
        (["--room", "Shop"], "is in that room"),
        (["--room", "Attic"], "No room is called"),
        (["--room", "Ops", "refused"], "in one way"),
        ([], "in one way"),
    ],
)
def test_a_split_by_room_that_cannot_be_made_says_why(fleet, cli, arguments, complaint):
    post = fleet.post(0, REFUSED, "act")
    result = cli("split", conditions(fleet)[post], *arguments)
    assert result.exit_code == 2 and complaint in result.stderr


def corrected(fleet, cli):
    """A merge and a split of each kind."""
    texts = (
        "The bank rejected my login token.",
        "The printer is out of paper.",
        REFUSED,
        TIMEOUT,
        "[Shop] [🔴 Down] 502",
    )
    posts = [fleet.post(hour * HOUR, text, "act") for hour, text in enumerate(texts)]
    posts.append(in_two_rooms(fleet, "[Blog] [🔴 Down] no route")[0])
    bank, printer, shop, _, _, blog = map(conditions(fleet).get, posts)
    cli("merge", printer, bank)
    cli("split", shop, "timeout")
    cli("split", shop, link(posts[4]))
    cli("split", blog, "--room", "Money")
    return conditions(fleet)


@pytest.mark.parametrize(("cards_first", "through"), [(True, "export"), (False, "export"), (True, "copy")])
def test_corrections_travel_to_another_archive_with_their_ids(fleet, cli, tmp_path, cards_first, through):
    wanted = corrected(fleet, cli)
    assert len(set(wanted.values())) == 6
    assert "the merges and splits of 6 conditions" in cli("rule", "--export", tmp_path / "mine.jsonl").stdout
    file = tmp_path / "mine.jsonl" if through == "export" else rulings_copy(fleet.workspace.archive_path)

    def taken():
        return json.loads(cli("rule", "--from", file, "--json").stdout)["regrouped"]

    assert taken() == 0
    fleet.workspace.archive_path.unlink()
    if cards_first:
        assert len(set(conditions(fleet).values())) == 4
        assert "lacks 6 merged or split conditions" in cli("rule", "--list").stderr
    assert taken() == (4 if cards_first else 6)  # two have their ids and their cards already
    assert conditions(fleet) == wanted
    assert "lacks" not in cli("rule", "--list").stderr

    later = fleet.post(9 * HOUR, "[Shop] [🔴 Down] read timeout", "act")
    assert conditions(fleet)[later] == wanted[104]


def test_a_correction_that_waits_for_its_cards_follows_a_later_merge(fleet, cli, home):
    other = Fleet(Workspace(home, "robin"))
    texts = "The bank rejected my login token.", REFUSED, "The printer is out of paper."
    bank, shop, printer = (fleet.post(0, text, "act") for text in texts)
    ids = conditions(fleet)
    cli("merge", ids[bank], ids[printer])

    for text in texts[:2]:
        other.post(0, text, "act")
    conditions(other)
    cli("--account", "robin", "rule", "--from-account", fleet.workspace.account)
    cli("--account", "robin", "merge", ids[shop], ids[bank])
    other.post(0, texts[2], "act")
    assert conditions(other) == dict.fromkeys(ids, ids[shop])


def test_a_split_that_was_merged_back_or_forgotten_leaves_the_copy(fleet, cli):
    first, _ = (fleet.post(0, text, "act") for text in (REFUSED, TIMEOUT))
    parent = conditions(fleet)[first]
    copy = rulings_copy(fleet.workspace.archive_path)
    cli("split", parent, "timeout")
    cli("merge", *conditions(fleet).values())
    assert "timeout" not in copy.read_text()

    cli("split", parent, "timeout")
    cli("forget", "--before", "2020-01-01")
    assert "timeout" in copy.read_text()
    cli("forget", "--before", "now", now=START + 30 * DAY)
    assert copy.read_text() == ""


@pytest.mark.parametrize(
    "damage",
    [
        {"condition": "nope"},
        {"wordings": ["00"]},
        {"split_off": [{"parent": "0" * 8}]},
        {"split_off": [{"parent": "1" * 8, "words": " "}]},
        {"colour": "red"},
    ],
)
def test_a_damaged_correction_is_refused_by_its_line(fleet, cli, tmp_path, damage):
    fleet.save()
    file = tmp_path / "mine.jsonl"
    file.write_text(json.dumps({"forum_audit_grouping": {"condition": "0" * 8, "wordings": []} | damage}))
    result = cli("rule", "--from", file)
    assert result.exit_code == 1 and "line 1" in result.stderr and "Export the rulings again" in result.stderr


def test_corrections_can_be_rolled_back(fleet, cli):
    posts = [fleet.post(0, text, "act") for text in (REFUSED, TIMEOUT, "[Blog] [🔴 Down] no route")]
    before = conditions(fleet)
    with fleet.workspace.archive() as archive:
        snapshot = archive.corrections.snapshot()
        split(archive, before[posts[0]], "timeout")
        merge(archive, [before[posts[2]], before[posts[0]]])
        archive.corrections.roll_back(snapshot)
    later = fleet.post(HOUR, "[Shop] [🔴 Down] read timeout", "act")
    assert conditions(fleet) == before | {later: before[posts[0]]}


def test_another_account_takes_the_corrections_on_a_shared_chat(fleet, cli, home):
    wanted = corrected(fleet, cli)
    other = Fleet(Workspace(home, "robin"))
    corrected(other, lambda *command: None)
    assert cli("--account", "robin", "rule", "--from-account", fleet.workspace.account).exit_code == 0
    assert conditions(other) == wanted


def test_an_error_in_json_is_read_out_on_the_screen_and_verbatim_in_json(fleet, cli):
    line = f'Error code: 400 - {{"request_id": "{"r" * 90}", "error": {{"message": "Your balance is too low"}}}}'
    posts = fleet.post(0, TIMEOUT, "act"), fleet.post(HOUR, line, "act")
    shop, balance = map(conditions(fleet).get, posts)

    assert "2 cards  “400 Your balance is too low”" in cli("merge", shop, balance).stdout
    assert json.loads(cli("merge", shop, balance, "--json").stdout)["condition"]["quote"].startswith(line[:40])
    assert "1 card  “400 Your balance is too low”" in cli("split", shop, "balance").stdout
