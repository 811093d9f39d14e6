"""`--judge deep` through the commands. The tiny model's head answers `watch` to whatever it is shown."""

import json

import pytest

import audit
from audit.home.config import load_config
from audit.judge.deep import SecondReader
from audit.judge.deep.reader import DeepReader
from audit.judge.exam import exam_cards
from audit.model.time import DAY, HOUR
from tests.fleet import START

DOWN = "The checkout service is down and customers cannot pay."


@pytest.fixture
def asked(cache_of, hub, write_head, monkeypatch):
    """The bodies that the deep reader has read. The owner interrupts it at any that says so."""
    head, bodies, read = write_head([0, 9, 0, 0]), [], DeepReader.read

    def listen(self, body, first):
        if "Ctrl-C" in body and "Ctrl-C" not in bodies:
            bodies.append("Ctrl-C")
            raise KeyboardInterrupt
        bodies.append(body)
        return read(self, body, first)

    monkeypatch.setattr("audit.judge.choice.DeepCache", cache_of)
    monkeypatch.setattr("audit.judge.choice.SecondReader", lambda *given: SecondReader(*given, head))
    monkeypatch.setattr(DeepReader, "read", listen)
    return bodies


def readings(found):
    return [(judged.card.reading.grade, judged.card.reading.judge) for judged in found.cards]


def test_it_reads_alarms_and_doubts_and_leaves_what_the_small_model_cleared(fleet, asked):
    fleet.post(0, "Lunch menu is out", "fyi")
    fleet.post(HOUR, "Import did nothing", "fyi", or_else=["act"])
    fleet.post(2 * HOUR, "Market crashed", "act")

    found = fleet.audit(until=DAY, judge="deep")

    assert [(it.grade, it.judge) for it in found.cards] == [("fyi", "embedded"), ("watch", "deep"), ("watch", "deep")]
    assert (found.coverage.judges, list(found.coverage.gaps)) == ({"deep": 2, "embedded": 1}, [])


def test_nothing_is_downloaded_unless_it_is_named_and_needed(fleet, asked, hub):
    fleet.post(0, "Lunch menu is out", "fyi")
    fleet.audit(until=DAY, judge="deep")
    fleet.post(HOUR, "Market crashed", "act")
    fleet.audit(until=DAY)
    assert (hub.sent, asked) == (0, [])


def test_each_wordings_newest_card_goes_first_the_most_dangerous_leading(fleet, asked):
    fleet.post(0, "Backup 1 failed", "act")
    fleet.post(HOUR, "Backup 2 failed", "act")
    fleet.post(2 * HOUR, "Import did nothing", "fyi", or_else=["act"])
    fleet.post(3 * HOUR, "Site is down", "act")
    fleet.audit(until=DAY, judge="deep")
    assert asked == ["Site is down", "Backup 2 failed", "Import did nothing", "Backup 1 failed"]


def test_readings_are_stored_and_stand_until_the_embedded_judge_is_named(fleet, asked):
    fleet.repeat([0, HOUR], "Market crashed", "act")
    seen = [readings(fleet.audit(until=DAY, judge=judge))[1] for judge in ("deep", None, "embedded", "Deep ")]
    assert seen == [("watch", "deep"), ("watch", "deep"), ("act", "embedded"), ("watch", "deep")]
    assert asked == ["Market crashed"]


def test_a_new_head_reads_again(fleet, asked, monkeypatch, write_head):
    fleet.post(0, "Market crashed", "act")
    fleet.audit(until=DAY, judge="deep")
    monkeypatch.setattr("audit.conditions.readings.HEAD", write_head([0, 0, 9, 0]))
    assert readings(fleet.audit(until=DAY, judge="deep")) == [("fyi", "deep")]


