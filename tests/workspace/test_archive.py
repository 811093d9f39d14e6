import sqlite3
import stat
import subprocess
import sys
from contextlib import closing

import pytest

from audit.archive.database import FORMAT
from audit.errors import AuditError
from audit.model.history import Identity, Message, RoomKey, Watermark
from audit.text.files import replacing
from tests.fleet import BOT, CHAT, OPS


@pytest.fixture
def stored(fleet):
    fleet.post(0, "Backup finished", "fyi")
    fleet.save()
    return fleet.workspace


def test_only_the_owner_can_read_the_archive(stored):
    paths = stored.archive_path.parent, stored.archive_path

    assert [stat.S_IMODE(path.stat().st_mode) for path in paths] == [0o700, 0o600]


def test_an_archive_from_a_newer_version_is_refused_untouched(stored, cli):
    with closing(sqlite3.connect(stored.archive_path)) as db:
        db.execute(f"PRAGMA user_version = {FORMAT + 1}")
    before = stored.archive_path.read_bytes()

    result = cli("report")

    assert (result.exit_code, "upgrade forum-audit" in result.stderr) == (1, True)
    assert stored.archive_path.read_bytes() == before


def test_another_account_cannot_claim_the_archive(stored):
    with pytest.raises(AuditError, match="--account"), stored.archive() as archive:
        archive.state.claim(Identity("account", 999, is_bot=False))


def test_a_damaged_archive_gives_a_clear_error(stored, cli):
    data = stored.archive_path.read_bytes()
    stored.archive_path.write_bytes(data[:4096] + b"\xff" * (len(data) - 4096))

    result = cli("report")

    assert (result.exit_code, "is damaged" in result.stderr) == (1, True)


def test_a_full_disk_gives_a_clear_error_and_keeps_what_was_stored(stored):
    with pytest.raises(AuditError, match="free some space"), stored.archive() as archive:
        archive._db.execute("PRAGMA max_page_count = 1")
        archive.messages.put((Message(CHAT, id, OPS, 0, BOT, "x" * 4000) for id in range(200, 300)), "sample")

    with stored.archive() as archive:
        assert [message.text for message in archive.messages.between(CHAT, 0, 2**40)] == ["Backup finished"]


def test_runs_at_once_take_turns(stored):
    command = [sys.executable, "-m", "audit", "--home", stored.home, "report", "--brief"]
    with stored.archive():
        runs = [subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE) for _ in range(2)]
        assert all(b"Waiting for another" in run.stderr.readline() for run in runs)

    assert [(run.communicate()[1], run.returncode) for run in runs] == [(b"", 0)] * 2


def test_a_write_that_fails_leaves_the_old_file_and_nothing_else(tmp_path):
    path = tmp_path / "report.md"
    path.write_text("whole")

    with pytest.raises(KeyboardInterrupt), replacing(path) as file:
        file.write("half")
        raise KeyboardInterrupt

    assert [it.read_text() for it in tmp_path.iterdir()] == ["whole"]


def test_pulls_that_see_the_same_read_state_share_a_row(workspace):
    room = RoomKey(CHAT, OPS)
    with workspace.archive() as archive:
        for at, read_up_to in ((10, 5), (20, 5), (30, 9)):
            archive.watermarks.record([Watermark(room, at, at, read_up_to, 0, False)])

        assert [(it.first_seen, it.last_seen) for it in archive.watermarks.history(0)] == [(10, 20), (30, 30)]
        assert archive.watermarks.latest(seen_by=25)[room].read_up_to == 5
