"""Grouping with the real encoder. Grades are given, so that these do not hang on the judge."""

import subprocess
import sys
from itertools import product, zip_longest

import pytest

from audit.cards.reader import read_messages
from audit.conditions.grouping import group_cards
from audit.conditions.ids import provisional_id
from audit.conditions.readings import grade_cards
from audit.home.config import Config
from audit.judge.embedded import EmbeddedJudge
from audit.model.time import DAY, HOUR, MINUTE
from audit.progress import Progress
from tests.fleet import MONEY, OTHER_BOT, hermes

EVER = (0, 2**40)
JUDGE = EmbeddedJudge()


def grouped(fleet, embed=JUDGE.embed):
    """By message id, the wording of its card."""
    fleet.save()
    with fleet.workspace.archive() as archive:
        read_messages(archive, Config(), *EVER, Progress())
        grade_cards(archive, JUDGE, *EVER, Progress())
        group_cards(archive, embed, Progress())
        return {card.message_ids[0]: card.wording for card in archive.cards.between(*EVER)}


def never(texts):
    pytest.fail(f"The model was asked about {texts}")


def act(*texts):
    return [(text, "act") for text in texts]


def fyi(*texts):
    return [(text, "fyi") for text in texts]


def of_job(cards):
    return [(hermes("ledger", text), grade) for text, grade in cards]


# Each case lists the conditions that must come out, with their cards.
CASES = {
    "hosts": [
        [*act("web-01 is at 91% on its disk.", "The disk of web-01 is nearly full."),
         ("web-01 has disk space again.", "resolved")],
        act("web-02 is at 93% on its disk.", "The disk of web-02 is nearly full."),
    ],
    "mounts": [act("/ on nas is 91% full"), act("/var on nas is 91% full"), act("/var/log on nas is 91% full")],
    "numbered things": [act("Kühlraum 1: 9,1 °C zu warm"), act("Kühlraum 2: 8,4 °C zu warm")],
    "services that only a twin shows to be names": [
        [*act("Service nginx is down"), ("Service nginx is back up after 4 min", "resolved")],
        [*act("Service redis is down"), ("Service redis is back up after 9 min", "resolved")],
    ],
    "the subject on the second line": [act("Check failed\nnginx on atlas"), act("Check failed\nredis on atlas")],
    "an outage whose error text changes": [
        act("Shop is down: connection refused", "Shop is down: certificate mismatch", "Shop is down: HTTP 502"),
        act("Blog is down: connection refused"),
    ],
    "lists": [act("Stuck orders:\n• #1001 (Lugo)", "Stuck orders:\n• #1002 (Vigo)\n• #1003 (Soria)\n• #1004 (Jaén)")],
    "lists in a line": [act("Sold out: lids", "Sold out: oat milk, cups, lids", "Sold out: beans")],
    "units and plurals": [act("Lag is 900 ms, 1 job lost, 12 MB queued", "Lag is 3m 2s, 8 jobs lost, 1.2 GB queued")],
    "a name inside another": [act("Shop is down"), act("Shop staging is down")],
    "titles with no labels": [
        [*act("[FIRING:1] Memory is low on edge-1"), ("[RESOLVED] Memory is low on edge-1", "resolved")],
        act("[FIRING:1] Memory is low on edge-2"),
        act("[FIRING:1] Clock is drifting on edge-1"),
    ],
    "a report and its failure": [
        fyi("Sync: 40 copied, 0 failed", "Sync: 52 copied, 0 failed"),
        act("Sync: 12 copied, 31 failed", "Sync: 9 copied, 44 failed"),
    ],
    "a failure that the judge took for a report": [fyi("Sync: 40 copied, 0 failed"), fyi("Sync: 9 copied, 4 failed")],
    "lettered things": [act("Chiller A is at 12 °C"), act("Chiller B is at 13 °C")],
    "two faults behind one fixed opening": [
        act("⚠️ Cron 'feed' failed: Script exited with code 1: KeyError: 'price'"),
        act("⚠️ Cron 'feed' failed: No space left on device"),
    ],
    "an agent's job": [
        of_job(fyi("Booked 44 transactions.", "A quiet day: rent went out.", "Payroll is reconciled to the cent.")),
        of_job([
            *act("The bank rejected my login token.", "Still can't log in to the bank: the token has expired."),
            ("The bank accepts the new token, and login works again.", "resolved"),
        ]),
        of_job(act("The CSV has new columns, so parsing stopped.", "I can't parse the CSV: its columns were renamed.")),
    ],
    "a fault that comes once": [
        act("The nightly backup could not reach its storage.", "Backup storage was unreachable again tonight."),
        act("Someone signed in as root from a new country."),
    ],
}  # fmt: skip


