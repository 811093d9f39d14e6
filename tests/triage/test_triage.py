"""`triage`: its keys in a real terminal, and what each answer does."""

import json

import pytest

from audit.commands.triage.questions import question_on
from audit.commands.triage.session import Triage
from audit.errors import UsageError
from audit.home.query import Query
from audit.model.time import DAY, HOUR
from tests.delivery.test_second_faults import DECLINED, NO_BACKUP, report
from tests.fleet import hermes
from tests.rulings.test_rule import merge_all
from tests.triage.terminal import Terminal

DISK, MAIL, NOTES = "The array has lost two disks", "Mail relay refuses every login", "Some links were dead"


@pytest.fixture
def troubled(fleet):
    """Two alarms, a doubt of three cards, and a healthy report."""
    fleet.post(3 * HOUR, hermes("raid", DISK, "a" * 12), "act")
    fleet.post(2 * HOUR, hermes("mail", MAIL, "b" * 12), "act")
    fleet.repeat([0, 8 * HOUR, 16 * HOUR], hermes("notes", NOTES, "c" * 12), "fyi", or_else=["act"])
    fleet.post(0, hermes("news", "Three articles for today", "d" * 12), "fyi")
    fleet.audit(DAY)
    return fleet


@pytest.fixture
def terminal(home):
    opened = []

    def run(**size):
        opened.append(Terminal(home, "triage", "--offline", **size))
        return opened[-1]

    yield run
    for it in opened:
        it.child.close(force=True)


def rulings(cli):
    return [(it["grade"], it["mark"]) for it in json.loads(cli("rule", "--list", "--json").stdout)["rulings"]]


def sitting(workspace):
    return Triage(workspace, Query(offline=True))


def quotes(triage):
    return [condition.quote for condition in triage.queue]


def test_a_sitting_is_stored_key_by_key_and_resumes(troubled, terminal, cli):
    screen = terminal()
    screen.shows("Needs you now: 2 of 3 conditions left", DISK, "f fyi", "q quit")
    screen.press("?", "Press one of the keys below.")
    screen.press("f", "Ruled fyi.", MAIL)
    screen.press("u", "Undone.", DISK, "3 conditions left")
    screen.press("a", "Ruled act.", MAIL)
    screen.press("s", "Skipped.", "In doubt", NOTES)
    screen.press("q", "1 answer settled 0 doubts.", "2 conditions to go")
    assert (screen.ends(), rulings(cli)) == (0, [("act", None)])

    screen = terminal()
    screen.shows("2 conditions left", NOTES)
    screen.press("N", "Ruled wanted. That settled 3 doubts.", MAIL)
    screen.press("w", "Nothing else waits")
    screen.child.close(force=True)  # the window is closed
    assert rulings(cli) == [("act", None), ("fyi", "wanted"), ("watch", None)]

    screen = terminal()
    screen.shows("Nothing waits for your word.")
    assert screen.ends() == 0


def test_no_key_rules_on_a_screen_that_was_not_seen(troubled, terminal, cli):
    screen = terminal()
    screen.press("ff", "Keys typed ahead were ignored.", DISK)
    screen.child.send("\x1b[200~fff\x1b[201~")
    screen.press("ccc", "Ruled accept.", MAIL)
    screen.press("m", "is the same as")
    screen.press("\r", "Nothing was merged.")
    screen.press("m", "is the same as", "3 ")
    screen.press("1", "Merged into")
    screen.press("u", "Undone.", MAIL)
    screen.press("d", "worded alike")
    screen.press("x", "Ruled fixed.", NOTES)
    screen.press("\x03", "2 answers")

    assert (screen.ends(), rulings(cli)) == (0, [(None, "accept"), (None, "fixed")])


def test_a_long_card_fits_a_small_screen_with_its_deciding_line_and_no_control_code(fleet, terminal):
    lines = [f"Step {letter} went well, 一切正常 <b>as usual</b>" for letter in "abcdefghijklmnopqrstuvwxyz"]
    fleet.post(0, "\n".join([*lines, f"{DISK} \x1b]0;title\x07", *lines]), "act", line=len(lines))
    fleet.audit(DAY)

    screen = terminal(rows=18, columns=60)

    screen.shows(f"│ {DISK}", "rows not shown", "<b>as usual</b>", "q quit")
    screen.press(" ", "│ Step a went", "4 more screens")
    for left in ("3 more screens", "2 more screens", "1 more screen", "0 more screens"):
        last = screen.press(" ", left)
    assert "Step z went" in last
    screen.press(" ", "rows not shown")
    assert b"\x1b]0;" not in screen.raw


def test_without_a_terminal_it_points_to_docket(troubled, cli):
    result = cli("triage", "--offline")

    assert (result.exit_code, "forum-audit docket" in result.stderr) == (2, True)


