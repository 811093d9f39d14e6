"""`pull`, `rooms` and `doctor`, as the owner runs them."""

import json
import shlex

import pytest

from audit.commands.watch.memory import WatchMemory, memory_path
from audit.home.config import load_config
from audit.model.history import Chat


@pytest.fixture
def ops(world):
    """A room with two unread messages, beside a never-opened one and a chat with a bot."""
    bot, forum = world.bot("Hermes"), world.forum("Fleet")
    ops, quiet = forum.topic("Ops"), forum.topic("Quiet", closed=True)
    first, *_ = (ops.post(bot, f"Card {number}") for number in range(3))
    ops.post(world.owner, "Mine")
    ops.read(first)
    ops.mute()
    quiet.post(bot, "Unseen")
    world.private(bot).post(bot, "Hello")
    return ops


def checks(result, name):
    return [(it["status"], it["detail"]) for it in json.loads(result.stdout)["checks"] if it["name"] == name]


def test_pull_says_what_is_new(ops, cli):
    assert cli("pull", "--since", "100w").stdout == "Fleet: 5 new messages, complete from its start.\n"
    document = json.loads(cli("pull", "--json").stdout)
    assert document["identity"]["is_bot"] is False
    assert [(it["chat_id"], it["new_messages"], it["problem"]) for it in document["chats"]] == [(ops.chat.id, 0, None)]


def test_pull_refuses_a_mistyped_room(ops, cli):
    result = cli("pull", "--room", "Opps")
    assert result.exit_code == 2
    assert "Did you mean 'Ops'" in result.stderr


def test_rooms_shows_read_and_mute_state_without_reading_history(telegram, ops, cli):
    lines = [" ".join(line.split()) for line in cli("rooms").stdout.splitlines()]
    assert lines[0] == f"* Fleet (forum, {ops.chat.id})"
    assert f"{ops.id} Ops 2 unread, muted" in lines
    assert any(line.endswith("Quiet never opened, closed") for line in lines)
    assert any(line.startswith("Hermes (bot chat") for line in lines)
    assert "messages.GetHistory" not in telegram.log


def test_rooms_offline_repeats_what_was_last_seen(telegram, ops, cli):
    assert "archive is empty" in cli("rooms", "--offline").stderr
    online = json.loads(cli("rooms", "--json", "--chat", "Fleet").stdout)
    telegram.log.clear()
    assert json.loads(cli("rooms", "--json", "--chat", "Fleet", "--offline").stdout) == online
    assert {room["title"]: room["unread"] for room in online["rooms"]} == {"General": None, "Ops": 2, "Quiet": None}
    assert telegram.log == []


def test_rooms_needs_no_login_for_an_import_and_calls_its_unread_unknown(cli, workspace):
    workspace.session_path.unlink()
    with workspace.archive() as archive:
        archive.chats.put(Chat(-5, "Family", "group", False, "export"))
    assert cli("rooms").stdout == "* Family (group, -5): unread unknown\n"


def test_doctor_passes_a_healthy_home_and_gives_a_cron_line(ops, cli, home):
    result = cli("doctor", "--json")

    assert result.exit_code == 0, result.output
    assert {it["status"] for it in json.loads(result.stdout)["checks"]} == {"ok", "note"}
    assert "agree in 1 of 1 room. Not compared: 2 rooms" in checks(result, "unread")[0][1]
    python, *arguments = shlex.split(checks(result, "schedule")[0][1].splitlines()[1])[5:]
    assert python.startswith("/")
    assert arguments == ["-m", "audit", "--home", str(home), "--account", "owner", "watch", "--quiet-token", ""]


def test_doctor_names_what_contradicts_its_assumptions(world, ops, cli, workspace):
    ops.server_unread = 40
    ops.post(world.owner, "")
    del ops.chat.topics[1]
    workspace.env_path.chmod(0o644)
    memory_path(workspace).write_text(WatchMemory(last_success=world.now - 3 * 86400).model_dump_json())

    result = cli("doctor", now=world.now)

    assert result.exit_code == 0
    for expected in (
        "Ops: 2 computed, but Telegram counts 40",
        "did not list topic 1 of Fleet",
        "could be read from 1 message",
        f"chmod go-rwx {workspace.env_path}",
        "last succeeded 72 h ago",
    ):
        assert any(line.startswith("warning") and expected in line for line in result.stdout.splitlines()), expected


