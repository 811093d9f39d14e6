"""The commands on the sample fleet, with the real judge."""

import json

import pytest
from click.testing import CliRunner

from audit.adjudication.verdicts import condition_of
from audit.cli import main
from audit.commands.replay.arrivals import arrivals_of
from audit.delivery.step import Rules
from audit.delivery.timeline import decide, follow
from audit.home.query import Query
from audit.model.policy import Policy
from audit.model.thresholds import Thresholds
from audit.pipeline import run_audit


@pytest.fixture(scope="module")
def sample(copy_sample, tmp_path_factory):
    return copy_sample(tmp_path_factory.mktemp("sample"))


@pytest.fixture(scope="module")
def audit(sample):
    return run_audit(sample, Query(offline=True))


def command(sample, *args):
    """Its JSON, once its page has been shown to lead with the same answer."""
    page, document = (
        CliRunner().invoke(main, ["--home", str(sample.home), *args, *more], catch_exceptions=False)
        for more in ([], ["--json"])
    )
    assert page.exit_code == document.exit_code == 0
    parsed = json.loads(document.stdout)
    assert parsed["headline"] in " ".join(page.stdout.split())
    return parsed


def test_the_recommendation_loses_no_alarm_and_is_quieter_than_a_single_rule(sample):
    document = command(sample, "replay", "--cards")
    episodes = document["act_episodes"]
    assert episodes["total"] > 0
    assert episodes["lost"] == document["doubtful_episodes"]["lost"] == 0
    assert not episodes["longest_delay_seconds"], "a debounce spares the sample too little to be worth a delay"
    for rule in (["--min-grade", "watch"], ["--reminders", "1,6,24"]):
        alone = command(sample, "replay", *rule)["interruptions"]
        assert document["interruptions"]["after"] < alone["after"] < alone["before"]
    assert len(document["cards"]) == document["coverage"]["cards"]


def test_no_decision_depends_on_a_later_card(audit):
    rules = Rules(Policy((), "watch", 3, 20, (1, 6, 24), 2, 5, 4, "23-6"), Thresholds(), audit.window.zone)
    known = [arrival.judged for arrival in arrivals_of(audit.cards, audit.conditions)]
    whole = decide(follow(known, condition_of, {}), rules)
    assert len({decision.reason for decision in whole}) >= 6
    for cut in range(50, len(known), 97):
        prefix = decide(follow(known[:cut], condition_of, {}), rules)
        # A card of the last 20 minutes may still be waiting for its debounce.
        settled = sum(judged.card.at < known[cut].card.at - 20 * 60 for judged in known)
        assert prefix[:settled] == whole[:settled]


def test_the_word_critical_is_too_broad(sample):
    [critical] = [it for it in command(sample, "triggers")["triggers"] if it["trigger"] == "critical"]
    assert critical["flag"] == "too-broad"
    assert critical["missed_episodes"] > 0


@pytest.mark.parametrize(("words", "answer"), [("lookup cache", "held"), ("I stopped retrying", "relapsed")])
def test_verify_tells_the_fix_that_held_from_the_one_that_did_not(sample, audit, words, answer):
    condition = next(it for it in audit.conditions if words in it.lead.card.text)
    fixed_at = "2026-11-16 09:00" if answer == "held" else "2026-11-28"
    assert command(sample, "verify", condition.id, "--fixed-at", fixed_at)["answer"] == answer
