"""A command that the tool suggests reaches the archive that it was suggested for."""

import re
import shutil
from dataclasses import replace

import pytest
from click.testing import CliRunner

from audit.cli import main
from audit.home.workspace import in_account
from audit.model.time import HOUR
from tests.fleet import OTHER_BOT, START, link


@pytest.mark.parametrize(
    "words",
    [
        ("report", "--offline"),
        ("review", "--month", "2026-11", "--offline"),
        ("ask", link(101), "--offline"),
        ("ask", link(102), "--fix", "--offline"),
        ("replay", "--offline"),
        ("docket", "--all", "--offline"),
        ("verify", "--offline"),
        ("watch",),
        ("rule", "--list"),
        ("rule", "--undo", "r9"),
    ],
    ids=lambda words: " ".join(words[:3]),
)
def test_on_screen_and_in_files_it_names_the_home_and_the_account(fleet, home, words, monkeypatch):
    fleet.post(0, "[shop] [🔴 Down] connect ECONNREFUSED", "act", sender=OTHER_BOT)
    fleet.repeat(range(HOUR, 9 * HOUR, HOUR), "🚨 CRITICAL: Sold four items.", "fyi")
    fleet.audit(9 * HOUR)
    shutil.copy(home / "sessions/owner.sqlite", home / "sessions/robin.sqlite")
    monkeypatch.setenv("COLUMNS", "400")

    arguments = ["--home", str(home), "--account", "robin", *words]
    said = CliRunner().invoke(main, arguments, obj=lambda: START + 9 * HOUR, catch_exceptions=False).output
    said = " ".join([*said.split(), *(it.read_text() for it in home.glob("reports/*") if it.suffix != ".json")])

    assert "--account robin " in said
    assert re.findall(r"forum-audit (?:rule|ask|verify|triage|report|--account) .{,30}", said) == []


def test_one_about_another_login_keeps_to_that(workspace, monkeypatch):
    monkeypatch.setenv("FORUM_AUDIT_HOME", str(workspace.home))
    robins, advice = replace(workspace, account="robin"), "Run `forum-audit login`."

    assert robins.addressed(in_account(advice, "owner")) == advice
    assert robins.addressed(in_account(advice, "cleo")) == "Run `forum-audit --account cleo login`."


def test_a_card_that_holds_a_command_is_quoted_as_it_was_sent(fleet, home):
    card = "🚨 CRITICAL: Sold four items. Details: `forum-audit report`"
    fleet.repeat(range(0, 9 * HOUR, HOUR), card, "fyi")
    fleet.save(9 * HOUR)

    arguments = ["--home", str(home), "ask", link(101), "--fix", "--offline"]
    said = CliRunner().invoke(main, arguments, obj=lambda: START + 9 * HOUR, catch_exceptions=False).stdout

    assert "Details: `forum-audit report`" in said
    assert f"`forum-audit --home {home} verify " in said


@pytest.mark.parametrize(
    "quoted",
    [
        "Pat wrote “leave it, `forum-audit report` is wrong”.",
        "Pat wrote “it says “down”, but see `forum-audit report`”.",
        "Pat wrote “first line\nthen `forum-audit report`”.",
        '```data\n"See `forum-audit report`"\n```\n',
        "The room “Ops is never closed.",
    ],
)
def test_only_a_command_outside_quotes_is_addressed(workspace, monkeypatch, quoted):
    monkeypatch.setenv("FORUM_AUDIT_HOME", str(workspace.home))
    text = f"{quoted} Run `forum-audit {{}}ask`, as in “this”."

    assert replace(workspace, account="robin").addressed(text.format("")) == text.format("--account robin ")
    assert in_account(text.format(""), "robin") == text.format("--account robin ")
