"""Who may connect, what may be sent, and how the login file is treated."""

import os
import re
import sqlite3
import stat
from contextlib import closing
from pathlib import Path

import pytest
from telethon import functions, types
from telethon.crypto import AuthKey
from telethon.sessions import SQLiteSession

from audit.model.history import Identity
from audit.sources.account import allowlist, session
from audit.sources.account.connection import connect_as_owner
from tests.telegram.signing_in import API_HASH, API_ID


def refusal(result):
    assert result.exit_code == 1
    (line,) = result.stderr.splitlines()
    return line


@pytest.mark.parametrize("command", ["pull", "rooms"])
@pytest.mark.parametrize("cause", ["bot", "revoked"])
def test_a_bot_or_a_revoked_login_reads_nothing(telegram, world, cli, command, cause):
    telegram.user = world.bot("Hermes") if cause == "bot" else None
    assert re.search(f"{cause}.*forum-audit login", refusal(cli(command)))
    assert not [name for name in telegram.log if name.startswith("messages.")]


@pytest.mark.parametrize("how", ["duplicated", "unknown"])
def test_a_destroyed_key_can_be_logged_out(telegram, cli, workspace, how):
    if how == "duplicated":
        telegram.fail("help.GetConfig", "AUTH_KEY_DUPLICATED", times=2)
    else:
        telegram.key = AuthKey(os.urandom(256))
    assert "`forum-audit logout`, then `forum-audit login`" in refusal(cli("pull"))
    assert cli("logout").exit_code == 0
    assert not workspace.session_path.exists()


def test_with_no_login_nothing_is_dialled_and_no_session_is_made(telegram, cli, home):
    assert "forum-audit --account work login" in refusal(cli("--account", "work", "pull"))
    assert not (home / "sessions/work.session").exists()
    assert telegram.log == []


def test_another_accounts_archive_is_refused_untouched(cli, workspace):
    with workspace.archive() as archive:
        archive.state.claim(Identity("account", 42, False))
    before = workspace.archive_path.read_bytes()
    assert "belongs to Telegram user 42" in refusal(cli("pull"))
    assert workspace.archive_path.read_bytes() == before


@pytest.mark.parametrize(
    "send",
    [
        lambda client: client.send_message(types.InputPeerSelf(), "Hello"),
        lambda client: client.send_read_acknowledge(types.InputPeerSelf(), max_id=5),
        lambda client: client(functions.messages.SendReactionRequest(types.InputPeerSelf(), 5)),
        lambda client: client([functions.help.GetConfigRequest(), functions.account.UpdateStatusRequest(False)]),
        lambda client: client(functions.InvokeWithLayerRequest(1, functions.account.UpdateStatusRequest(False))),
        lambda client: client(functions.messages.GetMessagesViewsRequest(types.InputPeerSelf(), [5], True)),
        lambda client: client(functions.auth.LogOutRequest()),
    ],
    ids=["send", "mark read", "react", "in a batch", "in an envelope", "add a view", "log out"],
)
def test_no_write_leaves_the_client(telegram, workspace, send):
    with connect_as_owner(workspace) as (connection, _), pytest.raises(allowlist.ForbiddenRequest):
        connection.run(lambda: send(connection.client))
    assert telegram.writes == []


def test_the_privacy_page_lists_exactly_the_allowed_requests():
    page = (Path(__file__).parents[2] / "docs/privacy.md").read_text()
    rows = re.findall(r"^\| `([\w.]+)` \| (any|`login`|`logout`) \|", page, re.MULTILINE)

    def name(request):
        space = request.__module__.removeprefix("telethon.tl.functions").removeprefix(".")
        return f"{space}.{request.__name__}".removeprefix(".").removesuffix("Request")

    lists = {"any": allowlist.READS, "`login`": allowlist.SIGN_IN, "`logout`": allowlist.SIGN_OUT}
    assert set(rows) == {(name(request), command) for command, allowed in lists.items() for request in allowed}


def test_a_pull_never_writes_to_the_login_and_makes_it_private(world, workspace, pull):
    world.private(world.person("Fran", phone="15550100999"))
    workspace.session_path.chmod(0o644)
    before = workspace.session_path.read_bytes()
    pull()
    assert workspace.session_path.read_bytes() == before
    assert {stat.S_IMODE(path.stat().st_mode) for path in workspace.session_path.parent.iterdir()} == {0o600}


def test_a_saved_login_is_an_ordinary_telethon_file(telegram, workspace, tmp_path):
    session.save(session.load(workspace.session_path), tmp_path / "copy.session")
    with closing(SQLiteSession(str(tmp_path / "copy"))) as copy:
        assert (copy.server_address, copy.port, copy.auth_key) == ("127.0.0.1", telegram.port, telegram.key)


@pytest.mark.parametrize("command", ["pull", "login", "logout"])
@pytest.mark.parametrize("kind", ["symlink", "hard link", "older format"])
def test_another_programs_login_is_never_touched(telegram, cli, workspace, tmp_path, kind, command):
    ours, theirs = workspace.session_path, tmp_path / "theirs.session"
    if kind == "older format":
        theirs = ours
        with closing(sqlite3.connect(ours)) as db:
            db.executescript("ALTER TABLE sessions DROP COLUMN tmp_auth_key; UPDATE version SET version = 7")
    else:
        ours.rename(theirs)
        (ours.symlink_to if kind == "symlink" else ours.hardlink_to)(theirs)
    before = theirs.read_bytes()

    assert "another program" in refusal(cli(command))

    assert theirs.read_bytes() == before
    assert telegram.log == []


def test_a_damaged_login_is_named(cli, workspace):
    workspace.session_path.write_text("not a database, whatever else it may be")
    assert "cannot be read as a login" in refusal(cli("pull"))


@pytest.mark.parametrize(
    ("env", "expected"),
    [
        (f"TELEGRAM_API_ID={API_ID}\nTELEGRAM_API_HSAH={API_HASH}", "Did you mean 'TELEGRAM_API_HASH'?"),
        (f"api_id={API_ID}\napi_hash={API_HASH}", "Did you mean 'TELEGRAM_API_ID'?"),
        (f"TELEGRAM_API_ID={API_HASH}\nTELEGRAM_API_HASH={API_ID}", "TELEGRAM_API_ID must be a number"),
        (f"TELEGRAM_API_ID={API_ID}\nTELEGRAM_API_HASH=“{API_HASH}”", "must be letters and digits"),
        (f"TELEGRAM_API_ID={API_ID}\nTELEGRAM_API_HASH=\n{API_HASH}", "Put a line `TELEGRAM_API_HASH=...`"),
    ],
)
def test_a_mistake_in_env_is_named_without_showing_the_secret(cli, workspace, env, expected):
    workspace.env_path.write_text(env)
    message = refusal(cli("pull"))
    assert expected in message
    assert API_HASH not in message


def test_env_works_as_people_save_it(cli, workspace):
    text = f"\ufeffexport TELEGRAM_API_ID = {API_ID} # mine\r\nTELEGRAM_API_HASH='{API_HASH}' \r\n"
    workspace.env_path.write_bytes(text.encode())
    assert cli("pull").exit_code == 0
