"""What needs the owner is ranked by harm and freshness."""

from audit.model.time import DAY, HOUR
from tests.fleet import MONEY, OWNER, hermes

NOW = 30 * DAY
DAILY = range(20 * DAY + 23 * HOUR, NOW, DAY)


def ranked(fleet):
    return [it.source.job for it in fleet.audit().conditions if it.needs_owner]


def job(name, body):
    return hermes(name, body, name.encode().hex()[:12].ljust(12, "0"))


def test_tonights_alarm_comes_before_reprints_of_old_quiet_ones(fleet):
    fleet.repeat(DAILY, job("invoices", "The invoices have not gone out."), "act")
    fleet.post(NOW - 5 * HOUR, job("margin", "🚨 Margin is below the maintenance level."), "act")

    assert ranked(fleet) == ["margin", "invoices"]


def test_an_old_fault_that_got_clearly_worse_is_news_again(fleet):
    fleet.repeat(DAILY, job("invoices", "The invoices have not gone out."), "act")
    for at in DAILY:
        fleet.post(at - HOUR, job("queue", f"{900 if at == DAILY[-1] else 40} orders are stuck."), "act")

    assert ranked(fleet) == ["queue", "invoices"]


def test_the_unread_come_first_and_the_answered_last(fleet):
    fleet.post(NOW - 3 * HOUR, job("unread", "The card reader is dead."), "act", room=MONEY)
    fleet.post(NOW - 2 * HOUR, job("passed", "The shop is down."), "act")
    answered = fleet.post(NOW - HOUR, job("answered", "The disk has failed."), "act")
    fleet.post(NOW - 60, "on it", sender=OWNER, reply_to=answered)
    fleet.room(MONEY, read_up_to=1)

    assert ranked(fleet) == ["unread", "passed", "answered"]
