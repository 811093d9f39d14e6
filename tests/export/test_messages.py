"""What each kind of entry becomes."""

import pytest

from audit.model.history import GENERAL, NO_TOPIC, UNKNOWN_TOPIC, Sender
from tests.export.exports import BOT, FORUM, NOON, OWNER, PERSON, account, chat, post, service, topic


def plain(text):
    return {"type": "plain", "text": text}


def item(state, text):
    return {"task_state": state, "content": "text", "text": plain(text)}


# As Desktop's export_output_json.cpp writes it.
RICH = {
    "rtl": False,
    "blocks": [
        {"type": "heading", "level": 2, "text": plain("Backups")},
        {
            "type": "paragraph",
            "text": {"type": "concat", "text": [plain("One "), {"type": "bold", "text": plain("failed")}]},
        },
        {
            "type": "table",
            "title": {"type": "empty"},
            "rows": [{"cells": [{"text": plain("db")}, {}, {"text": plain("full")}]}],
        },
        {
            "type": "details",
            "title": plain("Steps"),
            "blocks": [
                {
                    "type": "list",
                    "kind": "bullet",
                    "items": [item("checked", "retry"), item("unchecked", "call"), item("none", "wait")],
                }
            ],
        },
        {"type": "quote", "content": "blocks", "blocks": [{"type": "math", "formula": "p > 0.9"}]},
        {"type": "cover", "block": {"type": "photo", "caption": {"text": plain("Load"), "credit": {"type": "empty"}}}},
        {"type": "button_row", "buttons": [{"text": plain("Open"), "button": {"type": "url", "url": "x"}}]},
    ],
}


@pytest.mark.parametrize(
    ("fields", "text", "media"),
    [
        ({"text": ["See ", {"type": "text_link", "text": "this", "href": "https://a.example"}, ""]}, "See this", None),
        ({"text": ..., "text_entities": [{"type": "plain", "text": "a"}, {"type": "code", "text": "b"}]}, "ab", None),
        ({"text": "Load graph", "photo": "(File not included.)"}, "Load graph", "photo"),
        ({"text": "", "poll": {"question": "Go?", "answers": [{"text": "Y"}, {"text": "N"}]}}, "Go?\nY\nN", "poll"),
        ({"text": "", "todo_list": {"title": "Today", "answers": [{"text": "Ship", "id": 1}]}}, "Today\nShip", "todo"),
        ({"text": "Pick", "inline_bot_buttons": [[{"type": "url", "text": "Open"}]]}, "Pick", None),
        (
            {"text": ..., "rich_message": RICH},
            "Backups\nOne failed\ndb |  | full\nSteps\n[x] retry\n[ ] call\nwait\np > 0.9\nLoad\nOpen",
            None,
        ),
    ],
)
def test_words_are_found_wherever_they_are(imported, fields, text, media):
    message = imported(chat(post(1, **fields)))[1]
    assert (message.text, message.media) == (text, media)


def test_what_an_export_lacks_is_unknown(imported, workspace):
    message = imported(chat(post(1, forwarded_from=None, edited_unixtime=str(NOON + 500))))[1]
    assert (message.silent, message.mentioned, message.outgoing) == (None, None, None)
    assert (message.forwarded, message.edited_at) == (True, NOON + 500)
    with workspace.archive() as archive:
        assert (archive.state.identity(), archive.watermarks.latest()) == (None, {})


def test_an_old_export_is_read_in_the_owners_zone(imported, home):
    home.mkdir()
    (home / "audit.toml").write_text('timezone = "Europe/Berlin"')
    old = post(1, date_unixtime=..., date="2026-11-01T13:00:00", edited="1970-01-01T05:00:00", from_id=BOT)
    message = imported(chat(old))[1]
    assert (message.at, message.edited_at, message.sender_id) == (NOON, None, BOT)


@pytest.mark.parametrize(
    ("type", "marked"),
    [("public_supergroup", FORUM), ("private_channel", FORUM), ("private_group", -4242), ("bot_chat", 4242)],
)
def test_chat_ids_are_marked(imported, type, marked):
    message = imported(chat(post(1, from_id=..., **{"from": ...}), type=type))[1]
    assert (message.chat_id, message.sender_id) == (marked, marked)


def test_the_owners_reaction_is_known_only_where_the_export_shows_it(imported):
    def thumbs(count, *ids):
        return [{"type": "emoji", "emoji": "👍", "count": count, "recent": [{"from_id": f"user{id}"} for id in ids]}]

    reactions = [thumbs(5, OWNER), thumbs(1, PERSON), thumbs(5, PERSON), []]
    messages = imported(account(chat(*(post(id, reactions=it) for id, it in enumerate(reactions, 1)))))
    assert [message.owner_reacted for message in messages.values()] == [True, False, None, False]
    assert messages[1].reactions == {"👍": 5}