def test_an_interrupted_run_reports_what_it_has_and_the_next_goes_on(fleet, asked):
    for hour, text in enumerate(["Backup failed", "Ctrl-C here", "Site is down"]):
        fleet.post(hour * HOUR, text, "act")

    first, second = (fleet.audit(until=DAY, judge="deep") for _ in range(2))

    assert readings(first) == [("act", "embedded"), ("act", "embedded"), ("watch", "deep")]
    assert "did not read 2 cards" in first.coverage.gaps[0].reason
    assert (readings(second), list(second.coverage.gaps)) == ([("watch", "deep")] * 3, [])
    assert asked == ["Site is down", "Ctrl-C", "Ctrl-C here", "Backup failed"]


def test_a_run_with_little_time_reads_what_matters_most_and_says_what_it_left(fleet, asked):
    fleet.post(0, "Backup failed", "act")
    fleet.post(HOUR, "Site is down", "act")
    found = fleet.audit(until=DAY, judge="deep", deep_seconds=0)
    assert asked == ["Site is down"]
    assert "did not read 1 card" in found.coverage.gaps[0].reason


def test_a_watch_tick_stops_at_its_time_limit_and_the_next_goes_on(fleet, asked, cli, home, monkeypatch):
    monkeypatch.setattr("audit.commands.watch.tick.TICK_DEEP_SECONDS", 0)
    fleet.post(0, "Backup failed", "act")
    fleet.post(HOUR, "Site is down", "act")
    fleet.save(DAY)
    (home / "audit.toml").write_text('judge = "deep"')

    first = cli("watch", "--offline", now=START + DAY)
    assert asked == ["Site is down"]
    assert "did not read 1 card" in first.stdout

    second = cli("watch", "--offline", now=START + DAY + HOUR)
    assert asked == ["Site is down", "Backup failed"]
    assert second.stdout == "[SILENT]\n"


def test_judge_deep_marks_the_deep_readers_answers_and_saves_it(asked, cli, home):
    run = cli("judge", "deep", "--json")

    said = json.loads(run.stdout)
    assert (run.exit_code, said["judge"], said["saved"]) == (0, "deep", True)
    assert load_config(home / "audit.toml").judge == "deep"
    alarms = [card.text for card in exam_cards() if card.grades == ["act"]]
    assert said["exam"]["buried"] == len(alarms) > 0  # this head calls them all `watch`
    assert set(alarms) <= set(asked)


def test_judge_deep_saves_nothing_if_the_model_cannot_be_had(asked, hub, cli, home):
    hub.allowance = 0

    run = cli("judge", "deep")

    assert run.exit_code == 1
    assert "could not be downloaded" in " ".join(run.stderr.split())
    assert load_config(home / "audit.toml").judge == "embedded"


def test_without_the_model_the_small_models_grade_stands_and_coverage_says_so(fleet, asked, hub, cli):
    hub.allowance = 0
    fleet.post(0, "Site is down", "act")
    fleet.save(DAY)

    run = cli("report", "--offline", "--json", "--judge", "deep", now=START + DAY)
    loose = cli("grade", "-", "--judge", "deep", input=json.dumps({"text": DOWN}))

    report, graded = json.loads(run.stdout), json.loads(loose.stdout)
    assert (run.exit_code, loose.exit_code) == (3, 3)
    assert [(it["grade"], it["judge"]) for it in (*report["cards"], graded)] == [("act", "embedded")] * 2
    assert report["conditions"][0]["needs_owner"]
    for said in (json.dumps(report["coverage"]), " ".join(loose.stderr.split())):
        assert "did not read 1 card, so the small model's grade stands" in said
        assert "could not be downloaded" in said


def test_the_library_grade_and_the_setting_give_the_same_reading(fleet, asked, cli, home):
    fleet.post(0, DOWN)
    fleet.save(DAY)
    (card,) = audit.run(home=home, offline=True, judge="deep").document["cards"]
    (home / "audit.toml").write_text('judge = "deep"')
    graded = json.loads(cli("grade", "-", input=json.dumps({"text": DOWN})).stdout)
    assert [(it["grade"], it["judge"]) for it in (card, graded)] == [("watch", "deep")] * 2
