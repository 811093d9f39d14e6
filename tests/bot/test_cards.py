"""The event table, as timelines: this arrives then, and the owner gets that."""

import re

import pytest

from audit.commands.bot.draft import LONGEST_TEXT, plain
from audit.model.time import DAY, HOUR, MINUTE
from tests.bot.server import TOKEN
from tests.fleet import CLIENT, MONEY, OWNER, START, hermes, link
from tests.gate.cards import BROKEN, BROKEN_AND_DOWN, JSON_ERROR, LONG_AND_BROKEN
from tests.watch.mishaps import edit

DOWN, UP = "[shop] [🔴 Down] connect ECONNREFUSED", "[shop] [✅ Up] 200 - OK"


def disk(percent):
    return f"[disk] [🔴 Down] Disk /var is {percent}% full"


def test_one_card_is_edited_in_place_until_it_recovers(fleet, bot, chat):
    assert bot(0) == []
    fleet.post(MINUTE, DOWN, "act")
    (card,) = bot(2 * MINUTE)
    assert (card.sound, list(card.buttons)) == (True, ["Fix it", "Dismiss"])
    assert "ECONNREFUSED" in card.text.splitlines()[0]

    *_, newest = fleet.repeat([11 * MINUTE, 21 * MINUTE], DOWN, "act")
    assert bot(22 * MINUTE) == bot(23 * MINUTE) == []
    assert (len(card.earlier), card.links) == (1, [link(newest)])
    assert "3 cards over 20 min" in card.text
    assert "blockquote expandable" in card.tags

    fleet.post(30 * MINUTE, UP)
    assert bot(31 * MINUTE) == bot(2 * HOUR) == []
    assert (card.text.startswith("✅ Recovered:"), list(card.buttons)) == (True, ["Reopen"])

    assert bot.press(card, "Reopen") == []
    assert ("You reopened it." in card.text, list(card.buttons)) == (True, ["Fix it", "Dismiss"])


def test_each_rung_sounds_once_and_says_what_is_happening(fleet, bot):
    fleet.post(0, DOWN, "act")
    (card,) = bot(0)

    heard = {hour: [it for it in bot(hour * HOUR + MINUTE) if it.sound] for hour in (0.5, 1, 2, 6, 7, 24, 30, 48)}

    assert [hour for hour, sounds in heard.items() if sounds] == [1, 6, 24, 48]
    (reminder,) = heard[6]
    assert (reminder.reply_to, reminder.text.splitlines()[0]) == (card.id, card.text.splitlines()[0])
    assert "Open for 6 h with no answer." in reminder.text


def test_an_answer_in_the_room_stops_the_reminders(fleet, bot):
    alarm = fleet.post(0, DOWN, "act")
    (card,) = bot(0)
    fleet.post(MINUTE, "on it", sender=OWNER, reply_to=alarm)

    assert bot(7 * HOUR) == []
    assert "You answered it" in card.text


def test_a_second_fault_sounds_in_its_own_words_though_the_first_was_dismissed(fleet, bot):
    fleet.post(0, hermes("checks", BROKEN), "act")
    (card,) = bot(0)
    bot.press(card, "Dismiss")
    second = fleet.post(5 * MINUTE, hermes("checks", BROKEN_AND_DOWN), "act")
    fleet.post(10 * MINUTE, hermes("checks", BROKEN), "act")

    (reply,) = bot(10 * MINUTE)

    assert (reply.sound, reply.reply_to, reply.links) == (True, card.id, [link(second)])
    assert reply.text.startswith("🔺 Another fault: The production database is also down")
    assert bot(11 * MINUTE) == []


def test_a_dismissal_holds_until_it_gets_worse(fleet, bot, chat):
    fleet.post(0, disk(84), "act")
    (card,) = bot(0)
    assert bot.press(card, "Dismiss") == []
    assert (card.text.startswith("🔕 Dismissed:"), list(card.buttons)) == (True, ["Reopen"])
    assert "No reminder before 3 Nov 00:00, unless it gets worse." in card.text
    fleet.post(2 * HOUR, disk(85), "act")
    assert bot(2 * HOUR) == []

    fleet.post(4 * HOUR, disk(100), "act")
    (worse,) = bot(4 * HOUR)

    assert (worse.sound, worse.text.startswith("🔺 Worse:"), "100%" in worse.text.splitlines()[0]) == (True,) * 3
    assert list(card.buttons) == ["Fix it", "Dismiss"]


def test_a_dismissal_does_not_cover_what_the_owner_has_not_seen(fleet, bot, chat):
    fleet.post(0, disk(84), "act")
    (card,) = bot(0)
    fleet.post(0, disk(100), "act")

    (worse,) = bot.press(card, "Dismiss")

    assert (worse.sound, chat.toasts) == (True, ["Not dismissed: it has just got worse."])