@pytest.mark.parametrize("case", CASES)
def test_what_is_one_condition(fleet, case):
    turns = zip_longest(*([(number, card) for card in cards] for number, cards in enumerate(CASES[case])))
    posts = [post for turn in turns for post in turn if post]
    wanted = {fleet.post(hour * HOUR, *card): number for hour, (number, card) in enumerate(posts)}
    wordings = grouped(fleet)
    pairs = {(number, wordings[id].condition) for id, number in wanted.items()}
    assert len(pairs) == len(CASES[case]) == len({condition for _, condition in pairs})
    assert all(wording.why for wording in wordings.values())


@pytest.mark.parametrize(("doubt", "together"), [(["act"], True), ([], False)])
def test_a_card_joins_the_fault_that_it_resembles_unless_it_is_surely_healthy(fleet, doubt, together):
    fault = fleet.post(0, "The mail certificate expires in 3 days.", "act")
    fleet.post(DAY, "Two days until the mail certificate expires.", "act")
    other = fleet.post(2 * DAY, "The certificate for mail runs out tomorrow.", "fyi", or_else=doubt)
    wordings = grouped(fleet)
    assert (wordings[fault].condition == wordings[other].condition) == together


@pytest.mark.parametrize("wrap", [str, lambda text: hermes("ledger", text)])
def test_near_twins_in_an_agents_prose_are_one_condition(fleet, wrap):
    choices = (("sync", "import", "update"), ("stopped", "broke", "aborted"), ("expired", "invalid", "revoked"))
    for hour, words in enumerate(product(*choices)):
        fleet.post(hour * HOUR, wrap("The ledger {} {} because the bank token is {}.".format(*words)), "act")
    assert len({wording.condition for wording in grouped(fleet).values()}) == 1


def test_silence_leaks_and_halts_are_one_condition_each_and_need_no_model(fleet):
    leaks = [
        fleet.post(0, hermes("scout", "Nothing new, so I stay quiet."), "fyi", trait="silence"),
        fleet.post(HOUR, hermes("scout", "[NO_NEW_PAPERS]"), "fyi"),
    ]
    halts = [
        fleet.post(2 * HOUR, hermes("scout", "I stopped retrying because I kept running fetch 5 times."), "act"),
        fleet.post(
            3 * HOUR, hermes("scout", "I stopped retrying search because it hit the tool-call guardrail"), "fyi"
        ),
    ]
    report = fleet.post(4 * HOUR, hermes("scout", "Two new papers."), "fyi")
    wordings = grouped(fleet, never)
    assert [len({wordings[id].condition for id in ids}) for ids in (leaks, halts, [*leaks, *halts, report])] == [
        1,
        1,
        3,
    ]


def test_a_condition_spans_rooms_but_not_senders(fleet):
    first = fleet.post(0, "Backup failed", "act")
    elsewhere = fleet.post(HOUR, "Backup failed", "act", room=MONEY)
    other = fleet.post(2 * HOUR, "Backup failed", "act", sender=OTHER_BOT)
    wordings = grouped(fleet)
    assert wordings[first].condition == wordings[elsewhere].condition != wordings[other].condition


def test_an_id_survives_later_cards_and_a_backfill_and_nothing_is_embedded_twice(fleet):
    asked = []

    def embed(texts):
        asked.extend(texts)
        return JUDGE.embed(texts)

    first = fleet.post(DAY, "The bank rejected my login token.", "act")
    wording = grouped(fleet, embed)[first]
    assert wording.condition == provisional_id(wording)
    fleet.post(2 * DAY, "Still can't log in to the bank: the token has expired.", "act")
    grouped(fleet, embed)
    fleet.post(0, "My login token for the bank is no longer valid.", "act")
    assert {it.condition for it in grouped(fleet, embed).values()} == {wording.condition}
    assert len(asked) == 3


def test_an_interrupted_run_keeps_its_batches_and_a_recovery_finds_an_old_fault(fleet):
    faults = [fleet.post(n * MINUTE, f"edge-{n} is down", "act") for n in range(1, 261)]
    recovery = fleet.post(DAY, "edge-17 is up again", "resolved")
    calls = []

    def interrupted(texts):
        calls.append(texts)
        if len(calls) == 2:
            raise KeyboardInterrupt
        return JUDGE.embed(texts)

    with pytest.raises(KeyboardInterrupt):
        grouped(fleet, interrupted)
    wordings = grouped(fleet, interrupted)
    assert calls[2] == calls[1] and len(calls) == 3
    assert len({wordings[id].condition for id in faults}) == 260
    assert wordings[recovery].condition == wordings[faults[16]].condition


def test_a_run_with_nothing_new_loads_no_numpy(fleet):
    fleet.post(0, "Backup failed", "act")
    grouped(fleet)
    script = """
import pathlib, sys
from audit.archive import open_archive
from audit.conditions.grouping import group_cards
with open_archive(pathlib.Path(sys.argv[1])) as archive:
    group_cards(archive, None, None)
sys.exit("numpy" in sys.modules)
"""
    subprocess.run([sys.executable, "-c", script, fleet.workspace.archive_path], check=True)
