"""`forget`, on an archive that a real report and real rulings have filled."""

import json
import shutil
import sqlite3
from contextlib import closing

import pytest
from click.testing import CliRunner

from audit.archive.database import rulings_copy
from audit.archive.spans import Span
from audit.cli import main
from audit.model.history import Chat, Message, Reach, RoomKey, Sender, Watermark
from audit.model.time import DAY
from tests.export.exports import BOT, FORUM, NOON, chat, post, topic

OLD, CUTOFF, NOW = NOON - 5 * DAY, "2026-10-30", NOON + DAY
CUTOFF_AT = NOON - 2 * DAY - 12 * 3600
SECRET_CHAT = -1_000_000_000_099
OLD_WORDS = ("quokka", "wombat", "numbat", "dingo")
CHAT_WORDS = ("axolotl", "pangolin", "okapi", "tapir", "ocelot")

DISK = "Disk on files-1 is {}% full and still growing"
FLEET = chat(
    topic(2, "Infra") | {"date_unixtime": str(OLD)},
    topic(3, "Wombat project") | {"date_unixtime": str(OLD)},
    post(4, "[quokka-shop] [🔴 Down] connection refused", to=3, at=OLD + 10),
    post(5, "The numbat contract is signed", by=61, to=3, at=OLD + 20, **{"from": "Dingo Doe"}),
    post(6, DISK.format(91), to=2, at=OLD + 30),
    post(7, "[portal] [🔴 Down] the quokka proxy hung up", to=2, at=OLD + 40),
    post(20, DISK.format(90), to=2, at=NOON),
    post(21, "[portal] [🔴 Down] connection refused", to=2, at=NOON + 10),
)
SECRET = chat(
    topic(2, "Pangolin"),
    post(3, "Cronjob Response: okapi\n(job_id: ab12)\n-----\n\nThe tapir ledger is corrupt", by=62, to=2),
    post(4, "Cronjob Response: okapi\n(job_id: ab12)\n-----\n\nNobody can open the tapir books", by=62, to=2),
    post(5, "Thanks", by=63, to=4, **{"from": "Ocelot Smith"}),
    name="Axolotl Ltd",
    id=99,
)


@pytest.fixture(scope="module")
def filled(tmp_path_factory):
    folder = tmp_path_factory.mktemp("filled")

    def run(*args, input=None):
        result = CliRunner().invoke(main, ["--home", str(folder / "home"), *map(str, args)], input, obj=lambda: NOW)
        assert result.exit_code in (0, 3), result.output
        return result.stdout

    for export, bot in ((FLEET, BOT), (SECRET, 62)):
        (folder / "result.json").write_text(json.dumps(export))
        run("import", folder, "--bot", bot)
    cards = json.loads(run("report", "--json"))["cards"]
    condition = {(card["chat_id"], *card["message_ids"]): card["condition"] for card in cards}
    for place in ((FORUM, 4), (FORUM, 6), (SECRET_CHAT, 3)):
        run("rule", condition[place], "watch", "--note", "known")
    answer = {"condition": condition[FORUM, 7], "grade": "act", "quote": "the quokka proxy", "note": "a quokka fault"}
    run("rule", "--from", "-", "--by", "reader", input=json.dumps(answer))
    return folder / "home"


@pytest.fixture(autouse=True)
def _own_copy(filled, home):
    shutil.copytree(filled, home)


def found(home, words):
    raw = b"".join(path.read_bytes() for path in (home / "sessions").iterdir()).lower()
    return {word for word in words if word.encode() in raw}


def row_counts(workspace):
    with closing(sqlite3.connect(workspace.archive_path)) as db:
        tables = db.execute("SELECT name FROM sqlite_schema WHERE type = 'table' AND name NOT LIKE 'sqlite%'")
        return {name: db.execute(f"SELECT count(*) FROM {name}").fetchone()[0] for (name,) in tables.fetchall()}


def report(cli):
    return json.loads(cli("report", "--json", now=NOW).stdout)


@pytest.mark.parametrize(
    ("options", "erased", "kept"),
    [(("--chat", "Axolotl Ltd"), CHAT_WORDS, OLD_WORDS), (("--before", CUTOFF), OLD_WORDS, CHAT_WORDS)],
)
def test_no_erased_word_is_left_in_any_file(cli, home, options, erased, kept):
    assert found(home, erased) == set(erased)
    assert cli("forget", *options, now=NOW).exit_code == 0
    assert found(home, erased + kept) == set(kept)


def test_forgetting_everything_empties_every_table(cli, workspace):
    cli("forget", "--before", "now", now=NOW)
    assert {table for table, rows in row_counts(workspace).items() if rows} == {"state"}
    assert rulings_copy(workspace.archive_path).read_text() == ""


