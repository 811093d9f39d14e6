"""A period that an export does not hold, a narrow terminal, and names that run from right to left."""

import json

import pytest

from audit.model.time import DAY
from audit.render.page import Page, Section, Table
from audit.render.terminal import print_page
from tests.export import exports

LATER = exports.NOON + 60 * DAY


@pytest.fixture
def run(cli, tmp_path):
    """On an export of 1 to 3 November."""
    posts = [exports.post(10 + day, "Backup finished", at=exports.NOON + day * DAY) for day in range(3)]
    posts.append(exports.post(13, "The newsletter went out to every reader.", at=exports.NOON + 2 * DAY))
    (tmp_path / "result.json").write_text(json.dumps(exports.chat(*posts)))
    cli("import", tmp_path / "result.json", "--bot", "Night Watch")

    def command(*arguments):
        result = cli(*arguments, now=LATER)
        return result.exit_code, " ".join(result.output.split())

    return command


@pytest.mark.parametrize("command", [("report",), ("ask",), ("volume", "--chat", "Fleet")])
@pytest.mark.parametrize("period", [("--since", "7d"), ("--until", "2026-10-01")])
def test_a_period_outside_the_export_is_a_gap_and_no_all_clear(run, command, period):
    status, shown = run(*command, *period)
    assert (status, "It covers 1 Nov 2026 to 3 Nov 2026" in shown) == (3, True), shown
    for all_clear in ("No card has come", "Nobody is outshouted", "to 3 Nov 12:00"):
        assert all_clear not in shown


def test_an_export_that_holds_a_part_of_the_period_says_which(run):
    note = "The export covers only 1 Nov 2026 to 3 Nov 2026 of Fleet."
    status, shown = run("report")
    assert (status, note in shown) == (0, True)
    assert note not in run("report", "--since", "2026-11-01")[1]


def test_ask_names_a_sender_that_went_ungraded(cli, tmp_path):
    (tmp_path / "result.json").write_text(json.dumps(exports.chat(exports.post(10, "The database is down"))))
    cli("import", tmp_path / "result.json")
    assert "so not graded: Night Watch (1)" in " ".join(cli("ask", now=LATER).output.split())


def test_a_lone_card_is_the_only_one_in_the_days_that_are_held(run):
    assert "The only such card in 48 h." in run("ask", "newsletter")[1]


def test_a_narrowed_search_does_not_speak_for_the_whole_archive(run):
    assert "No card in the archive holds 'parrot'" in run("ask", "parrot")[1]
    assert "No card within --since holds 'newsletter'" in run("ask", "newsletter", "--since", "7d")[1]


@pytest.mark.parametrize("width", range(16, 100, 4))
def test_no_width_of_terminal_breaks_a_figure_or_a_heading(capsys, monkeypatch, width):
    monkeypatch.setenv("COLUMNS", str(width))
    columns = ("Room", "Bots", "Before", "People", "Unanswered", "Unread")
    rows = [("前台 / Front desk of the clinic", 12_345, None, 678, 9, "you 4,321, never opened")] * 3
    print_page(Page("", ["Rooms."], [Section("", [Table(columns, rows)], most=2)]))
    shown = capsys.readouterr().out
    assert {*columns[1:], "12,345", "unknown", "678", "4,321,", "clinic"} <= set(shown.replace(":", "").split())
    assert (shown.count("12,345"), "… and 1 more" in shown) == (2, True)
    assert ("─" in shown) == (width >= 52)
