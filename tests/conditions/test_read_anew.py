"""Ids, rulings, merges and splits outlast a new version of the judge or the reader."""

from dataclasses import replace

import pytest

from audit.archive.database import rulings_copy
from audit.cards import reader
from audit.conditions.forks import fork_wordings
from audit.conditions.given import GivenGrouping
from audit.conditions.lookup import find_condition
from audit.home.query import Query
from audit.model.cards import EMBEDDED
from audit.model.time import DAY, HOUR
from audit.pipeline import auditing
from tests.conditions.test_regroup import REFUSED, TIMEOUT, conditions
from tests.fleet import CHAT, MONEY, START, hermes, link

BANK, PRINTER = "The bank rejected my login token.", "The printer is out of paper."
SPOOL = "The spool is {}% full."


def retrain(fleet, text, grade, **doubt):
    """New weights read this text otherwise, and the rest as before."""
    fleet.post(0, text, grade, **doubt)
    fleet._messages.pop()
    with fleet.workspace.archive() as archive:
        archive.readings.discard(EMBEDDED)


def edit(fleet, text, grade):
    """The first message says this now."""
    fleet.post(0, text, grade)
    fleet._messages.pop()
    fleet._messages[0] = fleet._messages[0]._replace(text=text, edited_at=START + 5)


@pytest.fixture
def reword(monkeypatch):
    """A new reader, whose templates are these changes to the old ones."""

    def upgrade(change=str.lower):
        word = reader.word
        monkeypatch.setattr(reader, "_VERSION", reader._VERSION + 1)
        monkeypatch.setattr(reader, "word", lambda body: (change(word(body).template), *word(body)[1:]))

    return upgrade


def meant_by(fleet, *ids):
    with fleet.workspace.archive() as archive:
        return [find_condition(archive, id) for id in ids]


def grades(fleet):
    return [(it.grade, it.judge) for it in fleet.audit().cards]


@pytest.mark.parametrize("text", [BANK, PRINTER])
def test_a_merge_outlasts_new_weights(fleet, cli, text):
    posts = [fleet.post(hour * HOUR, it, "watch", or_else=["fyi"]) for hour, it in enumerate((BANK, PRINTER))]
    bank, printer = map(conditions(fleet).get, posts)
    cli("merge", bank, printer)
    retrain(fleet, text, "act")
    assert set(conditions(fleet).values()) == {bank}


def test_a_split_outlasts_new_weights(fleet, cli):
    texts = ("The upload to the archive timed out.", "The upload to the archive timed out again.")
    stays, leaves = (fleet.post(hour * HOUR, it, "watch", or_else=["fyi"]) for hour, it in enumerate(texts))
    assert cli("split", conditions(fleet)[stays], link(leaves)).exit_code == 0
    before = conditions(fleet)
    retrain(fleet, texts[0], "watch")
    assert conditions(fleet) == before


def test_a_report_that_proves_a_fault_leaves_those_that_stayed_in_a_split(fleet, cli):
    texts = ("All copied.", "Nothing to copy.", "The target is read-only.")
    posts = [fleet.post(hour * HOUR, hermes("sync", it), "fyi") for hour, it in enumerate(texts)]
    cli("split", conditions(fleet)[posts[0]], link(posts[1]))
    retrain(fleet, hermes("sync", texts[2]), "act")
    assert len(set(conditions(fleet).values())) == 3


@pytest.mark.parametrize("restored", [False, True])
def test_no_judge_regroups_what_the_owner_shaped(fleet, cli, tmp_path, restored):
    texts = (BANK, PRINTER, "The upload to the archive timed out.", "The upload to the archive timed out again.")
    posts = [fleet.post(hour * HOUR, it, "act") for hour, it in enumerate(texts)]
    bank, printer, upload, _ = map(conditions(fleet).get, posts)
    cli("merge", bank, printer)
    cli("split", upload, link(posts[3]))
    if restored:
        cli("rule", "--export", tmp_path / "mine.jsonl")
        fleet.workspace.archive_path.unlink()
        fleet.save()
        cli("rule", "--from", tmp_path / "mine.jsonl")
    before = conditions(fleet)
    with fleet.workspace.archive() as archive:
        for wording in archive.cards.wordings().values():
            GivenGrouping(archive, "llm:openai:small").move([wording], "abcdef01")
    assert conditions(fleet) == before


