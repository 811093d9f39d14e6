"""Telegram, the network, the disk and the process fail, and no alarm is lost."""

import errno
import io
from contextlib import suppress
from dataclasses import replace
from itertools import count

import pytest

from audit.cli.output import StatusLine
from audit.commands.bot import courier
from audit.commands.bot.api import BotStopped, TryLater
from audit.commands.bot.memory import bot_memory_path
from audit.commands.bot.service import open_bot
from audit.delivery.ledger import gate_workspace
from audit.errors import AuditError
from audit.home.query import Query
from audit.model.history import NO_TOPIC, Chat, Message, Sender
from audit.model.time import DAY, HOUR, MINUTE
from audit.pipeline import Auditor, run_audit
from tests.bot.rig import run_and_kill
from tests.bot.server import BOT_ID, WRITES, Drop, ProxyPage, bad_request, failing, flood
from tests.fleet import START
from tests.watch.mishaps import lose_chat

DOWN = "[shop] [🔴 Down] connect ECONNREFUSED"


def revoked(auditor, since):
    if not auditor.query.offline:
        raise AuditError("The login was revoked.")


@pytest.mark.parametrize(("moment", "copies"), [("before", 1), ("after", 2)])
def test_a_dropped_connection_repeats_at_most_the_message_in_flight(fleet, bot, chat, moment, copies):
    fleet.post(0, DOWN, "act")
    setattr(chat, moment, failing("sendMessage", Drop))
    cards = bot(0)
    fleet.post(MINUTE, DOWN, "act")
    setattr(chat, moment, failing("editMessageText", Drop))

    assert (len(cards), bot(MINUTE), len(cards[-1].earlier)) == (copies, [], 1)


def test_an_alarm_waits_out_an_outage_and_then_says_what_is_true(fleet, bot, chat):
    fleet.post(0, DOWN, "act")
    fleet.post(0, "[mail] [🔴 Down] timeout", "act")
    chat.before = failing("sendMessage", Drop, 3)
    with pytest.raises(TryLater, match="Could not reach"):
        bot(0)
    fleet.post(MINUTE, "[mail] [✅ Up] 200 - OK")
    bot.restart()

    assert sorted((it.text[0], it.sound) for it in bot(2 * HOUR)) == [("✅", False), ("🔴", True)]


@pytest.mark.parametrize(
    ("code", "body"),
    [*((code, b"<h1>Not here</h1>") for code in (200, 400, 401, 403, 404, 409)), (404, b'{"error": 1}'), (200, b"[]")],
)
def test_a_proxys_answer_is_not_taken_for_telegrams(fleet, bot, chat, code, body):
    fleet.post(0, DOWN, "act")
    chat.before = failing("sendMessage", ProxyPage(code, body), 3)

    with pytest.raises(TryLater, match=f"HTTP {code} from something other than the Bot API"):
        bot(0)

    assert ["ECONNREFUSED" in it.text for it in bot(MINUTE)] == [True]


def test_the_service_outlives_a_proxys_404_and_logs_it(fleet, bot, chat, capsys):
    def meanwhile(_):
        if chat.clock() < START + MINUTE:
            raise ProxyPage(404)
        chat.rival = bool(chat.sent)

    fleet.post(0, DOWN, "act")
    fleet.save(1)
    chat.before = meanwhile
    workspace = replace(bot.workspace, progress=StatusLine())
    with pytest.raises(BotStopped, match="Another"), open_bot(workspace, Query(), chat.clock.sleep) as service:
        service.serve()

    assert ("ECONNREFUSED" in chat.sounds[0].text, capsys.readouterr().err.count("HTTP 404")) == (True, 1)


@pytest.mark.parametrize("seconds", [7, 600])
def test_a_429_is_waited_out_across_a_restart_and_never_answered_with_a_new_card(fleet, bot, chat, seconds):
    fleet.post(0, DOWN, "act")
    (card,) = bot(0)
    fleet.post(MINUTE, DOWN, "act")
    chat.before = failing("editMessageText", flood(seconds))

    for at in (MINUTE, 2 * MINUTE, 12 * MINUTE):
        with suppress(TryLater):
            bot(at)
        bot.restart()

    assert (chat.sent, "2 cards" in card.text, chat.calls.count("editMessageText")) == ([card], True, 2)


def test_a_press_is_taken_during_a_long_flood_wait(fleet, bot, chat):
    fleet.post(0, DOWN, "act")
    (card,) = bot(0)
    chat.before = failing("sendMessage", flood(600))
    chat.say("/now")
    for _ in range(2):
        with pytest.raises(TryLater):
            bot()
        chat.press(card, "Dismiss")

    (answer,) = bot(11 * MINUTE)

    assert (card.text[0], "ECONNREFUSED" in answer.text) == ("🔕", True)


