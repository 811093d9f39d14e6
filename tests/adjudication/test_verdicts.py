import pytest

from audit.model.audit import Urgency
from audit.model.cards import verdict_of
from audit.model.time import DAY, HOUR, MINUTE
from tests.fleet import START, hermes, link


@pytest.mark.parametrize(
    ("claimed", "verdicts"),
    [
        ("critical", "right overstated overstated overstated"),
        ("warning", "understated right overstated overstated"),
        ("routine", "understated right right right"),
    ],
)
def test_the_verdict_table(claimed, verdicts):
    assert [verdict_of(claimed, frozenset({g})) for g in ("act", "watch", "fyi", "resolved")] == verdicts.split()


def test_doubt_is_unsure_only_where_it_could_change_the_verdict():
    assert verdict_of("critical", frozenset({"watch", "fyi"})) == "overstated"
    assert verdict_of("warning", frozenset({"watch", "fyi"})) == "unsure"


def deserved_hours(audit):
    return [(judged.card.at - START) / HOUR for judged in audit.cards if judged.deserved]


def test_a_repeating_alarm_deserves_its_first_card_and_one_on_each_rung(fleet):
    fleet.repeat(range(0, 80 * HOUR, 30 * MINUTE), "🚨 CRITICAL: payments are halted", "act")

    audit = fleet.audit(until=80 * HOUR)

    assert deserved_hours(audit) == [0, 1, 6, 24, 48, 72]
    assert (audit.urgency.earned, audit.urgency.repeated) == (6, 154)


def test_the_ladder_counts_from_before_the_window(fleet):
    fleet.repeat(range(0, 30 * HOUR, HOUR), "🚨 payments are halted", "act")

    assert deserved_hours(fleet.audit(until=30 * HOUR, since="2026-11-01 12:00")) == [24]


@pytest.mark.parametrize(
    ("template", "values", "deserved"),
    [
        ("Disk /data is {}% full", (85, 86, 99), [True, False, True]),
        ("Disk /data has {} GB free", (8, 20, 2), [True, False, True]),
        ("Queue holds {} jobs", (400, 100, 900), [True, False, True]),
    ],
)
def test_a_card_that_is_clearly_worse_deserves_to_interrupt_again(fleet, template, values, deserved):
    for minute, value in enumerate(values):
        fleet.post(minute * MINUTE, template.format(value), "act")

    assert [judged.deserved for judged in fleet.audit(until=HOUR).cards] == deserved


def test_critical_cards_split_four_ways(fleet):
    fleet.repeat([0, MINUTE], hermes("a", "🚨 Database is down", "a" * 12), "act")
    fleet.post(HOUR, hermes("b", "🚨 Balance report: all is well", "b" * 12), "fyi")
    fleet.post(HOUR, hermes("c", "🚨 Queue is long", "c" * 12), "watch", or_else=["act"])
    fleet.post(HOUR, hermes("d", "No invoices went out", "d" * 12), "act")

    audit = fleet.audit(until=2 * HOUR)

    assert audit.urgency == Urgency(4, earned=1, repeated=1, unearned=1, unsure=1, overstated=1, understated=1)
    assert [it.source.job for it in audit.conditions[:2]] == ["d", "a"]  # the quiet outage leads


def test_a_failure_that_recurs_for_days_is_no_longer_expected_to_heal(fleet):
    fleet.repeat(range(0, 4 * DAY, DAY), hermes("sync", "⚠️ Cron 'sync' failed: provider timeout"), "watch")
    fleet.repeat(range(0, 4 * DAY, DAY), "Disk /data is 85% full", "watch")

    failure, level = fleet.audit(until=4 * DAY).conditions

    assert [judged.grade for judged in failure.cards] == ["watch", "watch", "act", "act"]
    assert "with no success" in failure.reason
    assert level.grade == "watch"


def test_failures_far_apart_are_not_one_long_failure(fleet):
    fleet.repeat([0, 11 * DAY, 25 * DAY], hermes("sync", "⚠️ Cron 'sync' failed: provider timeout"), "watch")

    assert fleet.audit(until=26 * DAY).conditions[0].grade == "watch"


def test_one_restart_is_chatter_and_many_are_a_crash_loop(fleet):
    notice = "♻️ Gateway online — back and ready."
    fleet.post(0, notice, "fyi")
    assert fleet.audit(until=HOUR).cards == ()

    fleet.repeat(range(DAY, DAY + HOUR, 20), notice, "fyi")
    [loop] = fleet.audit(until=DAY + HOUR).conditions

    assert (len(loop.cards), loop.grade, loop.verdict) == (180, "act", "understated")
    assert "crash loop" in loop.reason


def test_a_doubt_is_shown_by_the_card_that_raised_it(fleet, cli):
    expiry = "Of all the certificates that were checked, the one of the shop is the soonest to expire"
    doubtful = fleet.post(0, hermes("Certs", f"{expiry}, I think."), "fyi", or_else=["act", "watch"], danger=0.1)
    fleet.post(HOUR, hermes("Certs", f"{expiry}."), "watch", or_else=["fyi"], danger=0.12)
    assert cli("merge", *(it.id for it in fleet.audit(until=2 * HOUR).conditions)).exit_code == 0

    [condition] = fleet.audit(until=2 * HOUR).conditions

    assert (condition.in_doubt, condition.grade, condition.link) == (True, "watch", link(doubtful))
    assert condition.title.endswith("I think.")
    assert cli("ask", condition.id, "--offline", now=START + 2 * HOUR).stdout.startswith("Unsure: framed routine")


def test_an_alarm_that_is_over_does_not_speak_for_a_later_doubt(fleet):
    fleet.post(0, hermes("Certs", "The certificate of the shop expires soon."), "act")
    fleet.post(HOUR, hermes("Certs", "Renewed."), "resolved")
    again = hermes("Certs", "The certificate of the shop expires soon, I think.")
    doubtful = fleet.post(2 * HOUR, again, "watch", or_else=["act"])

    [condition] = fleet.audit(until=3 * HOUR).doubts

    assert (condition.grade, condition.verdict, condition.link) == ("act", "understated", link(doubtful))
    assert condition.next_step.startswith("Read it and decide")