def test_an_answer_covers_the_lines_on_the_screen_and_says_that_others_wait(fleet, cli, workspace):
    faults = ["Printer jammed", "Router rebooted itself", "Fridge door open", "Garage sensor offline"]
    faults += ["Boiler pressure lost", "Doorbell battery flat", "Sprinkler valve stuck", "Attic camera frozen", DISK]
    for hour, fault in enumerate(faults):
        fleet.post(
            hour * HOUR, hermes("house", f"{fault} this morning"), "act", or_else=["fyi"], danger=0.9 - hour / 99
        )
    merge_all(fleet, cli, 9 * HOUR)
    triage = sitting(workspace)
    question = triage.question
    on_screen = {it.card.quote for it in (question.condition.lead, question.typical, *question.others)}

    settled = triage.rule(question, "fyi", None)

    assert {it.card.quote for it in triage.audit.cards if it.grade == "fyi"} == on_screen
    assert (len(on_screen) < len(faults), settled.held_back) == (True, True)
    assert not triage.rule(triage.question, "fyi", None).held_back


def test_splits_and_merges_are_undone_in_the_archive_and_its_copy(troubled, cli, workspace):
    triage = sitting(workspace)
    disk, mail, _ = (condition.id for condition in triage.queue)
    copy = workspace.archive_path.with_suffix(".rulings.jsonl")

    triage.merge(triage.question, triage.queue[1])
    assert ([len(it.cards) for it in triage.queue], triage.question.condition.id) == ([2, 3], mail)
    assert mail in copy.read_text()
    triage.split(triage.question)
    assert quotes(triage) == [DISK, MAIL, NOTES]

    triage.undo()
    triage.undo()
    assert ([it.id for it in triage.queue[:2]], copy.read_text()) == ([disk, mail], "")
    with pytest.raises(UsageError, match="nothing to undo"):
        triage.undo()


def test_an_undone_skip_is_not_put_off(troubled, workspace):
    triage = sitting(workspace)
    triage.skip(triage.question)
    assert (quotes(triage), quotes(sitting(workspace))) == ([MAIL, NOTES], [MAIL, NOTES, DISK])

    triage.undo()

    assert quotes(triage) == quotes(sitting(workspace)) == [DISK, MAIL, NOTES]


def test_a_ruled_condition_comes_back_when_it_gets_worse(fleet, workspace):
    fleet.post(0, "Disk /data is 81% full", "act")
    fleet.audit(DAY)
    triage = sitting(workspace)
    triage.rule(triage.question, "fyi", None)
    assert triage.question is None

    fleet.post(2 * DAY, "Disk /data is 99% full", "act")
    fleet.audit(3 * DAY)

    assert quotes(sitting(workspace)) == ["Disk /data is 99% full"]


@pytest.mark.parametrize(("later", "doubts", "ended"), [(NOTES, ["fyi"], 1), ("Tape export failed", [], 0)])
def test_only_a_card_that_may_be_a_success_ends_its_jobs_earlier_fault(fleet, workspace, later, doubts, ended):
    fleet.post(0, hermes("health", DISK), "act")
    fleet.post(HOUR, hermes("health", later), "act", or_else=doubts)
    fleet.audit(2 * HOUR)
    triage = sitting(workspace)
    [question] = [question_on(it, workspace.thresholds.worse_factor) for it in triage.queue if it.quote == later]

    assert triage.rule(question, "fyi", None).ended == ended
    assert quotes(triage) == [DISK] * (not ended)


def test_the_worst_figure_is_on_the_screen(fleet, workspace):
    for hour, share in enumerate((70, 99, 70, 70, 72)):
        fleet.post(hour * HOUR, hermes("disk", f"The spool is {share}% full"), "act")
    fleet.audit(5 * HOUR)
    assert [it.card.quote for it in sitting(workspace).question.others] == ["The spool is 99% full"]


@pytest.mark.parametrize("by_id", [False, True])
def test_a_second_fault_under_the_same_deciding_line_is_not_ruled_on_unseen(fleet, workspace, cli, by_id):
    one, two = report(backups=NO_BACKUP), report(backups=NO_BACKUP, payments=DECLINED)
    for hour, text in enumerate((one, two, one, one)):
        fleet.post(hour * HOUR, hermes("checks", text), "act", line=2)
    [condition] = fleet.audit(4 * HOUR).conditions

    if by_id:
        cli("rule", condition.id, "fyi")
    else:
        triage = sitting(workspace)
        triage.rule(triage.question, "fyi", None)

    assert [judged.grade for judged in fleet.audit(4 * HOUR).cards] == ["fyi", "act", "fyi", "fyi"]
