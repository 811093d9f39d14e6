"""What the owner rules on a card in the chats holds for its like at the gate, whenever the policy was adopted."""

import json
import sqlite3
from contextlib import closing

import pytest

from audit.archive.database import rulings_copy
from audit.commands.rule.exchange import EXPORT_KEY
from audit.model.time import DAY, HOUR, MINUTE
from tests.fleet import START, hermes, link
from tests.gate.cards import BROKEN, HEALTHY, UP


@pytest.fixture
def posted(fleet, gate):
    """Put a card of `backups` in the chat, and return its link. With `gated`, that text came through the gate."""

    def posted(text, gated=None):
        if gated:
            gate(0, gated, "--shadow")
        message = fleet.post(2, hermes("backups", text))
        fleet.audit(MINUTE)
        return link(message)

    return posted


@pytest.fixture
def rule(cli):
    def rule(*words, at=HOUR):
        assert cli("rule", *words, now=START + at).exit_code == 0

    return rule


@pytest.mark.parametrize("came_through_the_gate", [True, False])
@pytest.mark.parametrize(
    ("written", "shown"),
    [(HEALTHY, HEALTHY), (HEALTHY.replace("backup", "**backup**"), HEALTHY), ("RECOVERED: web-1 is *up* again", None)],
)
def test_act_after_adopting_speaks_on_the_ladder(posted, rule, gate, cli, written, shown, came_through_the_gate):
    card = posted(shown or written.replace("*", ""), written if came_through_the_gate else None)
    assert cli("replay", "--adopt", "--offline", "--min-grade", "act", "--reminders", "1", now=START + MINUTE).stdout
    assert gate(30 * MINUTE, written)["decision"] == "silent"
    rule(card, "act")

    passages = [gate(DAY + minute * MINUTE, written) for minute in (0, 30, 61)]

    assert [(it["reason"], it["grade"]) for it in passages] == [(it, "act") for it in ("first", "repeat", "reminder")]


@pytest.mark.parametrize("came_through_the_gate", [True, False])
def test_it_reaches_other_figures_but_no_other_job_or_card(posted, rule, gate, came_through_the_gate):
    copied = "The nightly backup finished successfully and copied {} files.".format
    rule(posted(copied(120), copied(120) if came_through_the_gate else None), "act")

    assert gate(DAY, copied(7))["reason"] == "first"
    assert gate(DAY, copied(120), source="mail")["reason"] == "below-grade"
    assert gate(DAY + MINUTE, UP)["grade"] == "resolved"


@pytest.mark.parametrize("then", [("--undo",), ("fyi",)])
def test_a_ruling_that_was_undone_or_replaced_raises_nothing(posted, rule, gate, then):
    card = posted(HEALTHY, HEALTHY)
    rule(card, "act")
    rule(*((*then, card) if "--undo" in then else (card, *then)), at=2 * HOUR)

    assert gate(DAY, HEALTHY)["reason"] == "below-grade"


def test_a_ruling_on_one_card_raises_no_other(posted, rule, gate):
    rule(posted(HEALTHY, HEALTHY), "act", "--card")

    assert gate(DAY, HEALTHY)["reason"] == "below-grade"


def test_a_real_alarm_that_was_ruled_act_is_still_ended_by_the_next_success(posted, rule, gate):
    rule(posted(BROKEN, BROKEN), "act", at=2 * MINUTE)

    reasons = [gate(minute * MINUTE, text)["reason"] for minute, text in ((10, BROKEN), (30, HEALTHY), (40, BROKEN))]

    assert reasons == ["repeat", "recovered", "first"]


def test_no_grade_from_the_chats_lowers_a_card(posted, rule, gate):
    rule(posted(BROKEN), "fyi", "--wanted")

    assert gate(DAY, BROKEN)["grade"] == "act"


def test_a_wanted_report_always_speaks(posted, rule, gate):
    rule(posted(HEALTHY, HEALTHY), "--wanted")

    assert [gate(DAY + at, HEALTHY)["reason"] for at in (0, MINUTE)] == ["pinned", "pinned"]


def test_it_does_not_wait_for_a_report(posted, rule, gate, workspace):
    rule(posted(HEALTHY, HEALTHY), "act")

    with workspace.lock(), closing(sqlite3.connect(workspace.archive_path)) as report:
        report.execute("BEGIN EXCLUSIVE")
        assert gate(DAY, HEALTHY)["reason"] == "first"


def test_a_real_fault_beside_a_card_that_was_ruled_act_still_speaks(posted, rule, gate):
    rule(posted(HEALTHY, HEALTHY), "act")
    worse = f"{HEALTHY}\nThe production database is down and customers cannot pay."

    assert [gate(DAY + at, text)["send"] for at, text in ((0, HEALTHY), (MINUTE, worse))] == [True, True]


