"""A card's reading is its own: the one that `grade` gives its text."""

import json
import random

import pytest

from audit.cards.reader import read_messages
from audit.conditions.readings import grade_cards
from audit.home.config import Config
from audit.judge.embedded import EmbeddedJudge
from audit.model.time import HOUR, MINUTE
from audit.progress import Progress
from tests.fleet import hermes

EVER = (0, 2**40)
SHAPES = [
    "Host db-1: disk {a}% full, memory {b}% used",
    "{clock} checkout: {a}% of requests failed, queue depth {b}",
    hermes("Margin", "Run {id} at {clock}\n\nMargin used: {a}%\nLiquidation is {b}% away"),
    "🚨 CRITICAL\nCertificate for {id}.example.org expires in {a} days",
]


class Counting(EmbeddedJudge):
    def __init__(self, stop_after=None):
        super().__init__()
        self.bodies, self.stop_after = [], stop_after

    def read(self, bodies):
        if self.stop_after is not None and len(self.bodies) >= self.stop_after:
            raise KeyboardInterrupt
        self.bodies += bodies
        return super().read(bodies)


def graded(fleet, judge):
    fleet.save()
    with fleet.workspace.archive() as archive:
        read_messages(archive, Config(), *EVER, Progress())
        grade_cards(archive, judge, *EVER, Progress())
        return archive.cards.between(*EVER)


@pytest.mark.parametrize("seed", range(3))
def test_a_reports_reading_equals_what_grade_gives_the_text(fleet, cli, seed):
    dice, texts = random.Random(seed), {}
    for step in range(48):
        a, b = (dice.choice([0, 1, 2, 12, 40, 85, 98, 100]) for _ in "ab")
        clock, id = f"{dice.randrange(24):02}:{dice.randrange(60):02}", f"a1{dice.getrandbits(32):08x}"
        text = dice.choice(SHAPES).format(a=a, b=b, clock=clock, id=id)
        texts[fleet.post(step * HOUR, text)] = text
        if dice.random() < 0.1:
            fleet.audit(until=step * HOUR + MINUTE)
    cards = [judged.card for judged in fleet.audit().cards]

    lines = "".join(json.dumps({"text": texts[card.message_ids[0]]}) + "\n" for card in cards)
    loose = [json.loads(line) for line in cli("grade", "-", input=lines).stdout.splitlines()]

    assert len(cards) == len(texts)
    assert len({card.reading.grade for card in cards}) > 1
    assert [(card.reading.grade, round(card.reading.confidence, 3), card.quote) for card in cards] == [
        (it["grade"], it["confidence"], it["quote"]) for it in loose
    ]


def test_a_full_disk_does_not_take_the_grade_of_a_card_with_the_same_other_figure(fleet):
    for step, (disk, files) in enumerate([(20, 1), (21, 900), (22, 400), (100, 401), (23, 402), (100, 7), (24, 650)]):
        fleet.post(step * HOUR, f"Disk /var on db-1 is {disk}% full ({files} files)")
    cards = graded(fleet, judge := EmbeddedJudge())
    assert [card.reading for card in cards] == judge.read([card.body for card in cards])
    assert [card.reading.grade for card in cards if "100%" in card.text] == ["act", "act"]


def test_cards_that_differ_only_in_what_the_model_never_sees_are_read_once(fleet):
    for hour in range(20):
        fleet.post(hour * HOUR, f"Backup 9f3a{hour:04}c finished at {hour:02}:15, 41 files")
    fleet.post(21 * HOUR, "Backup 9f3a0021c finished at 21:15, 0 files")
    graded(fleet, judge := Counting())
    assert len(judge.bodies) == 2


def test_an_interrupted_run_keeps_the_newest_readings_and_goes_on_from_there(fleet, monkeypatch):
    monkeypatch.setattr("audit.conditions.readings._CARDS_AT_ONCE", 2)
    for number in range(5):
        fleet.post(number * HOUR, f"Sent {number} invoices")
    with pytest.raises(KeyboardInterrupt):
        graded(fleet, Counting(stop_after=2))
    cards = graded(fleet, judge := Counting())
    assert judge.bodies == ["Sent 2 invoices", "Sent 1 invoices", "Sent 0 invoices"]
    assert all(card.reading for card in cards)


def test_new_weights_read_every_card_again(fleet, monkeypatch):
    fleet.post(0, "The checkout service is down and customers cannot pay.", "fyi")
    assert graded(fleet, Counting())[0].reading.grade == "fyi"
    monkeypatch.setattr("audit.conditions.readings.version", lambda *files: "retrained")
    assert graded(fleet, Counting())[0].reading.grade == "act"


def test_cards_that_the_model_reads_alike_are_stored_once(fleet):
    for hour in range(20):
        fleet.post(hour * HOUR, f"Backup finished, {5000 + hour} files")
    graded(fleet, EmbeddedJudge())
    with fleet.workspace.archive() as archive:
        assert len(archive.readings.all()) == 1