def test_a_dismissal_runs_out_and_can_be_taken_back(fleet, bot, chat):
    fleet.post(0, DOWN, "act")
    (card,) = bot(0)
    bot(10 * MINUTE)
    bot.press(card, "Dismiss")
    bot(2 * DAY + 5 * MINUTE)
    assert len(chat.sounds) == 1
    bot(2 * DAY + 15 * MINUTE)
    assert len(chat.sounds) == 2

    bot.press(card, "Dismiss")
    bot.press(card, "Reopen")
    bot(3 * DAY + MINUTE)

    assert (len(chat.sounds), card.text[0]) == (3, "🔴")


def test_a_flap_reopens_the_card_and_a_new_outage_gets_its_own(fleet, bot, chat):
    fleet.post(0, DOWN, "act")
    (card,) = bot(0)
    old_buttons = dict(card.buttons)
    fleet.post(5 * MINUTE, UP)
    bot(5 * MINUTE)
    fleet.post(10 * MINUTE, DOWN, "act")
    assert (bot(10 * MINUTE), card.text[0]) == ([], "🔴")
    fleet.post(15 * MINUTE, UP)
    fleet.post(5 * HOUR, DOWN, "act")

    (second,) = bot(5 * HOUR)
    bot.press(card, "Dismiss", data=old_buttons["Dismiss"])

    assert (second.sound, second.text[0], "1 card on" in second.text) == (True, "🔴", True)
    assert (card.text[0], card.buttons, "2 cards" in card.text) == ("✅", {}, True)
    assert "out of date" in chat.toasts[0]


def test_a_card_that_is_graded_down_says_so_and_can_be_reopened(fleet, bot, cli):
    alarm = fleet.post(0, DOWN, "act")
    (card,) = bot(0)
    cli("rule", link(alarm), "fyi", now=START + MINUTE)

    assert bot(2 * HOUR) == []
    assert card.text.startswith("⚪ Graded down:")
    bot.press(card, "Reopen")
    assert card.text[0] == "🔴"
    assert [it.sound for it in bot(7 * HOUR)] == [True]


def test_only_the_digest_tells_what_can_wait_or_is_in_doubt(fleet, bot):
    bot(0)
    fleet.post(HOUR, hermes("certs", "The certificate expires in 20 days.", "a" * 12), "watch")
    fleet.post(HOUR, "🚨 CRITICAL: the queue looks odd", "fyi", or_else=["act"], room=MONEY)
    fleet.post(HOUR, hermes("news", "Nothing new in the feeds.", "b" * 12), "fyi")
    fleet.post(HOUR, "Everything is down!", sender=CLIENT)
    fleet.post(2 * HOUR, DOWN, "act")
    fleet.post(2 * HOUR + MINUTE, UP)
    assert bot(3 * HOUR) == []

    (digest,) = bot(DAY)
    (quiet,) = bot(2 * DAY)

    _, *groups = digest.text.split("\n\n")
    assert [it.splitlines()[0] for it in groups] == ["Over before it could be told", "In doubt", "Can wait"]
    assert all(words in group for words, group in zip(["ECONNREFUSED", "queue", "expires"], groups, strict=True))
    assert not (digest.sound or quiet.sound or "feeds" in digest.text or "Everything" in digest.text)
    assert "Nothing needs you." in quiet.text


@pytest.mark.parametrize("many", [4, 90])
def test_many_at_once_become_one_message(fleet, bot, chat, many):
    hosts = [f"{a}{b}-web" for a in "abcdefghij" for b in "klmnopqrs"][:many]
    for host in hosts:
        fleet.post(0, f"[{host}] [🔴 Down] connect ECONNREFUSED", "act")
    (board,) = bot(0)
    assert (board.sound, board.text.splitlines()[0]) == (True, f"🔴 {many} conditions need you")

    assert board.text.splitlines()[1].startswith("🆕")
    (card,) = bot.press(board, next(iter(board.buttons)))
    assert (card.sound, list(card.buttons)) == (False, ["Fix it", "Dismiss"])
    (board,) = bot(HOUR + MINUTE)
    fleet.post(HOUR + MINUTE, f"[{hosts[0]}] [✅ Up] 200 - OK")
    assert (bot(), f" {many - 1} conditions" in board.text) == ([], True)

    assert bot.press(board, "Dismiss all") == bot(7 * HOUR) == []
    bot.press(board, "Reopen all")
    assert f" {many - 1} conditions" in board.text


def test_card_text_stays_text_within_the_limit_and_holds_no_secret(fleet, bot):
    words = f'<b>Sync</b> failed & <a href="https://example.com">stopped</a> \u202e with {TOKEN} password=hunter2!x'
    fleet.repeat(range(0, 40 * MINUTE, MINUTE), hermes("sync", f"{words}\n{'🔥<&>' * 900}"), "act")

    (card,) = bot(40 * MINUTE)

    assert '<b>Sync</b> failed & <a href="https://example.com">' in card.text
    assert [it.startswith("https://t.me/") for it in card.links] == [True]
    assert not any(it in card.text for it in (TOKEN, "hunter2", "\u202e"))
    assert len(card.text.encode("utf-16-le")) <= 2 * 4096