def test_both_options_erase_only_that_chats_old_history(cli, home):
    erased = json.loads(cli("forget", "--chat", "Axolotl Ltd", "--before", CUTOFF, "--json", now=NOW).stdout)
    assert (erased["messages"], erased["chats"], erased["before"]) == (0, [SECRET_CHAT], "2026-10-30T00:00:00+00:00")
    assert found(home, OLD_WORDS + CHAT_WORDS) == {*OLD_WORDS, *CHAT_WORDS}


def test_what_is_left_keeps_its_conditions_and_rulings(cli, workspace):
    before = [card for card in report(cli)["cards"] if card["chat_id"] == FORUM and card["message_ids"][0] >= 20]
    output = cli("forget", "--before", CUTOFF, now=NOW).output
    assert "Erased 4 messages (3 cards) of all chats" in output
    assert "With them went 1 ruling " in output
    after = [card for card in report(cli)["cards"] if card["chat_id"] == FORUM]
    assert [(card["condition"], card["grade"]) for card in after] == [
        (before[0]["condition"], "watch"),
        (before[1]["condition"], "act"),
    ]
    with workspace.archive() as archive:
        assert [ruling.note for ruling in archive.rulings.all()] == ["known", "known", ""]
    restored = cli("rule", "--from", rulings_copy(workspace.archive_path), now=NOW)
    assert (restored.exit_code, row_counts(workspace)["rulings"]) == (0, 3)


def test_a_ruling_passes_to_a_later_wording_of_its_condition(cli, tmp_path, workspace):
    later = chat(post(30, "[quokka-shop] [🔴 Down] timeout", to=2, at=NOON + 50))
    (tmp_path / "result.json").write_text(json.dumps(later))
    cli("import", tmp_path)
    report(cli)
    cli("forget", "--before", CUTOFF, now=NOW)
    [card] = [card for card in report(cli)["cards"] if card["message_ids"] == [30]]
    with workspace.archive() as archive:
        assert [ruling.grade for ruling in archive.rulings.by_condition()[card["condition"]]] == ["watch"]


def test_the_copy_is_cleaned_even_of_rulings_that_the_archive_lacks(cli, home, workspace):
    workspace.archive_path.write_bytes(b"")
    with rulings_copy(workspace.archive_path).open("a") as copy:
        copy.write('{"forum_audit_ruling": {"quote": "numbat')
    cli("forget", "--before", CUTOFF, now=NOW)
    assert found(home, (*OLD_WORDS, "tapir")) == {"tapir"}


def test_cursors_reach_and_read_state_say_only_what_is_still_held(cli, workspace):
    room = RoomKey(-5, 0)
    with workspace.archive() as archive:
        archive.chats.put(Chat(-5, "Pulled", "group", False, "account"))
        archive.senders.put([Sender(64, "Member", "human")], "account")
        archive.chats.set_members(-5, [64])
        archive.messages.put([Message(-5, 1, 0, OLD, BOT, "old"), Message(-5, 2, 0, NOON, BOT, "new")], "account")
        archive.chats.set_reach(-5, Reach(0, NOW))
        archive.spans.add(-5, Span(1, 2, 0))
        for seen, read_up_to in ((OLD, 0), (OLD + 9, 1), (NOW, 1)):
            archive.watermarks.record([Watermark(room, seen, seen, read_up_to, 1, False)])

    assert "fetches them again" in cli("forget", "--before", CUTOFF, now=NOW).output
    with workspace.archive() as archive:
        assert archive.chats.reach()[-5] == Reach(CUTOFF_AT, NOW)
        assert archive.spans.of_chat(-5) == [Span(2, 2, OLD + 1)]
        assert archive.watermarks.history(0) == [Watermark(room, CUTOFF_AT, NOW, 1, 1, False)]
        assert 64 in archive.senders.all()

    cli("forget", "--chat", "Pulled", now=NOW)
    with workspace.archive() as archive:
        assert -5 not in archive.chats.all() and 64 not in archive.senders.all()
        assert (archive.spans.of_chat(-5), archive.watermarks.history(0)) == ([], [])


def test_it_names_the_reports_that_may_still_quote(cli, home):
    output = cli("forget", "--chat", "Axolotl Ltd", now=NOW).output
    written = list((home / "reports").iterdir())
    assert len(written) == 2
    assert all(str(path) in output for path in written)


@pytest.mark.parametrize(
    ("options", "says"),
    [
        ((), "Say what to forget"),
        (("--chat", "Axolotl Ldt"), "Did you mean 'Axolotl Ltd'?"),
        (("--chat", ""), "No chat is called"),
        (("--before", ""), "not a date"),
        (("--before", "03/04"), "ambiguous"),
        (("--before", "2062-11"), "in the future"),
    ],
)
def test_an_unclear_request_erases_nothing(cli, workspace, options, says):
    before = workspace.archive_path.read_bytes()
    result = cli("forget", *options, now=NOW)
    assert (result.exit_code, workspace.archive_path.read_bytes()) == (2, before)
    assert says in result.output
