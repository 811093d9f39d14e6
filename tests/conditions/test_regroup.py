"""`merge` and `split`, and what later reports make of them."""

import json

import pytest

from audit.model.time import HOUR
from tests.fleet import link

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