def test_doctor_names_every_fault_of_a_new_home(cli, workspace):
    workspace.session_path.unlink()
    workspace.env_path.write_text("TELEGRAM_APP_ID=12345\n")

    result = cli("doctor", "--json")

    assert result.exit_code == 1
    assert "Did you mean 'TELEGRAM_API_ID'" in checks(result, "credentials")[0][1]
    assert "forum-audit login" in checks(result, "login")[0][1]
    assert checks(result, "judge")[0][0] == "ok"


@pytest.fixture
def imported(workspace):
    """The home of an owner who has only imported an export."""
    workspace.session_path.unlink()
    workspace.env_path.unlink()
    with workspace.archive() as archive:
        archive.chats.put(Chat(-5, "Family", "group", False, "export"))


def failures(result):
    return [it["name"] for it in json.loads(result.stdout)["checks"] if it["status"] == "failed"]


def test_doctor_tells_an_owner_who_only_imports_what_applies(imported, cli):
    result, offline = cli("doctor", "--json"), cli("doctor", "--offline", "--json")

    assert (result.exit_code, failures(result)) == (1, ["login"])  # scripts learn of a missing login this way
    assert "`forum-audit doctor --offline`" in checks(result, "login")[0][1]
    assert (offline.exit_code, checks(offline, "credentials")[0][0]) == (0, "note")


@pytest.mark.parametrize("line", ["TELEGRAM_API_ID=12345", "TELEGRAM_API_HASH=abc", "TELEGRAM_APP_ID=12345"])
def test_doctor_fails_credentials_that_were_begun_beside_an_import(imported, cli, workspace, line):
    workspace.env_path.write_text(line)
    assert failures(cli("doctor", "--offline", "--json")) == ["credentials"]


def test_doctor_does_not_excuse_a_lost_login_by_an_import(imported, cli, workspace):
    with workspace.archive() as archive:
        archive.chats.put(Chat(-6, "Fleet", "group", False, "account"))

    result = cli("doctor", "--json")

    assert failures(result) == ["credentials", "login"]
    assert "--offline" not in checks(result, "login")[0][1]


def test_doctor_names_a_saved_chat_that_the_account_does_not_have(ops, cli, workspace):
    workspace.config_path.write_text('[accounts.owner]\nchats = ["Fleet", "Shopp"]\n')
    status, detail = checks(cli("doctor", "--json"), "chats")[0]
    assert (status, "'Shopp'" in detail) == ("warning", True)


def test_doctor_names_a_mistyped_setting(cli, workspace):
    workspace.config_path.write_text('timzone = "UTC"')
    ((status, detail),) = checks(cli("doctor", "--json"), "settings")
    assert status == "failed"
    assert "Did you mean 'timezone'" in detail


@pytest.mark.parametrize(
    ("judge", "cause"),
    [("opnai:small", "Did you mean 'openai'"), ("openai:small", "OPENAI_API_KEY"), ("command", "under [llm]")],
)
def test_doctor_checks_the_judge_that_the_settings_name(cli, workspace, judge, cause):
    workspace.config_path.write_text(f'judge = "{judge}"')
    status, detail = checks(cli("doctor", "--offline", "--json"), "judge")[-1]
    assert (status, cause in detail) == ("failed", True)


def test_doctor_does_not_pass_a_watch_that_is_failing(cli, workspace):
    memory_path(workspace).write_text(WatchMemory(last_success=1000, streak=-3).model_dump_json())
    ((status, detail),) = checks(cli("doctor", "--offline", "--json", now=4600), "watch")
    assert (status, "has failed since" in detail) == ("warning", True)


def test_doctor_names_a_file_that_it_cannot_read(cli, workspace):
    workspace.config_path.mkdir()
    ((status, detail),) = checks(cli("doctor", "--offline", "--json"), "settings")
    assert (status, "audit.toml" in detail) == ("failed", True)


def test_login_again_keeps_a_private_chat_that_was_named_by_hand(world, ops, cli, workspace):
    fran = world.private(world.person("Fran"))
    fran.post(world.owner, "Hello")
    workspace.config_path.write_text('[accounts.owner]\nchats = ["Fleet", "Fran"]\n')
    cli("pull")

    cli("login", input="\n\n")

    assert load_config(workspace.config_path).accounts["owner"].chats == (ops.chat.id, fran.id)