@pytest.mark.parametrize("came_through_the_gate", [True, False])
def test_watch_raises_a_card_that_reads_as_harmless(posted, rule, gate, settings, came_through_the_gate):
    settings('[policy]\nmin_grade = "watch"\nreminder_hours = [1]\n')
    card = posted(HEALTHY, HEALTHY if came_through_the_gate else None)
    rule(card, "watch")

    passages = [gate(DAY + minute * MINUTE, HEALTHY) for minute in (0, 30, 61)]
    rule(card, "fyi", at=DAY + 2 * HOUR)

    assert [(it["reason"], it["grade"]) for it in passages] == [(it, "watch") for it in ("first", "repeat", "reminder")]
    assert gate(2 * DAY, HEALTHY)["reason"] == "below-grade"


def test_watch_lowers_no_alarm(posted, rule, gate):
    rule(posted(BROKEN), "watch")

    passage = gate(DAY, BROKEN)

    assert (passage["reason"], passage["grade"]) == ("first", "act")


def test_a_success_that_was_ruled_watch_still_ends_an_alarm(posted, rule, gate):
    rule(posted(HEALTHY, HEALTHY), "watch")

    reasons = [gate(DAY + step * 10 * MINUTE, text)["reason"] for step, text in enumerate((BROKEN, HEALTHY, BROKEN))]

    assert reasons == ["first", "recovered", "first"]


def test_a_card_that_was_raised_to_watch_is_ended_by_a_recovery(posted, rule, gate, settings):
    settings('[policy]\nmin_grade = "watch"\nreminder_hours = [1]\n')
    rule(posted(HEALTHY, HEALTHY), "watch")
    timeline = (HEALTHY, "RECOVERED: the backup is working again.", HEALTHY)

    reasons = [gate(DAY + step * 10 * MINUTE, text)["reason"] for step, text in enumerate(timeline)]

    assert reasons == ["first", "recovered", "first"]


def test_a_success_that_was_ruled_act_still_ends_an_alarm(posted, rule, gate):
    rule(posted(HEALTHY), "act")

    reasons = [gate(DAY + step * 10 * MINUTE, text)["reason"] for step, text in enumerate((HEALTHY, BROKEN) * 2)]

    assert reasons == ["first", "first", "recovered", "first"]


def test_a_success_that_was_ruled_act_speaks_though_the_fault_that_it_ends_was_held(posted, rule, gate, settings):
    rule(posted(HEALTHY), "act")
    gate(DAY, HEALTHY)
    settings("[policy]\ndebounce_minutes = 30\nreminder_hours = [1]\n")

    passages = [gate(DAY + minute * MINUTE, text) for minute, text in ((60, BROKEN), (70, HEALTHY))]

    assert [(it["decision"], it["grade"]) for it in passages] == [("held", "act"), ("speak", "act")]


def test_a_fault_is_no_repeat_of_a_healthy_figure_that_was_ruled_act(posted, rule, gate):
    disk = "Disk /data is {}% full".format
    rule(posted(disk(40)), "act")

    passages = [gate(DAY + step * 10 * MINUTE, disk(it)) for step, it in enumerate((97, 40, 40, 97, 97))]

    assert [it["reason"] for it in passages] == ["first", "first", "repeat", "first", "repeat"]


@pytest.mark.parametrize("job", ["mail", "nightly"])
@pytest.mark.parametrize("word", ["act", "--wanted"])
def test_a_ruling_on_a_job_that_never_uses_the_gate_reaches_no_other(fleet, rule, gate, job, word):
    card = fleet.post(2, hermes(job, HEALTHY))
    fleet.audit(MINUTE)
    rule(link(card), word)

    assert gate(DAY, HEALTHY)["reason"] == "below-grade"


def test_a_ruling_on_a_card_that_names_no_job_reaches_its_like(fleet, rule, gate):
    card = fleet.post(2, HEALTHY)
    fleet.audit(MINUTE)
    rule(link(card), "act")

    assert gate(DAY, HEALTHY)["reason"] == "first"


def test_an_agents_act_counts_however_its_line_is_spaced(posted, rule, gate, workspace):
    rule(posted(HEALTHY), "act")
    copy = rulings_copy(workspace.archive_path)
    line = json.loads(copy.read_text())
    line[EXPORT_KEY]["by"] = "agent:night"
    copy.write_text(json.dumps(line, separators=(",", ":")))

    assert gate(DAY, HEALTHY)["grade"] == "act"
