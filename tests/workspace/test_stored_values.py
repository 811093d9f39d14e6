"""What an archive holds may be damaged, or older than today's masking."""

import sqlite3
from contextlib import closing

import pytest

from audit.archive import database
from audit.model.time import END_OF_TIME
from tests.fleet import START


def execute(workspace, script):
    with closing(sqlite3.connect(workspace.archive_path)) as db:
        db.executescript(script)


@pytest.mark.parametrize(
    "damage",
    [
        "UPDATE cards SET text = CAST(x'ff' AS TEXT) || text",
        "UPDATE chats SET title = CAST(x'ff' AS TEXT)",
        "UPDATE cards SET figures = '9?'",
        "UPDATE state SET value = '{' || value",
        "INSERT INTO rulings (chat_id, message_id, part, ruling) VALUES (1, 1, 0, '{\"se')",
        "PRAGMA writable_schema = ON; UPDATE sqlite_schema SET sql = 'CREATE ' || x'ff' WHERE name = 'chats'",
    ],
)
def test_bad_bytes_inside_a_value_are_named_and_not_quoted(fleet, workspace, cli, damage):
    fleet.post(0, "Disk at 91%", "watch")
    fleet.audit()
    execute(workspace, damage)

    result = cli("report", "--offline")

    assert (result.exit_code, "is damaged" in result.stderr, "Disk" in result.output) == (1, True, False)


def test_cards_stored_by_the_release_are_masked_afresh(workspace, monkeypatch):
    with monkeypatch.context() as release:
        release.setattr(database, "FORMAT", 1)
        with workspace.archive():
            pass
    execute(
        workspace,
        f"""
        INSERT INTO sources VALUES (1, 10, 'job', 'sync --token hunter2', NULL);
        INSERT INTO wordings (id, digest, source_id, template) VALUES (1, x'00', 1, '');
        INSERT INTO cards (chat_id, topic_id, message_id, part, at, text, claimed, wording_id, figures, deleted)
        VALUES (1, 0, 1, 0, {START}, 'DB_PASS=hunter2 failed', 'routine', 1, '', 0);
        """,
    )

    with workspace.archive() as archive:
        (card,) = archive.cards.between(0, END_OF_TIME)

    assert (card.text, card.body, card.source.job) == (*["DB_PASS=[secret] failed"] * 2, "sync --token [secret]")
