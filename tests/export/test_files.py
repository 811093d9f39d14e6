"""Files as people bring them: the same result, or a refusal that says what the file is."""

import json
from io import BytesIO

import pytest

from audit.sources.export.reader import LARGEST_EXPORT_GB
from audit.sources.export.stream import Stream
from tests.export.exports import BOT, NOON, OWNER, PERSON, account, chat, post, service, topic

EXPORT = account(chat(topic(2, "Infra"), post(3, "Диск 🔥", to=2), post(4, by=OWNER, to=3)))
CLEAN = json.dumps(EXPORT, indent=1, ensure_ascii=False).encode()
AS_FLOATS = json.loads(CLEAN, parse_int=float)


def backwards(value):
    if isinstance(value, dict):
        return {key: backwards(value[key]) for key in reversed(value)}
    return list(map(backwards, value)) if isinstance(value, list) else value


@pytest.mark.parametrize(
    "variant",
    [b"\xef\xbb\xbf" + CLEAN, b"\r\n" + CLEAN.replace(b"\n", b"\r\n"), backwards(EXPORT), AS_FLOATS],
    ids=["byte order mark", "CRLF", "keys in reverse", "ids with a decimal point"],
)
def test_a_variant_reads_like_the_clean_file(imported, workspace, variant):
    messages = imported(variant)
    workspace.archive_path.unlink()
    assert imported(CLEAN) == messages
    assert messages[3].text == "Диск 🔥"


@pytest.mark.parametrize("escaped", [True, False])
def test_half_an_emoji_costs_only_itself(imported, escaped):
    export = chat(post(1, "cut \ud83d", **{"from": "\udd25 Watch"}), post(2, "\udd25 \\ud83d 한 🔥 \ud83dx"))
    messages = imported(json.dumps(export, ensure_ascii=escaped).encode(errors="surrogatepass"))
    assert [it.text for it in messages.values()] == ["cut ?", "? \\ud83d 한 🔥 ?x"]


@pytest.mark.parametrize("size", range(1, 40, 3))
def test_characters_are_mended_wherever_a_read_ends(size):
    stream = Stream(
        BytesIO(rb'"a long way in, \ud83d\udd25 and on to \\ud83d, \udd25 or \x1B or else a raw ' + b'\xed\xa0\xbd"')
    )
    mended = b"".join(iter(lambda: stream.read(size), b""))
    assert json.loads(mended) == "a long way in, 🔥 and on to \\ud83d, ? or \x1b or else a raw ?"


def test_the_exports_folder_will_do(cli, tmp_path, home):
    (tmp_path / "result.json").write_bytes(CLEAN)
    document = json.loads(cli("import", tmp_path, "--json").stdout)
    assert (document["user_id"], document["messages"], document["new"]) == (OWNER, 2, 2)
    assert document["chats"][0]["since"] == "2026-11-01T12:02:00+00:00"
    assert sorted(path.name for path in (home / "sessions").iterdir() if path.suffix != ".lock") == ["owner.sqlite"]


@pytest.mark.parametrize(("holds", "named"), [("messages.html", "HTML export"), ("notes.txt", "no result.json")])
def test_a_folder_without_json_is_named(cli, tmp_path, holds, named):
    (tmp_path / holds).write_text("<!DOCTYPE html>")
    assert named in cli("import", tmp_path).output


REFUSED = {
    "is an HTML export": b"<!DOCTYPE html>\n<html><body>",
    "is empty": b"",
    "is cut off after message 3": CLEAN[: CLEAN.index(b'"id": 4,') + 20],
    "is cut off before its first message": CLEAN[:40],
    "is cut off after message 4": CLEAN[:-1],
    "is not valid JSON after message 4": CLEAN + CLEAN,
    "is not valid JSON after message 2": CLEAN.replace(b'"id": 3,', b'"id": 3,,'),
    "is not UTF-8 text": CLEAN.decode().encode("cp1251", "ignore"),
    "zipped or saved in another encoding": CLEAN.decode().encode("utf-16"),
    "is not JSON: it begins with '```json'": b"```json\n" + CLEAN,
    "not a Telegram export": {"name": "left-pad", "version": "1.3.0"},
    "no list of `messages`": [1, 2],
    "holds no messages": chat(),
    "message 2 has no `date`": chat(post(1), post(2, date_unixtime=...)),
    "entry 2 of `messages` has no `id`": chat(post(1), "text"),
    "message 1 has a `date_unixtime` that cannot be read, 'soon'": chat(post(1, date_unixtime="soon")),
    "message 1 has a `reactions` that cannot be read": chat(post(1, reactions=[3])),
    "the chat 'Fleet' has no `id`": chat(post(1), id=None),
    "nested more than 100 levels": b'{"messages": [{"text": ' + b"[" * 100_000,
    "more than 100 levels deep": b'{"contacts": ' + b"[" * 100_000,
    "more than 4 MB": chat(post(1), post(2, "x" * 5 * 2**20)),
}


