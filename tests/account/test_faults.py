"""Whatever goes wrong, the archive ends up as a clean pull would leave it."""

import multiprocessing
import random
import signal
import subprocess
import sys

import pytest

from audit.errors import AuditError
from audit.model.history import Reach
from tests.account import killed
from tests.account.pulled import DAY, HISTORY, clean_pull, contents, fill
from tests.telegram.world import rich


def fleet_of(world, messages):
    forum = world.forum("Fleet")
    for title in ("Ops", "Builds", "Money"):
        forum.topic(title)
    fill(forum, messages)
    return forum


@pytest.fixture
def forum(world):
    return fleet_of(world, 450)


@pytest.mark.parametrize("request_name", ["help.GetConfig", "messages.GetForumTopics", HISTORY])
def test_a_dropped_connection(telegram, workspace, forum, pull, request_name):
    telegram.drop(request_name, after=int(request_name == HISTORY), times=2)
    assert not pull().problems
    assert contents(workspace) == clean_pull(telegram, workspace)


@pytest.mark.parametrize(("size", "messages"), [(1, 110), (37, 450)])
def test_short_pages(telegram, world, workspace, pull, size, messages):
    fleet_of(world, messages)
    fill(world.forum("Other"), 5)
    workspace.config_path.write_text("[thresholds]\npages_per_30_seconds = 1000\n")
    telegram.page_size = size
    pull()
    assert contents(workspace) == clean_pull(telegram, workspace)


@pytest.mark.parametrize("request_name", ["updates.GetState", HISTORY])
def test_a_short_flood_wait_is_shown_and_sat_out(telegram, world, workspace, forum, cli, request_name):
    telegram.fail(request_name, "FLOOD_WAIT_1")
    result = cli("pull", "--since", "100w", now=world.now)
    assert result.exit_code == 0
    assert "Waiting 1 s as Telegram asks" in result.stderr
    assert contents(workspace) == clean_pull(telegram, workspace, days=700)


def test_a_long_flood_wait_is_a_gap_and_the_next_pull_resumes(telegram, world, workspace, forum, pull):
    fill(world.forum("Other"), 5)
    telegram.fail(HISTORY, "FLOOD_WAIT_7200", after=2, chat=forum)

    fleet, other = pull().chats

    assert (fleet.new_messages, other.new_messages) == (200, 5)
    assert "flood wait of 2 h" in fleet.reach.problem
    assert fleet.reach.since > world.now - 10 * DAY
    assert not pull().problems
    assert contents(workspace) == clean_pull(telegram, workspace)


def test_an_unfinished_pull_does_not_claim_to_reach_the_present(telegram, world, forum, pull):
    earlier = pull().chats[0].reach
    world.now += DAY
    fill(forum, 250, days=0)
    telegram.fail(HISTORY, "FLOOD_WAIT_7200", after=1)
    reach = pull().chats[0].reach
    assert Reach(reach.since, reach.until) == earlier


def test_a_login_revoked_mid_pull(telegram, world, workspace, forum, pull, stored):
    telegram.before(HISTORY, telegram.revoke, after=2)
    with pytest.raises(AuditError, match=r"revoked.*forum-audit --home .* login"):
        pull()
    assert len(stored(forum)) == 200

    telegram.user = world.owner
    pull()
    assert contents(workspace) == clean_pull(telegram, workspace)


@pytest.mark.parametrize(("change", "cause"), [({"forbidden": True}, "private now"), ({"listed": False}, "no longer")])
def test_a_chat_that_became_private_or_was_left(telegram, world, workspace, forum, pull, cli, change, cause):
    other = world.forum("Other")
    pull()
    fill(other, 5)
    vars(forum).update(change)

    result = cli("pull", now=world.now)

    assert result.exit_code == 3
    assert cause in result.stdout
    assert "Other: 5 new messages" in result.stdout
    vars(forum).update(forbidden=False, listed=True)
    assert not pull().problems
    assert contents(workspace)["messages"] == clean_pull(telegram, workspace)["messages"]


def test_a_deleted_topic_stays_as_marked_evidence(telegram, workspace, forum, pull, stored):
    pull()
    topic = list(forum.topics.values())[1]
    doomed = set(topic.messages) - {topic.id}
    topic.delete()
    pull()

    assert {id for id, message in stored(forum).items() if message.deleted} == doomed
    with workspace.archive() as archive:
        assert [it.title for it in archive.chats.topics().values() if it.deleted] == ["Ops"]
    assert {row for row in contents(workspace)["messages"] if row[1] not in doomed} == (
        clean_pull(telegram, workspace)["messages"]
    )


def test_a_topic_that_jumps_ahead_while_the_list_is_paged_is_not_lost(telegram, world, workspace, pull):
    forum = fleet_of(world, 12)
    telegram.page_size = 3
    last = min(forum.topics.values(), key=lambda topic: max(topic.messages))
    telegram.before("messages.GetForumTopics", lambda: last.post(world.owner, "Bump"), after=1)
    pull()
    with workspace.archive() as archive:
        assert len(archive.chats.topics()) == len(archive.watermarks.latest()) == 4


