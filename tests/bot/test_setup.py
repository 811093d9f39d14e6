"""The token, the chat and the settings that the bot needs, and what it says when one is wrong."""

import json
import logging
import traceback

import pytest

from audit.commands.bot.api import TryLater
from audit.errors import AuditError
from audit.model.time import DAY, MINUTE
from tests.bot.server import TOKEN, Drop, Refusal, failing
from tests.fleet import START

DOWN = "[shop] [🔴 Down] connect ECONNREFUSED"
KEY = TOKEN.partition(":")[2]


def test_cards_wait_until_the_owner_presses_start(fleet, bot, chat, cli):
    chat.started.clear()
    fleet.post(0, DOWN, "act")
    with pytest.raises(TryLater, match=r"Open @audit_test_bot .* press Start"):
        bot(0)
    assert "cannot write to you" in cli("doctor", "--offline").stdout
    chat.say("/start")

    assert [it.sound for it in bot(MINUTE)] == [True, False]


@pytest.mark.parametrize(("taken", "words"), [("webhook", "has a webhook"), ("rival", "Another program uses")])
def test_it_stops_at_the_token_of_another_program(fleet, bot, chat, cli, taken, words):
    fleet.post(0, DOWN, "act")
    fleet.save(1)
    setattr(chat, taken, "https://example.com/hook")

    result = cli("bot", now=START)

    assert (result.exit_code, words in result.stderr, chat.sent) == (1, True, [])
    assert set(chat.calls) <= {"getMe", "getWebhookInfo", "getUpdates"}


@pytest.mark.parametrize("error", [Refusal(401, f"Unauthorized {TOKEN}"), Refusal(502, f"No route to /bot{KEY}"), Drop])
def test_the_token_reaches_no_log_or_traceback(bot, chat, caplog, error):
    caplog.set_level(logging.DEBUG)
    chat.before = failing("getUpdates", error, 3)

    with pytest.raises(AuditError) as raised:
        bot(0)

    assert raised.value.__context__ is None
    assert KEY not in caplog.text + "".join(traceback.format_exception(raised.value))


@pytest.mark.parametrize(
    ("token", "words"), [(" ", "no bot token"), (f"bot{TOKEN}", "not a bot's token"), ("1:x", "accept")]
)
def test_a_missing_or_wrong_token_names_the_fix(fleet, bot, cli, monkeypatch, token, words):
    fleet.save(1)
    monkeypatch.setenv("FORUM_AUDIT_BOT_TOKEN", token)

    result = cli("bot", "--once", now=START)

    assert (result.exit_code, words in result.stderr, "@BotFather" in result.stderr) == (1, True, True)
    assert KEY not in result.output


def test_a_second_bot_on_one_account_is_refused(bot, cli):
    bot(0)

    assert "already running" in cli("bot", "--once", now=START).stderr


def test_doctor_checks_it_without_taking_an_update(bot, chat, cli):
    def checks(at):
        found = json.loads(cli("doctor", "--json", now=START + at).stdout)["checks"]
        return [it["status"] for it in found if it["name"] == "bot"]

    assert checks(0) == ["note", "ok"]
    assert "getUpdates" not in chat.calls
    bot(0)
    assert checks(MINUTE) == ["ok", "ok"]
    chat.webhook = "https://example.com/hook"
    assert checks(DAY) == ["warning", "failed"]


@pytest.mark.parametrize(("cause", "words"), [("settings", "audit.toml"), ("webhook", "has a webhook")])
@pytest.mark.parametrize("options", [(), ("--once",)])
def test_a_bot_that_has_worked_says_once_why_it_cannot_start_again(bot, chat, cli, cause, words, options):
    bot(0)
    bot.stop()
    if cause == "webhook":
        chat.webhook = "https://example.com/hook"
    else:
        bot.workspace.config_path.write_text(f"{bot.workspace.config_path.read_text()}pull_minuts = 5\n")

    assert [cli("bot", *options, now=START + MINUTE).exit_code for _ in range(2)] == [1, 1]

    assert [(it.sound, "has stopped" in it.text, words in it.text) for it in chat.sent] == [(True, True, True)]
