"""Seeded random timelines: the commands agree on episodes, and no `act` episode goes untold."""

import json
from random import Random

import pytest
from pydantic import TypeAdapter

from audit.commands.replay.arrivals import arrivals_of
from audit.commands.watch import tick as ticking
from audit.commands.watch.alarms import alarms_of
from audit.commands.watch.memory import WatchMemory
from audit.commands.watch.tick import tick
from audit.delivery.decisions import Reason, Tick
from audit.delivery.state import State
from audit.delivery.step import Rules, step
from audit.delivery.timeline import decide
from audit.home.query import Query
from audit.home.workspace import Workspace
from audit.model.policy import Policy
from audit.model.thresholds import Thresholds
from audit.model.time import DAY, END_OF_TIME, HOUR, MINUTE
from tests.fleet import START, hermes

END = 12 * DAY
GAPS = [5, MINUTE, 10 * MINUTE, 10 * MINUTE, 10 * MINUTE, HOUR, HOUR, 5 * HOUR, 18 * HOUR, DAY, 4 * DAY]
LIMITS = Thresholds()


def timeline(seed):
    """Two monitors and a job, which fail, repeat, pause and recover. Some cards get a thumbs-up."""
    random, posts = Random(seed), []
    for fault, success in (
        ("[shop] [🔴 Down] connection refused", "[shop] [✅ Up] 200 - OK"),
        ("[disk] [🔴 Down] /var is {}% full", "[disk] [✅ Up] 200 - OK"),
        (hermes("sync", "⚠️ Cron 'sync' failed: exit 1"), hermes("sync", "Copied all records.")),
    ):
        at, gap = random.randrange(1, DAY), random.choice(GAPS)
        while at < END:
            failed = random.random() < 0.75
            thumb = {"reactions": {"👍": 1}, "owner_reacted": True} if random.random() < 0.08 else {}
            text = fault.format(random.randrange(80, 101)) if failed else success
            posts.append((at, text, "act" if failed else "fyi", thumb))
            gap = gap if random.random() < 0.5 else random.choice(GAPS)
            at += gap
    return sorted(posts, key=lambda post: post[0])


@pytest.fixture(params=range(12))
def seed(request):
    return request.param


@pytest.fixture
def audit(fleet, seed):
    for at, text, grade, fields in timeline(seed):
        fleet.post(at, text, grade, **fields)
    return fleet.audit(END)


def test_report_replay_and_watch_agree_on_episodes_and_on_what_speaks(audit, workspace):
    arrivals = arrivals_of(audit.cards, audit.conditions)
    decided = list(zip(arrivals, decide(arrivals, Rules.ladder(LIMITS)), strict=True))
    with workspace.archive() as archive:
        alarms = alarms_of(audit, archive, LIMITS)

    reported = {(it.id, episode.started_at) for it in audit.conditions for episode in it.episodes}
    assert len(reported) >= 3
    assert reported == {(it.condition, it.judged.card.at) for it, to in decided if to.reason is Reason.FIRST}
    assert reported == {(it.condition.id, it.sighting.since) for it in alarms}
    acts = [(it.judged.deserved, to.delivered_at is not None) for it, to in decided if it.judged.grade == "act"]
    assert [deserved for deserved, _ in acts] == [spoke for _, spoke in acts]


def test_a_state_that_is_stored_after_every_card_decides_the_same(audit):
    rules = Rules(Policy((), "watch", 3, 20, (1, 6, 24), 2, 5, 4, "23-6"), LIMITS)
    arrivals, stored = arrivals_of(audit.cards, audit.conditions), TypeAdapter(State)
    state, decisions = State(), {}
    for arrival in arrivals:
        decisions[arrival.ticket] = step(state, arrival, arrival.judged.card.at, rules, decisions)
        state = stored.validate_json(stored.dump_json(state))
    step(state, Tick(), END_OF_TIME, rules, decisions)

    assert list(decisions.values()) == decide(arrivals, rules)


def test_every_act_episode_is_told_however_ticks_answers_and_failures_fall(fleet, home, seed, monkeypatch):
    random, posts, saved = Random(seed), timeline(seed), WatchMemory().model_dump_json()
    monkeypatch.setattr(ticking, "MOST_AT_ONCE", 2)
    fleet.post(-HOUR, hermes("digest", "Three articles today.", "d" * 12), "fyi")
    times = [0, *sorted(random.sample(range(1, END), 25)), *(END + n * MINUTE for n in range(3)), END + DAY + HOUR]
    told, named = [], []
    for now in times:
        while posts and posts[0][0] <= now:
            at, text, grade, fields = posts.pop(0)
            fleet.post(at, text, grade, **fields)
        fleet.save(now + 1)
        mishap = random.choice(["unreadable", "killed", None, None, None]) if 0 < now < END else None
        memory = WatchMemory.model_validate(json.loads(saved))
        query = Query(offline=True, rooms=("Nowhere",) if mishap == "unreadable" else ())
        news = tick(Workspace(home, clock=lambda now=now: START + now), query, memory)
        if mishap != "killed":
            saved = memory.model_dump_json()
            told += [(due.alarm.condition.id, due.since, news.now) for due in news.alarms]
            named += [(it.id, news.now) for it in news.heartbeat.missed] if news.heartbeat else []

    assert told
    for condition in fleet.audit(times[-1]).conditions:
        known, ended_at = False, 0
        for episode in condition.episodes:
            start = episode.started_at
            flap = known and start <= ended_at + HOUR
            spoke = any(id == condition.id and since <= episode.last_at and start <= at for id, since, at in told)
            in_heartbeat = episode.healed and any(id == condition.id and at >= start for id, at in named)
            later = episode.ending == "stopped" and any(id == condition.id and at >= start for id, _, at in told)
            known, ended_at = spoke or flap or episode.answered, episode.ended_at
            assert known or in_heartbeat or later, (condition.title, start - START)