@pytest.mark.parametrize("old_group_listed", [True, False])
def test_a_group_upgraded_to_a_supergroup(telegram, world, workspace, pull, stored, old_group_listed):
    group = world.group("Fleet")
    fill(group, 120)
    pull("Fleet")
    forum = world.upgrade(group, forum=True)
    group.listed = old_group_listed
    fill(forum, 30, days=0)

    result = pull()

    assert [(it.chat.id, it.reach.problem) for it in result.chats] == [(forum.id, None), (group.id, None)]
    assert (len(stored(group)), len(stored(forum))) == (121, 31)
    with workspace.archive() as archive:
        assert not archive.watermarks.latest()[group.id, 0].leaves_unread(max(group.messages))
    assert contents(workspace)["messages"] == clean_pull(telegram, workspace)["messages"]


def test_a_saved_group_is_followed_into_its_supergroup(world, workspace, pull):
    group = world.group("Fleet")
    forum = world.upgrade(group)
    workspace.config_path.write_text(f"[accounts.owner]\nchats = [{group.id}]\n")
    assert [it.chat.id for it in pull().chats] == [forum.id, group.id]


@pytest.mark.parametrize("fault", ["stop", "ignore", "drop"])
def test_an_unreachable_server_fails_in_bounded_time(telegram, workspace, forum, cli, fault):
    workspace.config_path.write_text("[thresholds]\nconnect_seconds = 1\n")
    if fault == "stop":
        telegram.stop()
    else:
        getattr(telegram, fault)("help.GetConfig", times=float("inf"))
    result = cli("pull")
    assert result.exit_code == 1
    assert result.stderr.startswith(f"Error: Could not reach Telegram at 127.0.0.1:{telegram.port}")


def start_pull(home):
    command = [sys.executable, "-m", "audit", "--home", home, "pull", "--since", "100w"]
    return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)


def test_ctrl_c(telegram, workspace, home, forum, pull, stored):
    telegram.before(HISTORY, lambda: process.send_signal(signal.SIGINT), after=2)
    telegram.ignore(HISTORY, after=2)
    process = start_pull(home)

    assert process.communicate()[1].strip() == "Aborted!"
    assert len(stored(forum)) == 200
    pull()
    assert contents(workspace)["messages"] == clean_pull(telegram, workspace)["messages"]


def test_two_runs_at_once_take_turns(telegram, workspace, home, forum):
    processes = [start_pull(home), start_pull(home)]
    outputs = sorted(process.communicate()[0].partition(" messages")[0] for process in processes)
    assert outputs == ["Fleet: 0 new", "Fleet: 450 new"]


def test_kill_9_at_50_seeded_points(telegram, world, workspace, pull):
    """Each point is a statement of the pull's SQL, whether it starts from nothing or has a cursor to keep."""
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(["audit.sources.account", "pytest"])  # each child imports the main script
    fleet_of(world, 45)
    clean = clean_pull(telegram, workspace)
    telegram.page_size = 10

    def start(held_days):
        workspace.archive_path.unlink(missing_ok=True)
        if held_days:
            pull(days=held_days)

    for held_days in (0, 5):
        start(held_days)
        statements = killed.pull(workspace.home, world.now, kill_at=None)
        for point in random.Random(held_days).sample(range(1, statements + 1), 25):
            start(held_days)
            process = context.Process(target=killed.pull, args=(workspace.home, world.now, point))
            process.start()
            process.join()
            assert process.exitcode == -signal.SIGKILL
            pull()
            assert contents(workspace) == clean, (held_days, point)


def test_a_long_flood_wait_does_not_cut_a_rich_message_short(telegram, world, workspace, forum, pull, stored):
    card = forum.post(world.bot("Deploys"), rich_message=rich("All is well", part=True))
    forum.whole_rich_messages[card.id] = rich("All is well", "but the disk is full")
    fill(forum, 350, days=0)
    telegram.fail("messages.GetRichMessage", "FLOOD_WAIT_7200")

    assert "flood wait" in pull().problems[forum.id]
    pull()
    assert stored(forum)[card.id].text == "All is well\nbut the disk is full"


def test_a_long_flood_wait_does_not_hide_the_history_from_before_an_upgrade(telegram, world, pull, stored):
    group = world.group("Fleet")
    fill(group, 5)
    forum = world.upgrade(group, forum=True)
    group.listed = False
    fill(forum, 450, days=0)
    telegram.fail(HISTORY, "FLOOD_WAIT_7200", chat=group)

    assert "flood wait" in pull().problems[forum.id]
    pull()
    assert stored(group).keys() == group.messages.keys()


@pytest.mark.parametrize("pages", [1, 4, 5, 6])
def test_an_interrupted_pull_loses_no_edit(telegram, world, workspace, forum, pull, stored, pages):
    draft = forum.post(world.bot("Deploys"), "Checking…")
    pull()
    world.now += 60
    forum.edit(draft, "The deploy failed")
    for _ in range(500):
        forum.post(world.owner, "More", at=world.now)
    telegram.fail(HISTORY, "FLOOD_WAIT_7200", after=pages)

    assert pull().problems
    pull()
    assert stored(forum)[draft.id].text == "The deploy failed"
