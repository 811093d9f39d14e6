"""An owner's slips with files and streams lose nothing, and end in no traceback."""

import os
import shlex
import shutil
import subprocess
import sys

import pytest
from click.testing import CliRunner

from audit.cli import main
from audit.errors import AuditError
from audit.home.config import load_config, save_judge
from audit.model.time import DAY
from audit.text.files import standard_input
from tests.fleet import START, link


def test_an_empty_export_does_not_replace_a_full_one(cli, tmp_path):
    (backup := tmp_path / "rulings.jsonl").write_text("precious\n")

    assert "rule --from" in cli("rule", "--export", backup).stderr
    assert backup.read_text() == "precious\n"


@pytest.mark.parametrize("name", ["audit.toml", ".env"])
def test_no_output_replaces_the_settings(cli, home, name):
    home.mkdir()

    assert "holds your settings" in cli("docket", "--output", home / name).stderr


def test_a_dash_names_no_file(cli, fleet):
    fleet.post(0, "The disk is full.", "act")
    fleet.audit(60)

    assert '"cards"' in cli("docket", "--all", "--offline", "--output", "-").stdout
    assert "not to standard output" in cli("rule", "--export", "-").stderr


def test_a_closed_standard_input_is_empty(monkeypatch):
    monkeypatch.setattr("sys.stdin", None)

    assert standard_input() == b""


@pytest.mark.parametrize("port", ["99999", "abc"])
def test_a_wrong_port_is_blamed_on_the_setting(tmp_path, port):
    (path := tmp_path / "audit.toml").write_text(f'[bot]\napi_url = "http://127.0.0.1:{port}"')

    with pytest.raises(AuditError, match=r"bot\.api_url"):
        load_config(path)


@pytest.mark.parametrize(
    ("command", "closed", "printed"),
    [("watch --offline", "2>&-", "[SILENT]\n"), ("gate --source a", "2>&-", "[SILENT]\n"), ("grade", "<&-", "")],
)
def test_a_stream_that_the_scheduler_closed_stops_nothing(home, command, closed, printed):
    line = f"{shlex.join([sys.executable, '-m', 'audit', '--home', str(home)])} {command} {closed}"
    done = subprocess.run(["sh", "-c", line], input="", capture_output=True, text=True, check=False)
    assert (done.returncode, done.stdout) == (0, printed)


@pytest.mark.parametrize("kind", ["pipe", "link", "settings"])
def test_a_heartbeat_replaces_only_an_ordinary_file(cli, fleet, home, kind):
    fleet.post(0, "Three articles today.", "fyi")
    fleet.save(60)
    cli("watch", "--offline", now=START + 60)
    fleet.save(2 * DAY)
    (home / "audit.toml").touch()
    os.mkfifo(home / "pipe")
    (home / "link").symlink_to("audit.toml")
    path = home / {"settings": "audit.toml"}.get(kind, kind)
    before = path.lstat().st_ino

    said = cli("watch", "--offline", "--heartbeat-file", path, now=START + 2 * DAY).stdout

    assert (path.lstat().st_ino, "Heartbeat" in said) == (before, True)


def test_an_output_that_is_a_link_is_written_through(fleet, cli, home):
    fleet.post(0, "The disk is full.", "act")
    fleet.save(60)
    (home / "latest").symlink_to("docket.jsonl")

    cli("docket", "--all", "--offline", "--output", home / "latest", now=START + 60)

    assert ((home / "latest").is_symlink(), "disk is full" in (home / "docket.jsonl").read_text()) == (True, True)


def test_settings_that_are_a_link_stay_one(tmp_path):
    (kept := tmp_path / "dotfiles.toml").write_text("# mine\n")
    (path := tmp_path / "audit.toml").symlink_to(kept)
    save_judge(path, "deep")
    assert (path.is_symlink(), load_config(kept).judge) == (True, "deep")


def test_a_tilde_with_no_slash_is_named(cli, home):
    assert "~/audit-home" in CliRunner().invoke(main, ["--home", "~audit-home", "rooms", "--offline"]).stderr
    home.mkdir()
    (home / "audit.toml").write_text('model_dir = "~audit-models"')
    assert "~/audit-models" in cli("ask", "--text", "The disk is full.").stderr


def test_the_undo_that_is_offered_reaches_that_ruling_and_no_other_accounts(fleet, home, monkeypatch):
    card = fleet.post(0, "The disk is full.", "act")
    fleet.audit(60)
    shutil.copy(home / "sessions/owner.sqlite", home / "sessions/robin.sqlite")

    def offered(*options):
        said = CliRunner().invoke(main, ["--home", str(home), *options, "rule", link(card), "fyi"]).stdout
        return said.split("To undo: ")[1].strip()

    assert shlex.split(offered()) == ["forum-audit", "--home", str(home), "rule", "--undo", "r1"]
    monkeypatch.setenv("FORUM_AUDIT_HOME", str(home))
    assert offered("--account", "robin") == "forum-audit --account robin rule --undo r1"
    assert offered() == "forum-audit rule --undo r2"