FORUM_ENTRIES = (
    post(-999_999_990, "before the upgrade"),
    topic(2, "Infra"),
    post(3, "in General"),
    post(4, "plain post", to=2),
    post(5, "a reply", by=OWNER, to=4),
    post(6, "a reply in General", to=3),
    {"id": 7, "type": "unsupported"},
    post(8, "its parent is gone", to=7),
    post(9, "and so is this one's topic", to=8),
    post(10, "quotes another chat", to=4, reply_to_peer_id="channel99"),
)


@pytest.mark.parametrize("order", [1, -1])
def test_topics_follow_the_reply_chain(imported, order):
    messages = imported(chat(*FORUM_ENTRIES[::order]))
    assert {id: (message.topic_id, message.reply_to) for id, message in messages.items()} == {
        -999_999_990: (GENERAL, None),
        2: (2, None),
        3: (GENERAL, None),
        4: (2, None),
        5: (2, 4),
        6: (GENERAL, 3),
        8: (UNKNOWN_TOPIC, None),
        9: (UNKNOWN_TOPIC, 8),
        10: (UNKNOWN_TOPIC, None),
    }


def test_what_could_not_be_placed_or_exported_is_said(run_import):
    output = run_import(chat(*FORUM_ENTRIES)).output
    assert "The topic of 3 messages is unknown" in output
    assert "could not export 1 message" in output


@pytest.mark.parametrize(
    "entries",
    [
        [post(50, to=2), post(51, to=2), post(52, to=3)],
        [post(50, to=2), service(51, "topic_edit", new_title="Renamed")],
    ],
)
def test_a_forum_exported_from_a_date_has_unknown_topics(imported, entries):
    messages = imported(chat(*entries, post(60)))
    assert (messages[50].topic_id, messages[60].topic_id) == (UNKNOWN_TOPIC, GENERAL)


def test_a_group_with_a_stray_old_reply_is_not_a_forum(imported):
    messages = imported(chat(post(50, to=2), post(51), post(52, to=51), post(53)))
    assert {message.topic_id for message in messages.values()} == {NO_TOPIC}
    assert messages[52].reply_to == 51


def test_an_earlier_import_places_a_later_one(imported):
    imported(chat(topic(2, "Infra"), post(3, to=2)))
    messages = imported(chat(post(50, to=2), post(51, to=3)))
    assert [(messages[id].topic_id, messages[id].reply_to) for id in (50, 51)] == [(2, None), (2, 3)]


def kinds(workspace):
    with workspace.archive() as archive:
        return {id: sender.kind for id, sender in archive.senders.declared().items()}


def test_direct_chats_show_who_is_who(imported, workspace):
    direct = [
        chat(post(1), name="Night Watch", type="bot_chat", id=BOT),
        chat(post(2, by=PERSON), name="Pat", type="personal_chat", id=PERSON),
        chat(post(3, by=66), name=None, type="personal_chat", id=66),
    ]
    messages = imported(account(*direct, left=[chat(post(4), post(5, by=OWNER), post(6, by=9))]))
    assert kinds(workspace) == {OWNER: "owner", BOT: "bot", PERSON: "human", 66: "unknown", 9: "unknown"}
    assert (messages[4].outgoing, messages[5].outgoing) == (False, True)


def test_the_owner_is_the_other_party_of_a_bot_chat(imported, workspace):
    imported(chat(post(1), post(2, by=OWNER), name="Night Watch", type="bot_chat", id=BOT))
    with workspace.archive() as archive:
        identity = archive.state.identity()
        assert archive.senders.declared()[OWNER] == Sender(OWNER, "Olive Owner", "owner")
    assert (identity.source, identity.user_id, identity.is_bot) == ("export", OWNER, None)


@pytest.mark.parametrize("name", ["night  watch", "501", "user501"])
def test_bot_names_a_sender_for_good(imported, workspace, name):
    export = chat(post(1), post(2, by=PERSON))
    imported(export, "--bot", name)
    imported(export)
    assert kinds(workspace) == {BOT: "bot", PERSON: "unknown"}


def test_a_mistyped_bot_gets_the_nearest_match_and_imports_nothing(run_import, stored, workspace):
    result = run_import(chat(post(1)), "--bot", "Night Wach")
    assert result.exit_code == 2
    assert "Did you mean 'Night Watch'?" in result.output
    assert not stored() and not kinds(workspace)


def test_two_senders_of_one_name_must_be_told_apart(run_import):
    result = run_import(chat(post(1), post(2, from_id="user502")), "--bot", "Night Watch")
    assert result.exit_code == 2
    assert "501, 502" in result.output
