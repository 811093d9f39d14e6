"""Verdicts do not depend on what happened to be pulled, or when."""

import json
import random

import pytest

from audit.home.workspace import Workspace
from audit.model.time import DAY, HOUR
from tests.fleet import Fleet, hermes


@pytest.fixture
def world(telegram):
    """A digest that died ten days ago, and an outage that has gone on for a week."""
    world = telegram.world
    bot, room = world.bot("Hermes"), world.forum("Fleet").topic("Ops")
    room.post(bot, "Hello", at=world.now - 90 * DAY)
    for day in range(20, 10, -1):
        room.post(bot, hermes("digest", "Here are three articles for today.", "d" * 12), at=world.now - day * DAY)
    for hour in range(7 * 24, 0, -12):
        room.post(bot, hermes("backup", "The backup failed: no space left on device."), at=world.now - hour * HOUR)
    return world


def report(cli, world, *args):
    return json.loads(cli(*args, "--json", now=world.now).stdout)


def test_a_short_window_pulls_the_history_that_its_verdicts_rest_on(cli, world):
    fresh = report(cli, world, "report", "--since", "3d")
    report(cli, world, "pull", "--since", "100d")

    again = report(cli, world, "report", "--since", "3d")

    assert "gone-quiet" in [finding["kind"] for finding in fresh["findings"]]
    assert [fresh[key] for key in ("conditions", "findings", "cards")] == [
        again[key] for key in ("conditions", "findings", "cards")
    ]


@pytest.mark.parametrize(("pulled", "named"), [("3d", True), ("31d", True), ("40d", False)])
def test_offline_the_missing_history_is_named(cli, world, pulled, named):
    report(cli, world, "pull", "--since", pulled)

    coverage = report(cli, world, "report", "--since", "3d", "--offline")["coverage"]

    assert any("job that died" in note for note in coverage["notes"]) == named


POSTS = (
    ("Backup finished: {} files", "fyi", ()),
    ("Backup failed: no space left on device", "act", ()),
    ("⚠️ Cron 'job' failed: provider timeout", "watch", ()),
    ("Today I tidied the notes, though {} links were dead", "fyi", ("act",)),
    ("Queue holds {} jobs", "watch", ("act",)),
)


def verdicts(audit):
    cards = [(it.card.message_ids, it.grade, it.verdict, it.deserved, it.judge) for it in audit.cards]
    conditions = {
        tuple(judged.card.message_ids for judged in it.cards): (
            (it.grade, it.verdict, it.needs_owner, it.in_doubt),
            [(episode.started_at, episode.ending) for episode in it.episodes],
        )
        for it in audit.conditions
    }
    return cards, conditions, sorted((finding.kind, finding.message_ids) for finding in audit.findings)


@pytest.mark.parametrize("seed", range(8))
def test_pulling_in_pieces_gives_the_verdicts_of_pulling_at_once(home, seed):
    dice = random.Random(seed)
    in_pieces, at_once = Fleet(Workspace(home, "pieces")), Fleet(Workspace(home, "once"))
    at = 0
    for _ in range(40):
        at += dice.choice([5, HOUR, 7 * HOUR, DAY])
        (text, grade, or_else), job = dice.choice(POSTS), dice.choice("ab")
        text = hermes(job, text.format(dice.randint(1, 99)), job * 12)
        for fleet in (in_pieces, at_once):
            fleet.post(at, text, grade, or_else=or_else)
        if dice.random() < 0.15:
            in_pieces.audit(at + 1)

    assert verdicts(in_pieces.audit(at + HOUR)) == verdicts(at_once.audit(at + HOUR))
