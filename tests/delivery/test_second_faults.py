"""Two faults that share a condition: the second speaks, in every command, and a rewording of the first does not."""

import json

import pytest

from audit.model.time import MINUTE
from tests.fleet import START, hermes
from tests.gate.cards import BROKEN, BROKEN_AND_DOWN


def report(**lines):
    healthy = {
        "web": "✅ Web: all 4 nodes answer normally",
        "backups": "✅ Backups: last snapshot finished on time",
        "tls": "✅ Certificates: all valid for more than 60 days",
        "payments": "✅ Payments: all charges went through",
    }
    return "\n".join(["## Nightly health check", *(healthy | lines).values()])


NO_BACKUP = "❌ Backups: the job failed, and no snapshot has been made for 9 days"
DECLINED = "❌ Payments: every charge is being declined since 02:00"
REJECTED = "Payments are failing: Stripe rejects our API key."
SECOND_FAULTS = {
    "in a sentence more": (BROKEN, BROKEN_AND_DOWN),
    "in a line of a report": (report(backups=NO_BACKUP), report(backups=NO_BACKUP, payments=DECLINED)),
    "in place of the first": (report(backups=NO_BACKUP), report(payments=DECLINED)),
    "in like words": (REJECTED, "Payments are being charged twice: 41 customers were double billed."),
}
REPEATS = {
    "reworded": (REJECTED, "Customers cannot pay because the Stripe key is invalid."),
    "with a harmless sentence more": (BROKEN, f"{BROKEN} I will check again in an hour."),
    "beside a healthy change": (report(backups=NO_BACKUP), report(backups=NO_BACKUP, web="✅ Web: deployed well")),
    "reworded in a report": (report(backups=NO_BACKUP), report(backups="❌ Backups: still no snapshot after 9 days")),
}


@pytest.mark.parametrize("case", [*SECOND_FAULTS, *REPEATS])
def test_gate_replay_and_report_agree_that_only_a_second_fault_speaks(fleet, cli, case):
    first, second = (SECOND_FAULTS | REPEATS)[case]
    timeline = [(step * 5 * MINUTE, text) for step, text in enumerate((first, second, first, second))]
    for at, text in timeline:
        fleet.post(at, hermes("checks", text), "act")
        [condition] = fleet.audit(at + 1).conditions

    replayed = json.loads(cli("replay", "--reminders", "1", "--offline", "--json", now=START + 20 * MINUTE).stdout)
    gated = [cli("gate", "--source", "checks", "--json", input=text, now=START + at).stdout for at, text in timeline]

    reasons = ["first", "another" if case in SECOND_FAULTS else "repeat", "repeat", "repeat"]
    assert [it["reason"] for it in replayed["cards"]] == reasons
    speaks = [reason != "repeat" for reason in reasons]
    assert [json.loads(it)["send"] for it in gated] == [it.deserved for it in condition.cards] == speaks
