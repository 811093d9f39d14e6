"""`demo`, as a newcomer runs it."""

import json
import shlex
import tempfile

import pytest
from click.testing import CliRunner

from audit.cli import main


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    """One run, with the home that it was told about and must not touch."""
    folder = tmp_path_factory.mktemp("demo")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(tempfile, "tempdir", str(folder))
        result = CliRunner().invoke(main, ["--home", str(folder / "mine"), "demo", "--json"], catch_exceptions=False)
    return result, folder / "mine"


def test_it_audits_the_samples_last_month_with_no_gap(demo):
    result, own_home = demo
    report = json.loads(result.stdout)
    assert (result.exit_code, report["identity"]["source"], report["coverage"]["gaps"]) == (0, "sample", [])
    assert report["window"]["until"] == "2026-12-01T00:00:00+01:00"
    assert report["coverage"]["graded"] == report["coverage"]["cards"] > 1000
    assert not own_home.exists()


@pytest.mark.parametrize("name", ["ask", "verify", "review", "volume"])
def test_the_commands_that_it_suggests_work(demo, name):
    suggested = [shlex.split(line) for line in demo[0].stderr.splitlines() if line.startswith("  forum-audit ")]
    [arguments] = [command[1:] for command in suggested if name in command]
    result = CliRunner().invoke(main, arguments, catch_exceptions=False)
    assert result.exit_code == 0, result.output


def test_it_shows_the_night_the_month_and_the_client_meeting(copy_sample, cli, tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    monkeypatch.setattr("audit.commands.demo.furnish", lambda sample, _: copy_sample(sample.home))  # graded already
    result = cli("demo")
    _, night, month, meeting = (" ".join(part.split()) for part in result.stdout.split("━━ "))
    assert result.exit_code == 0
    assert night.startswith("The night: forum-audit ask")
    assert "Needs you now" in night
    assert "The month-end invoices, worth €18,650, have not gone out." in night
    assert "held CRM sync: the lookup cache was cold" in month
    assert "New since October" in month
    assert len(result.stdout.splitlines()) < 100
    assert "Robin Specimen muted Birch Dental / Front desk and has 38 unread." in meeting