@pytest.mark.parametrize("options", [[], ["--card"]])
def test_a_ruling_follows_its_card_to_the_other_side(fleet, cli, options):
    fleet.post(0, SPOOL.format(99), "act")
    fleet.post(DAY, SPOOL.format(20), "fyi")
    ruled = fleet.post(2 * DAY, SPOOL.format(85), "watch")
    fleet.save()
    cli("rule", link(ruled), "act", *options, now=START + 2 * DAY)
    retrain(fleet, SPOOL.format(85), "fyi")
    assert grades(fleet)[1:] == [("fyi", EMBEDDED), ("act", "owner")]


def test_ids_merges_and_splits_outlast_a_new_reader(fleet, cli, reword):
    texts = (BANK, PRINTER, REFUSED, TIMEOUT, "Two invoices have bounced.")
    posts = [fleet.post(hour * HOUR, it, "act") for hour, it in enumerate(texts)]
    bank, printer, shop, *_ = map(conditions(fleet).get, posts)
    cli("merge", bank, printer)
    cli("split", shop, link(posts[3]))
    before = conditions(fleet)
    reword()
    assert conditions(fleet) == before


def test_both_ids_lead_to_cards_that_a_new_reader_words_alike(fleet, reword):
    for hour, host in enumerate(("web-01", "web-02")):
        fleet.post(hour * HOUR, f"{host} does not answer", "act")
    ids = set(conditions(fleet).values())
    reword(lambda template: "a host does not answer")
    [now] = set(conditions(fleet).values())
    assert meant_by(fleet, *ids) == [now, now]


@pytest.mark.parametrize("reports_first", [True, False])
def test_both_sides_of_a_template_keep_their_ids_with_a_new_reader(fleet, reword, reports_first):
    fleet.post(HOUR, SPOOL.format(99), "act")
    fleet.post(0 if reports_first else DAY, SPOOL.format(20), "fyi")
    before = conditions(fleet)
    reword()
    assert conditions(fleet) == before


@pytest.mark.parametrize("options", [[], ["--card"]])
@pytest.mark.parametrize(("read", "ruled"), [("act", "fyi"), ("fyi", "act")])
def test_a_ruling_outlasts_a_new_reader(fleet, cli, reword, read, ruled, options):
    post = fleet.post(0, SPOOL.format(85), read)
    fleet.save()
    cli("rule", link(post), ruled, *options, now=START + DAY)
    reword()
    assert grades(fleet) == [(ruled, "owner")]


def test_a_fault_that_is_read_before_its_healthy_twins_does_not_take_their_place(fleet, cli):
    spool, other = (
        fleet.post(0, SPOOL.format(20), "fyi"),
        fleet.post(HOUR, "Nine parcels were sent.", "fyi", room=MONEY),
    )
    cli("merge", *map(conditions(fleet).get, (other, spool)))
    before = conditions(fleet)
    fault = fleet.post(DAY, SPOOL.format(99), "act")
    retrain(fleet, SPOOL.format(99), "act")
    fleet.save()
    with auditing(fleet.workspace, Query(offline=True)) as auditor:
        auditor.read(replace(auditor.window(), since=START + DAY))
    after = conditions(fleet)
    assert after.pop(fault) not in before.values()
    assert after == before


def test_a_grade_given_to_a_card_does_not_hold_for_what_it_is_edited_into(fleet):
    post = fleet.post(0, hermes("sync", "Still copying."), "fyi")
    later = fleet.post(HOUR, hermes("sync", "All copied."), "fyi")
    conditions(fleet)
    with fleet.workspace.archive() as archive:
        fork_wordings(archive, {(CHAT, post, 0): "fyi"})
    edit(fleet, hermes("sync", "The target disk is dead."), "act")
    now = conditions(fleet)
    assert now[post] != now[later]


@pytest.mark.parametrize(
    ("ruled", "text", "grade"),
    [("fyi", SPOOL.format(99), "act"), ("fyi", "The spool's disk is dead.", "act"), ("act", "All is well.", "fyi")],
)
def test_nor_does_a_ruling_on_that_card_alone(fleet, cli, ruled, text, grade):
    post = fleet.post(0, SPOOL.format(70), "act")
    fleet.save()
    cli("rule", link(post), ruled, "--card", now=START + 1)
    edit(fleet, text, grade)
    assert grades(fleet) == [(grade, EMBEDDED)]


def test_a_ruling_that_follows_its_card_to_a_new_wording_stays_one_ruling(fleet, cli):
    _, later = (fleet.post(hour * HOUR, SPOOL.format(40 + hour), "fyi") for hour in range(2))
    fleet.audit()
    cli("rule", link(later), "watch", now=START + 2 * HOUR)
    retrain(fleet, SPOOL.format(40), "act")
    fleet.audit()

    assert "lacks" not in cli("rule", "--list").stderr
    cli("rule", "--undo", "r1")
    assert rulings_copy(fleet.workspace.archive_path).read_text() == ""
