"""An entry says of its condition what the headline counts."""

import pytest

from audit.model.time import DAY, HOUR
from tests.fleet import START
from tests.report.test_night import MORNING, NIGHT, job

LONG_REPORT = "The library has closed our account. " + "The abstract is all that could be read today. " * 5


def said(cli, fleet, command):
    fleet.save(MORNING)
    return " ".join(cli(*command.split(), "--offline", now=START + MORNING).stdout.split())


@pytest.mark.parametrize(
    ("command", "times", "sure", "doubt"),
    [
        ("report --brief", [NIGHT], "act, understated ", "act, in doubt "),
        ("review --month 2026-11", [NIGHT], "act, understated ", "act, in doubt "),
        ("review --month 2026-11", [-2 * DAY, NIGHT], "", "in doubt "),
    ],
    ids=["brief", "new", "easy to miss"],
)
def test_a_doubt_does_not_pass_for_an_alarm(cli, fleet, command, times, sure, doubt):
    for at in times:
        fleet.post(at - HOUR, job("papers", "All were read."), "fyi")
        fleet.post(at, job("papers", LONG_REPORT), "act", danger=0.8)
        fleet.post(at, job("payroll", "Nobody has been paid."), "act")

    output = said(cli, fleet, command)

    assert f"• {sure}payroll: Nobody" in output
    assert f"• {doubt}papers: The library" in output


@pytest.mark.parametrize("command", ["report", "report --brief"])
def test_an_overstated_entry_counts_only_the_cards_that_wore_the_banner(cli, fleet, command):
    fleet.repeat((DAY, 2 * DAY, 4 * DAY), job("tickets", "Two mails became tickets."), "fyi")
    fleet.post(3 * DAY, job("tickets", "🚨 Two mails became tickets."), "fyi")

    output = said(cli, fleet, command)

    assert [len(it.cards) for it in fleet.audit(MORNING).conditions] == [4]
    assert "1 of 4 cards was framed critical" in output
    assert "became tickets. Ops · 4 Nov 00:00 · id" in output


@pytest.mark.parametrize("or_else", [["act"], []], ids=["in doubt", "sure"])
def test_the_review_does_not_say_that_a_doubt_can_wait(cli, fleet, or_else):
    fleet.repeat(range(NIGHT - 3 * DAY, NIGHT, DAY), job("certs", "A certificate expires soon."), "watch")
    fleet.post(NIGHT, job("certs", "A certificate expires soon. Renewal is manual."), "watch", or_else=or_else)
    [condition] = fleet.audit(MORNING).conditions

    advice = f"It may need you now: see `forum-audit ask {condition.id}`. If not, send" if or_else else "Send"

    assert f"→ {advice} it once, without sound" in said(cli, fleet, "review --month 2026-11")


def test_the_headline_counts_every_listed_alarm_that_was_not_framed_critical(cli, fleet):
    fleet.post(NIGHT, "Payouts have stopped.", "act")
    fleet.post(
        NIGHT + HOUR, "⚠️ Cron 'Till' failed: RuntimeError: the disk is read-only", "act", or_else=["watch"], danger=0.8
    )
    assert "2 conditions need you now, and they were not framed critical." in said(cli, fleet, "report")