@pytest.mark.parametrize("named", REFUSED)
def test_a_bad_file_is_named_and_imports_nothing(run_import, workspace, named):
    result = run_import(REFUSED[named])
    assert result.exit_code == 1
    assert named in result.output
    assert not workspace.archive_path.exists()


def test_a_huge_file_is_refused_unread(cli, tmp_path):
    with (tmp_path / "result.json").open("wb") as sparse:
        sparse.truncate(LARGEST_EXPORT_GB * 2**30 + 1)
    assert "larger than 20 GB" in cli("import", tmp_path).output
    (tmp_path / "result.json").unlink()


def test_groups_that_hold_only_the_owners_messages_are_named(run_import):
    mine, shared = chat(post(1, by=OWNER)), chat(post(1, by=OWNER), post(2, by=PERSON), name="Friends", id=5)
    assert "only your own messages in Fleet:" in run_import(account(mine, shared)).output
    assert "only your own" not in run_import(mine).output


def test_a_forum_in_which_the_owner_never_wrote_is_not_reported_as_quiet(run_import, cli):
    assert "only your own messages in Fleet:" in run_import(account(chat(topic(2, "Infra")))).output
    assert cli("report").exit_code == 3


def test_a_group_that_the_export_left_empty_is_named(run_import):
    with_bot = chat(post(1), name="Night Watch", type="bot_chat", id=BOT)
    assert "only your own messages in Fleet:" in run_import(account(with_bot, chat())).output


def test_login_codes_are_left_out(run_import, stored):
    codes = chat(post(9, "Your code is 12345"), type="verification_codes", id=489000)
    assert "Left out: 1 chat of type verification_codes" in run_import(account(chat(post(1)), codes)).output
    assert len(stored()) == 1


ALERT = ["Backup ", {"type": "bold", "text": "failed"}]
WALL_CLOCK = {"date_unixtime": ..., "date": "2026-11-01T12:01:00"}
ERAS = {
    "2020: plain ids, and 1970 for no edit": post(1, ALERT, **WALL_CLOCK, from_id=BOT, edited="1970-01-01T00:00:00"),
    "2021: ids with a prefix": post(1, ALERT, **WALL_CLOCK),
    "2023: entities": post(1, ALERT, text_entities=[{"type": "plain", "text": "Backup "}, ALERT[1]]),
    "2024: buttons": post(1, ALERT, inline_bot_buttons=[[{"type": "callback", "text": "Retry", "data": ""}]]),
    "2024: quotes": post(1, [{"type": "blockquote", "text": "Backup failed", "collapsed": True}]),
    "2025: reactions": post(1, ALERT, reactions=[{"type": "custom_emoji", "count": 1, "document_id": "5"}]),
    "2026: rich blocks": post(1, ..., rich_message={"blocks": [{"text": {"type": "concat", "text": ALERT}}]}),
}


@pytest.mark.parametrize("era", ERAS)
def test_an_account_export_of_any_year_imports_and_reports(cli, imported, era):
    call, sticker = service(2, "phone_call", duration_seconds=3), post(3, "", by=OWNER, file="(File not included.)")
    with_bot = chat(ERAS[era], call, sticker, name="Night Watch", type="bot_chat", id=BOT)
    nameless = chat(post(4, by=99), name=None, type="personal_chat", id=99)
    message = imported(account(with_bot, nameless))[1]
    assert (message.text, message.at, message.sender_id, message.edited_at) == ("Backup failed", NOON + 60, BOT, None)

    result = cli("report", "--json")
    report = json.loads(result.stdout)
    assert (report["identity"]["source"], report["identity"]["is_bot"], report["unread"]) == ("export", None, None)
    assert (result.exit_code, [card["text"] for card in report["cards"]]) == (0, ["Backup failed"])


@pytest.mark.parametrize(
    ("written", "text"),
    [
        (rb"\x1B[31mDown\x1B[0m", "\x1b[31mDown\x1b[0m"),
        (rb"C:\\x1B and \\\x01", "C:\\x1B and \\\x01"),
        (b"one\\u2028\x80\xa8two\\u2029\x80\xa9three", "one\u2028two\u2029three"),
    ],
    ids=["control code", "backslash", "line separator"],
)
def test_what_desktop_writes_and_json_forbids_is_read(imported, written, text):
    assert imported(CLEAN.replace("Диск 🔥".encode(), written))[3].text == text


def test_only_your_own_messages_are_named_where_the_export_does_not_say_who_you_are(run_import):
    mine, shared = chat(post(1, by=OWNER)), chat(post(1, by=OWNER), post(2, by=PERSON), name="Friends", id=5)
    assert "only your own messages in Fleet:" in run_import({"chats": {"list": [mine, shared]}}).output
