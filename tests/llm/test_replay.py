"""`replay` and the gate under an LLM's readings."""

import json

from audit.model.time import MINUTE
from tests.fleet import START, hermes
from tests.gate.cards import BROKEN, BROKEN_AND_DOWN
from tests.llm.server import answer


def test_a_second_fault_speaks_as_it_does_under_the_embedded_judge(fleet, cli, llm, configure):
    configure('judge = "openai:test"')
    llm.replies = [answer("act", together=lambda _: "checks")]
    timeline = {0: BROKEN, 5 * MINUTE: BROKEN_AND_DOWN}
    for at, text in timeline.items():
        fleet.post(at, hermes("checks", text))
    fleet.save(20 * MINUTE)

    replayed = json.loads(cli("replay", "--reminders", "1", "--offline", "--json", now=START + 20 * MINUTE).stdout)
    gated = [cli("gate", "--source", "checks", "--json", input=it, now=START + at) for at, it in timeline.items()]

    assert [it["reason"] for it in replayed["cards"]] == ["first", "another"]
    assert [json.loads(it.stdout)["reason"] for it in gated] == ["first", "another"]


def test_a_policy_is_not_adopted_on_the_word_of_a_judge_that_the_gate_lacks(fleet, cli, home):
    fleet.post(0, hermes("balance", "The account holds 3 euros."), "fyi")
    fleet.save()

    result = cli("replay", "--min-grade", "act", "--adopt", "--judge", "openai:test", "--offline")

    assert (result.exit_code, (home / "audit.toml").exists()) == (2, False)