@pytest.mark.parametrize(("at", "sound"), [(10 * MINUTE, False), (HOUR + MINUTE, True)])
def test_a_deleted_card_comes_back(fleet, bot, at, sound):
    fleet.post(0, DOWN, "act")
    (card,) = bot(0)
    card.deleted = True
    fleet.post(at, DOWN, "act")

    (again,) = bot(at)

    assert (again.sound, "2 cards" in again.text, "Dismiss" in again.buttons) == (sound, True, True)
    assert bot(at + MINUTE) == []


def test_a_refused_card_holds_up_no_other_and_stays_due(fleet, bot, chat):
    fleet.post(0, DOWN, "act")
    fleet.post(0, "[mail] [🔴 Down] timeout", "act")
    chat.before = failing("sendMessage", bad_request("ENTITIES_TOO_LONG"))

    texts = [it.text for it in bot(0) + bot(MINUTE)]

    assert [sum(words in text for text in texts) for words in ("shop", "mail", "cannot send a card")] == [1, 1, 1]


def test_twenty_kills_lose_nothing_and_repeat_only_the_message_in_flight(fleet, bot, chat, home):
    bot(0)
    kills = 0
    for day, names in enumerate(("alpha bravo", "cedar delta", "ember flint", "grove haven", "ivory jetty")):
        names, sent_before = names.split(), len(chat.sent)
        for name in names:
            fleet.post(day * HOUR + MINUTE, f"[{name}] [🔴 Down] connect ECONNREFUSED", "act")
        chat.clock.advance_to(START + day * HOUR + MINUTE)
        fleet.audit(day * HOUR + 2 * MINUTE)
        bot.stop()
        # Before the first card, between its sending and its record, between the two cards, and in the second.
        for moment, write in (("before", 1), ("after", 1), ("before", 2), ("after", 1)):
            writes = count(1)
            kills += run_and_kill(home, chat, moment, lambda it, n=write, seen=writes: it in WRITES and next(seen) == n)
        bot()
        assert [sum(name in it.text for it in chat.sent[sent_before:] if it.sound) for name in names] == [2, 2]
        for name in names:
            fleet.post(day * HOUR + 5 * MINUTE, f"[{name}] [✅ Up] 200 - OK")
        assert bot(day * HOUR + 5 * MINUTE) == []

    assert kills == 20


def test_an_edit_that_a_kill_cut_off_is_made_though_nothing_else_happens(fleet, bot, chat, home):
    fleet.post(0, DOWN, "act")
    (card,) = bot(0)
    bot.stop()
    fleet.post(1, "[shop] [✅ Up] 200 - OK")
    fleet.audit(2)
    assert run_and_kill(home, chat, "before", WRITES.__contains__)

    assert (bot(), card.text[0]) == ([], "✅")


def test_failing_pulls_are_told_on_the_ladder_and_so_is_their_end(bot, monkeypatch):
    bot(0)
    with monkeypatch.context() as patch:
        patch.setattr(Auditor, "pull", revoked)
        heard = [bot(minutes * MINUTE) for minutes in (5, 10, 15, 75)]
        assert "may be out of date" in bot.ask("/now").text
    *_, (recovered,) = bot(80 * MINUTE), bot(85 * MINUTE)

    assert [[it.sound and "revoked" in it.text for it in some] for some in heard] == [[], [True], [], [True]]
    assert (recovered.sound, "working again" in recovered.text) == (False, True)


def test_an_owed_alarm_goes_out_though_pulls_and_polls_have_begun_to_fail(fleet, bot, chat, monkeypatch):
    fleet.post(0, DOWN, "act")
    chat.before = failing("sendMessage", Drop, 3)
    with pytest.raises(TryLater):
        bot(0)
    bot.restart()
    chat.before = failing("getUpdates", Drop, 3)
    monkeypatch.setattr(Auditor, "pull", revoked)

    with pytest.raises(TryLater):
        bot(MINUTE)

    assert ["ECONNREFUSED" in it.text for it in chat.sounds] == [True]


def test_a_damaged_archive_is_told_after_a_restart(bot):
    bot(0)
    bot.restart()
    bot.workspace.archive_path.write_bytes(b"not a database" * 100)

    (told,) = bot(MINUTE, save=False) + bot(2 * MINUTE, save=False)

    assert "is damaged" in told.text


def test_a_damaged_memory_is_told_and_so_is_what_is_open(fleet, bot):
    fleet.post(0, DOWN, "act")
    bot(0)
    bot.restart()
    bot_memory_path(bot.workspace).write_text('{"watch": ')

    card, told = bot(MINUTE)

    assert ("ECONNREFUSED" in card.text, "memory was damaged" in told.text, bot(2 * MINUTE)) == (True, True, [])


