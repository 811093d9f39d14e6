"""A home that the release wrote opens whole."""

import json
import shutil

import pytest

from tests.release.old_home import FIXTURES, HOUR, MINUTE, NOW, frozen, restore, run

FACTS = frozen("facts.json")
IDS = FACTS["ids"]
RULED = ("id", "condition", "grade", "mark", "note", "by", "at", "state")


@pytest.fixture
def old(home):
    return restore(home)


def only(keys, rows):
    return [{key: row[key] for key in keys} for row in rows]


def conditions_with(words, report):
    return {card["condition"] for card in report["cards"] if words in card["text"]}


def test_every_card_is_there_under_its_old_condition(old):
    keys = ("chat_id", "topic_id", "message_ids", "at", "text", "claimed", "condition")
    assert only(keys, run(old, "report")["cards"]) == only(keys, FACTS["cards"])


def test_a_pulled_archive_keeps_its_read_state(old):
    report = run(old, "--account", "pulled", "report", "--offline")

    keys = ("title", "messages", "cards", "unread", "server_unread", "never_opened", "muted")
    assert only(keys, report["rooms"]) == only(keys, FACTS["rooms"])
    assert (report["unread"]["total"], report["coverage"]["gaps"]) == (1, [])


def test_no_message_is_new_to_it(old):
    imported = run(old, "import", FIXTURES / "export.json")
    assert (imported["messages"], imported["new"]) == (34, 0)


def test_rulings_keep_their_notes_and_marks(old):
    assert only(RULED, run(old, "rule", "--list")["rulings"]) == only(RULED, FACTS["rulings"])


def test_rulings_still_decide(old):
    conditions = {it["id"]: it for it in run(old, "report")["conditions"]}

    for ruling in FACTS["rulings"]:
        condition = conditions[ruling["condition"]]
        assert ruling["grade"] in (None, condition["grade"])
        assert ruling["mark"] in (None, *condition["marks"])
    assert conditions[IDS["disk"]]["judge"] == "owner"
    assert conditions[IDS["backup"]]["judge"] == "agent:night-agent"


@pytest.mark.parametrize("name", IDS)
def test_an_old_id_resolves(old, name):
    assert run(old, "ask", IDS[name])["condition"]["id"] == IDS["sync" if name == "oslo" else name]


def test_the_merge_and_the_split_hold_for_later_cards_too(old, tmp_path):
    export = frozen("export.json")
    messages = export["chats"]["list"][0]["messages"]
    messages += [
        it | {"id": it["id"] + 100, "date_unixtime": str(NOW + it["id"] * MINUTE)}
        for it in messages
        if it.get("reply_to_message_id") == 3
    ]
    (tmp_path / "later.json").write_text(json.dumps(export))
    assert run(old, "import", tmp_path / "later.json", now=NOW + HOUR)["new"] == 16

    report = run(old, "report", now=NOW + HOUR)

    assert conditions_with("Lisbon", report) == conditions_with("Oslo", report) == {IDS["sync"]}
    assert conditions_with("main branch", report) == {IDS["lint"]}
    assert conditions_with("preview branch", report) == {IDS["preview"]}


def test_watch_does_not_tell_again_until_the_reminder_is_due(old):
    assert run(old, "watch", now=NOW + 10 * MINUTE)["text"] == ""
    assert run(old, "watch", now=NOW + HOUR + 10 * MINUTE)["text"] == ""  # this home's first rung is at 2 h

    alarms = run(old, "watch", now=NOW + 2 * HOUR + 10 * MINUTE)["alarms"]

    assert only(("id", "reminder"), alarms) == [{"id": IDS["outage"], "reminder": True}]


@pytest.mark.parametrize("file", ["rulings.jsonl", "home/sessions/owner.rulings.jsonl"])
def test_the_rulings_file_imports_into_a_new_archive(old, file):
    assert run(old, "rule", "--from", FIXTURES / file)["added"] == []
    shutil.rmtree(old / "sessions")
    run(old, "import", FIXTURES / "export.json")
    run(old, "report")

    added = run(old, "rule", "--from", FIXTURES / file)["added"]

    keys = ("grade", "mark", "note", "by", "at", "state")
    assert only(keys, added) == only(keys, FACTS["rulings"])


def test_every_setting_is_still_accepted(tmp_path):
    shutil.copy(FIXTURES / "home/audit.toml", tmp_path)
    assert run(tmp_path, "import", FIXTURES / "export.json")["chats"][0]["since"].endswith("+01:00")


def test_settings_still_apply(old):
    report = run(old, "report")

    assert report["window"]["since"].startswith("2026-10-18")
    assert {it["claimed"] for it in report["cards"] if "MAYDAY" in it["text"]} == {"critical"}
    assert [it["name"] for it in run(old, "volume")["owners"]] == ["Pat Person"]