def test_it_stores_no_text_and_forget_reaches_its_cards(fleet, bot, cli, home):
    fleet.post(0, DOWN, "act")
    (card,) = bot(0)
    fleet.post(HOUR, hermes("digest", "Three articles today.", "d" * 12), "fyi")
    bot(HOUR - MINUTE)

    cli("forget", "--before", "2026-11-01 00:30", now=START + HOUR)

    assert [path for path in home.rglob("*") if path.is_file() and b"ECONNREFUSED" in path.read_bytes()] == []
    assert bot(2 * HOUR, save=False) == []
    assert ("erased" in card.text, "ECONNREFUSED" in card.text, card.buttons) == (True, False, {})


def test_what_the_gate_held_is_released_once_and_counted_in_the_digest(fleet, bot, cli, home):
    bot(0)
    (home / "policy.toml").write_text('quiet_hours = "22:00-08:00"')
    gated = cli("gate", "--source", "shop", "--policy", home / "policy.toml", input=DOWN, now=START + HOUR)
    assert gated.stdout.strip() == "[SILENT]"
    assert bot(7 * HOUR) == []

    (released,) = bot(8 * HOUR)
    (digest,) = bot(DAY)

    assert ("ECONNREFUSED" in released.text.splitlines()[0], "Held by the gate for 7 h" in released.text) == (
        True,
        True,
    )
    assert "The gate kept back 0 of 1 card." in digest.text


def test_cards_that_are_released_together_each_keep_their_alarm(bot, cli, home):
    bot(0)
    (policy := home / "policy.toml").write_text('quiet_hours = "22:00-08:00"')
    for source in "abcd":
        cli("gate", "--source", source, "--policy", policy, input=LONG_AND_BROKEN, now=START + HOUR)

    (released,) = bot(8 * HOUR)

    assert released.text.count(BROKEN) == 4


@pytest.mark.parametrize("others", [0, 3], ids=["on a card", "among many"])
def test_a_second_fault_is_told_though_it_came_before_the_first_was(fleet, bot, others):
    for minute, text in enumerate((BROKEN, BROKEN_AND_DOWN, BROKEN)):
        fleet.post(minute * MINUTE, hermes("checks", text), "act")
    for host in "abc"[:others]:
        fleet.post(0, f"[{host}-web] [🔴 Down] connect ECONNREFUSED", "act")

    (message,) = bot(5 * MINUTE)

    assert "Also: The production database is also down" in message.text


@pytest.mark.parametrize("label", ["Dismiss", "Fix it"])
def test_a_press_on_an_old_alarm_does_not_make_it_sound(fleet, bot, chat, label):
    fleet.repeat(range(-9 * DAY, -8 * DAY, 6 * HOUR), DOWN, "act")
    (card,) = bot(0)
    assert card.text.startswith("🟠 Stopped:")

    bot.press(card, label)
    bot(5 * MINUTE)

    assert (chat.sounds, card.text[0]) == ([], "🔕" if label == "Dismiss" else "🟠")


def test_the_digest_does_not_say_that_all_is_well_while_a_card_is_open(fleet, bot):
    fleet.post(0, DOWN, "act")
    (card,) = bot(0)
    fleet.post(MINUTE, UP)
    bot(MINUTE)
    bot.press(card, "Reopen")

    (digest,) = bot(DAY)

    assert ("Still open" in digest.text, "ECONNREFUSED" in digest.text) == (True, True)


def test_a_status_message_that_is_edited_into_an_alarm_a_second_time_sounds_again(fleet, bot, chat):
    down, up = hermes("status", "The database is down."), hermes("status", "All services are up.")
    status = fleet.post(0, down, "act")
    bot(0), bot(7 * HOUR)
    edit(fleet, status, up, "fyi", 8 * HOUR)
    assert bot(8 * HOUR) == []
    edit(fleet, status, down, "act", 12 * HOUR)

    assert [(it.sound, "database is down" in it.text) for it in bot(12 * HOUR)] == [(True, True)]
    assert bot(12 * HOUR + 5 * MINUTE) == []


def test_a_message_fits_wherever_its_lines_end():
    drafts = (plain("a" * size, "b" * 50) for size in range(LONGEST_TEXT - 80, LONGEST_TEXT))

    assert max(len(re.sub("<.*?>", "", it.html)) for it in drafts) == LONGEST_TEXT


def test_an_error_in_json_over_several_lines_is_read_out(fleet, bot):
    fleet.repeat([0, 10 * MINUTE], JSON_ERROR, "act")

    (card,) = bot(11 * MINUTE)

    assert JSON_ERROR in card.text
    assert "{" not in card.text.replace(JSON_ERROR, "")
    assert card.text.count("refused: token revoked") == 2