def test_a_full_disk_keeps_no_alarm_back(fleet, bot, monkeypatch):
    def store(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(courier, "store", store)
    fleet.post(0, DOWN, "act")

    card, told = bot(0)

    assert ("ECONNREFUSED" in card.text, "No space left" in told.text, bot(MINUTE)) == (True, True, [])


def test_the_service_pulls_at_its_pace_outlives_an_outage_and_says_when_it_must_stop(fleet, bot, chat):
    def meanwhile(_):
        elapsed = chat.clock() - START
        if elapsed < MINUTE:
            raise Drop
        if elapsed > 5 * MINUTE and len(fleet._messages) == 1:
            fleet.post(5 * MINUTE, DOWN, "act")
            fleet.save(5 * MINUTE + 1)
        chat.rival = elapsed > 10 * MINUTE

    fleet.save(1)
    chat.before = meanwhile
    with pytest.raises(BotStopped), open_bot(bot.workspace, Query(), chat.clock.sleep) as service:
        service.serve()

    card, farewell = chat.sounds
    assert 5 * MINUTE < card.at - START < 7.5 * MINUTE
    assert "has stopped" in farewell.text
    assert len(chat.calls) < 60


def test_its_own_messages_are_never_graded(fleet, bot):
    fleet.post(0, DOWN, "act")
    (card,) = bot(0)
    with fleet.workspace.archive() as archive:
        archive.chats.put(Chat(BOT_ID, "Audit", "bot", False, "sample"))
        archive.senders.put([Sender(BOT_ID, "Audit", "bot")], "sample")
        archive.messages.put([Message(BOT_ID, 1, NO_TOPIC, START, BOT_ID, card.text)], "sample")
    coverage = run_audit(fleet.workspace, Query(chats=("Audit",), until="2026-11-02")).coverage

    assert (coverage.messages, coverage.cards) == (1, 0)


def test_a_card_that_is_relayed_into_a_room_raises_no_second_alarm(fleet, bot):
    fleet.post(0, DOWN, "act")
    (card,) = bot(0)
    fleet.post(MINUTE, card.text, "act")

    assert bot(MINUTE) == []


def test_the_service_goes_on_pulling_when_the_clock_is_set_back(fleet, bot, chat):
    ahead = [DAY]

    def meanwhile(_):
        elapsed = chat.clock() - START
        if elapsed > MINUTE and ahead[0]:
            ahead[0] = 0
            fleet.post(MINUTE, DOWN, "act")
            fleet.save(MINUTE + 1)
        chat.rival = elapsed > 5 * MINUTE

    fleet.save(1)
    chat.before = meanwhile
    workspace = replace(bot.workspace, clock=lambda: chat.clock() + ahead[0])
    with pytest.raises(BotStopped), open_bot(workspace, Query(), chat.clock.sleep) as service:
        service.serve()

    assert any("ECONNREFUSED" in message.text for message in chat.sounds)


def test_a_tick_that_breaks_half_way_is_told_and_loses_no_alarm(fleet, bot, chat, monkeypatch):
    fleet.post(0, DOWN, "act")
    with monkeypatch.context() as patch:
        patch.setattr("audit.commands.watch.tick._outpaced", lambda *_: 1 / 0)
        assert "alarms may be missed" in bot(0)[0].text

    bot(2 * MINUTE)

    assert "ECONNREFUSED" in chat.sounds[-1].text


def test_the_digest_comes_through_a_lasting_gap_and_names_it(bot, monkeypatch):
    lose_chat(monkeypatch)
    bot(0), bot(MINUTE)

    (digest,) = (it for it in bot(DAY) if not it.sound)

    assert ("Fleet: access was lost." in digest.text, "Nothing needs you." in digest.text) == (True, False)


def test_the_digest_comes_though_the_gates_records_are_damaged(bot):
    bot(0)
    gate_workspace(bot.workspace).archive_path.write_bytes(b"not a database" * 100)

    (digest,) = bot(DAY)

    assert (digest.text.startswith("Daily digest"), "gate's records cannot be read" in digest.text) == (True, True)


def test_a_log_that_cannot_be_written_does_not_stop_the_service(fleet, bot, chat, monkeypatch):
    class FullLog(io.StringIO):
        def write(self, text):
            raise OSError(errno.ENOSPC, "No space left on device")

    fleet.post(0, DOWN, "act")
    fleet.save(1)
    chat.before = lambda _: setattr(chat, "rival", chat.clock() > START + MINUTE)
    workspace = replace(bot.workspace, progress=StatusLine())
    monkeypatch.setattr("sys.stderr", FullLog())
    with pytest.raises(BotStopped), open_bot(workspace, Query(), chat.clock.sleep) as service:
        service.serve()

    assert "ECONNREFUSED" in chat.sounds[0].text


def test_a_flood_wait_from_a_clock_that_was_ahead_holds_up_no_alarm(fleet, bot, chat):
    fleet.post(0, DOWN, "act")
    fleet.save(1)
    chat.before = failing("sendMessage", flood(90))
    ahead = replace(bot.workspace, clock=lambda: chat.clock() + 10 * DAY)
    with pytest.raises(TryLater), open_bot(ahead, Query(), chat.clock.sleep) as service:
        service.once()
    with suppress(TryLater):
        bot(5 * MINUTE)
    with suppress(TryLater):
        bot(10 * MINUTE)

    assert ["ECONNREFUSED" in it.text for it in chat.sounds] == [True]
